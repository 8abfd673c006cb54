//! The inert object that each anchor entry names.

use chrono::Utc;
use serde_json::{Value, json};

use crate::api::FluxKind;
use crate::api::marks::{ANCHOR, own_labels, timestamp};
use crate::cluster::{Api, checks};

fn manifest(kind: FluxKind) -> Value {
    let mut anchor = kind.inert_manifest(json!({"name": ANCHOR, "labels": own_labels()}));
    anchor["spec"]["suspend"] = json!(true);
    anchor
}

pub async fn mend(api: &Api, kind: FluxKind, namespace: &str) -> anyhow::Result<()> {
    let place = checks::anchor_place(kind, namespace);
    let generation = match checks::read_anchor(api, kind, namespace).await? {
        Some(anchor) if anchor.suspended && anchor.is_ready() => return Ok(()),
        Some(anchor) if anchor.suspended => json!(anchor.generation),
        _ => api.apply(&place, manifest(kind)).await?["metadata"]["generation"].take(),
    };
    let ready = json!({
        "type": "Ready",
        "status": "True",
        "reason": "Succeeded",
        "message": "Stands in for the entries that flux-deps evaluates; it applies nothing",
        "observedGeneration": generation,
        "lastTransitionTime": timestamp(Utc::now()),
    });
    api.merge_status(&place, json!({"status": {"observedGeneration": generation, "conditions": [ready]}})).await?;
    Ok(())
}
