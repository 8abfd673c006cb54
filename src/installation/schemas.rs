//! JSON schemas for validators and editors, made from Flux's CRDs.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::manifests::{self, IMAGE};
use crate::api::json::text;
use crate::api::{FluxKind, schema_patch};

/// The file name and schema of each gated kind, with the schema patch, and of our own kinds.
pub fn from_crds(objects: &[Value]) -> Result<Vec<(String, Value)>> {
    let mut crds = Vec::new();
    for object in objects.iter().filter(|object| object["kind"] == "CustomResourceDefinition") {
        let Some(kind) = FluxKind::of(text(&object["spec"]["group"]), text(&object["spec"]["names"]["kind"])) else {
            continue;
        };
        let (mut crd, patch) =
            (object.clone(), serde_json::from_value::<json_patch::Patch>(json!(schema_patch::operations(kind)))?);
        json_patch::patch(&mut crd, &patch)
            .with_context(|| format!("{} is not that of Flux 2.8 or later", kind.crd_name()))?;
        crds.push(crd);
    }
    ensure!(!crds.is_empty(), "the input has no CRD for Kustomization or HelmRelease; pipe 'flux install --export' in");
    crds.extend(
        manifests::objects("flux-system", IMAGE)
            .into_iter()
            .filter(|object| object["kind"] == "CustomResourceDefinition"),
    );
    let convert = |mut crd: Value| {
        let mut schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take();
        // The API server allows these whether or not a CRD lists them.
        for (field, type_) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
            schema["properties"][field]["type"] = json!(type_);
        }
        refuse_unknown_fields(&mut schema);
        let spec = &crd["spec"];
        (file_name(text(&spec["names"]["kind"]), text(&spec["group"]), text(&spec["versions"][0]["name"])), schema)
    };
    Ok(crds.into_iter().map(convert).collect())
}

/// kubeconform's `{{.ResourceKind}}{{.KindSuffix}}.json`, which is also how Flux names its own.
fn file_name(kind: &str, group: &str, version: &str) -> String {
    format!("{}-{}-{version}.json", kind.to_lowercase(), group.split('.').next().unwrap_or_default())
}

/// A CRD says so by default, and a JSON schema does not.
fn refuse_unknown_fields(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    if keywords.contains_key("properties") && !keywords.contains_key("x-kubernetes-preserve-unknown-fields") {
        keywords.entry("additionalProperties").or_insert(json!(false));
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(refuse_unknown_fields),
            ("items" | "additionalProperties", value) => refuse_unknown_fields(value),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Entry;
    use crate::generated::assert_current;

    /// The rest of these kinds is Flux's to describe, so the shipped schemas leave it open.
    #[test]
    fn the_shipped_schemas_match_the_rust_type() {
        let mut entry = schemars::schema_for!(Entry).to_value();
        entry.as_object_mut().unwrap().remove("$schema");
        for kind in FluxKind::ALL {
            let schema = json!({
                "description": format!("The entries of a {}. Generated from src/api/entry.rs.", kind.name()),
                "type": "object",
                "properties": {"spec": {"type": "object", "properties": {"dependsOn": {"type": "array", "items": entry}}}},
            });
            let file = format!("schemas/{}", file_name(kind.name(), kind.group(), kind.version()));
            assert_current(&file, |_| format!("{schema:#}\n"));
        }
    }

    #[test]
    fn only_a_map_that_keeps_unknown_fields_stays_open() {
        let open = json!({"properties": {}, "x-kubernetes-preserve-unknown-fields": true});
        let mut schema = json!({"properties": {"values": open, "list": {"items": {"properties": {}}}}});
        refuse_unknown_fields(&mut schema);
        assert_eq!(schema["properties"]["values"], open);
        assert_eq!(schema["properties"]["list"]["items"]["additionalProperties"], false);
    }
}
