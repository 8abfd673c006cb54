//! Whether Flux is new enough, by its CRDs.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::api::FluxKind;
use crate::api::json::items;
use crate::api::schema_patch::ENTRY_PROPERTIES;

pub const NO_FLUX: &str = "Flux is not installed; run 'flux install' or 'flux bootstrap'";

/// Not every distribution labels its version, so the test is what 2.8 brought: no beta API, and `readyExpr`.
pub fn judge(crds: &[(FluxKind, Value)]) -> Result<String> {
    ensure!(!crds.is_empty(), NO_FLUX);
    let version = crds[0].1["metadata"]["labels"]["app.kubernetes.io/version"].as_str();
    let flux = version.map_or_else(|| "this Flux".into(), |version| format!("Flux {version}"));
    for (kind, crd) in crds {
        let versions = items(&crd["spec"]["versions"]);
        let only_stable = versions.iter().all(|version| version["name"] == kind.version() || version["served"] != true);
        ensure!(
            only_stable && crd.pointer(&format!("{ENTRY_PROPERTIES}/readyExpr")).is_some(),
            "{flux} is not supported: flux-deps needs {} served at {} alone, with readyExpr; use Flux 2.8 or later",
            kind.name(),
            kind.version()
        );
    }
    Ok(format!("{flux} is supported"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn flux(label: &str, versions: &[&str]) -> Result<String> {
        let spec = json!({"properties": {"dependsOn": {"items": {"properties": {"readyExpr": {}}}}}});
        let schema = json!({"openAPIV3Schema": {"properties": {"spec": spec}}});
        let versions: Vec<_> =
            versions.iter().map(|name| json!({"name": name, "served": true, "schema": schema})).collect();
        let crd = json!({"metadata": {"labels": {"app.kubernetes.io/version": label}}, "spec": {"versions": versions}});
        judge(&[(FluxKind::Kustomization, crd)])
    }

    #[test]
    fn a_flux_that_still_serves_a_beta_api_is_too_old() {
        assert_eq!(flux("v2.8.8", &["v1"]).unwrap(), "Flux v2.8.8 is supported");
        assert!(
            flux("v2.7.5", &["v1", "v1beta2"]).unwrap_err().to_string().starts_with("Flux v2.7.5 is not supported")
        );
        assert_eq!(judge(&[]).unwrap_err().to_string(), NO_FLUX);
    }
}
