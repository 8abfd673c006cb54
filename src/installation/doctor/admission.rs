//! Whether the API server reaches the webhook, and has reason to trust it.

use anyhow::{Context, Result, bail, ensure};
use chrono::Utc;
use kube::api::PostParams;
use serde_json::{Value, json};

use super::flux_version::NO_FLUX;
use super::{is_denial, see_the_pods};
use crate::api::entry::WAIT_FOR;
use crate::api::marks::{HELD, timestamp};
use crate::api::{FluxKind, Resource};
use crate::cluster::api::requests;
use crate::cluster::checks;
use crate::gate::admission::object::Object;
use crate::installation::Site;
use crate::webhook::certificate::{Certificate, secret};

/// Gated by the annotation, so that this works without the schema patch.
fn probe(kind: FluxKind) -> Value {
    let annotations = json!({WAIT_FOR: "- {apiVersion: v1, kind: ConfigMap, name: none}"});
    kind.inert_manifest(json!({"generateName": "flux-deps-doctor-", "annotations": annotations}))
}

pub async fn webhook(site: &Site) -> Result<String> {
    // The dry run can tell without it, so a user who may not read the configuration goes on.
    checks::webhook(&site.api).await.map(drop).or_else(|error| if is_denial(&error) { Ok(()) } else { Err(error) })?;
    ensure!(!site.flux_kinds().is_empty(), NO_FLUX);
    for kind in site.flux_kinds() {
        let dry_run = PostParams { dry_run: true, field_manager: None };
        let request =
            requests(&Resource::of(kind).at(&site.namespace, "")).create(&dry_run, probe(kind).to_string().into())?;
        match site.api.json::<Value>(request).await {
            Ok(object) if object.annotation(HELD).is_some() => {}
            Err(error) if error.is_forbidden() && !error.message.contains("flux-deps-gate") => return Err(error.into()),
            Err(error) if !error.is_forbidden() => bail!("a dry run failed: {error}; {}", see_the_pods(site)),
            _ => bail!(
                "the webhook did not see a dry run of a gated {}; apply the manifests of flux-deps again",
                kind.name()
            ),
        }
    }
    Ok("it holds a gated object in a dry run".into())
}

pub async fn certificate(site: &Site) -> Result<String> {
    let (place, fix) = (secret(&site.namespace), format!("the controller mends it, so {}", see_the_pods(site)));
    let stored = site.api.read(&place).await?.with_context(|| format!("{} is missing; {fix}", place.id()))?;
    let certificate = match Certificate::from_secret(&site.namespace, &stored) {
        Ok(certificate) => certificate,
        Err(error) => bail!("{} is unusable: {error}; {fix}", place.id()),
    };
    let expires = timestamp(certificate.expires);
    ensure!(Utc::now() < certificate.expires, "it expired at {expires}; {fix}");
    ensure!(certificate.is_trusted_by(&checks::webhook(&site.api).await?), "the webhook's caBundle lacks it; {fix}");
    Ok(format!("it is in the webhook's caBundle, and valid until {expires}"))
}
