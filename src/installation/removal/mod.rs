//! Removes flux-deps. Each round looks at the cluster anew and takes the first stage that is left, so a run that was
//! interrupted, or that a live controller or a parent worked against, needs no special case.

mod plan;
mod survey;
mod ungate;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::StreamExt;
use kube::api::Patch;
use serde_json::{Value, json};

pub use self::plan::{Step, stages};
pub use self::survey::Survey;
use super::Site;
use crate::api::json::items;
use crate::api::schema_patch::{ENTRY_PROPERTIES, FIELDS};
use crate::api::{FluxKind, Place};
use crate::cluster::api::{absent_if_not_found, only_at};
use crate::cluster::{Api, ApiError, checks};

const FIELD_MANAGER: &str = "flux-deps-uninstall";
const PATIENCE: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(200);
const WRITES_AT_ONCE: usize = 8;

/// Calls `done` once for each step. Without `release` it stops at a gate, even one that appears meanwhile.
pub async fn remove(site: &Site, release: bool, mut done: impl FnMut(&Step)) -> Result<()> {
    let (mut finished, mut progress) = (HashSet::new(), Instant::now());
    loop {
        let survey = Survey::take(site).await?;
        if let Some(object) = survey.gated().next().filter(|_| !release) {
            anyhow::bail!(
                "{} became gated meanwhile; remove its entries or pass --release, and run this again",
                object.id()
            );
        }
        let Some(stage) = stages(&survey).into_iter().next() else { return Ok(()) };
        let attempts = futures::stream::iter(&stage).map(async |step| (step, perform(&site.api, step).await));
        let mut attempts = attempts.buffered(WRITES_AT_ONCE);
        let mut obstacle = format!("it keeps having to {}", stage[0]);
        while let Some((step, outcome)) = attempts.next().await {
            match absent_if_not_found(outcome) {
                Ok(_) if finished.insert(step.to_string()) => {
                    done(step);
                    progress = Instant::now();
                }
                Ok(_) => {}
                Err(error) => {
                    obstacle = format!("cannot {step}: {error}");
                    ensure!(may_pass(&error), "{obstacle}. It is safe to run this again");
                }
            }
        }
        ensure!(progress.elapsed() < PATIENCE, "{obstacle}. It is safe to run this again");
        tokio::time::sleep(PAUSE).await;
    }
}

/// The API server takes a moment to notice that a policy is gone, or that the webhook is to be passed by.
fn may_pass(error: &ApiError) -> bool {
    matches!(error.code, 0 | 409 | 429 | 500..) || error.message.contains("ValidatingAdmissionPolicy 'flux-deps-")
}

async fn perform(api: &Api, step: &Step<'_>) -> Result<(), ApiError> {
    match step {
        Step::PassWebhookBy(configuration) => {
            let expression =
                format!("!has(request.options.fieldManager) || request.options.fieldManager != '{FIELD_MANAGER}'");
            let conditions = json!([{"name": FIELD_MANAGER, "expression": expression}]);
            let hooks = items(&configuration["webhooks"]).iter();
            let hooks: Value = hooks.map(|hook| json!({"name": hook["name"], "matchConditions": conditions})).collect();
            let patch = Patch::Strategic(json!({"webhooks": hooks}));
            api.patch(&checks::webhook_configuration(), FIELD_MANAGER, &patch).await.map(drop)
        }
        Step::Ungate(object, stored) => clean(api, object.kind, &object.place(), stored).await,
        Step::Unpatch(kind) => {
            let removals = FIELDS.map(|field| json!({"op": "remove", "path": format!("{ENTRY_PROPERTIES}/{field}")}));
            let patch = Patch::Json(serde_json::from_value(json!(removals))?);
            api.patch(&checks::crd_place(*kind), FIELD_MANAGER, &patch).await.map(drop)
        }
        Step::Delete(place) => {
            api.delete(place).await?;
            // An anchor has nothing to prune, and Flux may not be running to say so.
            if FluxKind::of(&place.resource.group, &place.resource.kind).is_some() {
                api.merge(place, FIELD_MANAGER, json!({"metadata": {"finalizers": null}})).await?;
            }
            Ok(())
        }
    }
}

async fn clean(api: &Api, kind: FluxKind, place: &Place, stored: &Value) -> Result<(), ApiError> {
    let guarded = |object: &Value, mut patch: Value| {
        json_patch::merge(&mut patch, &only_at(&object["metadata"]["resourceVersion"]));
        patch
    };
    let mut object = stored.clone();
    if let Some(patch) = ungate::patch(kind, &object) {
        object = api.merge(place, FIELD_MANAGER, guarded(&object, patch)).await?;
    }
    if let Some(patch) = ungate::owners_patch(&object) {
        object = api.merge(place, FIELD_MANAGER, guarded(&object, patch)).await?;
    }
    if let Some(conditions) = ungate::conditions(&object) {
        api.merge_status(place, guarded(&object, json!({"status": {"conditions": conditions}}))).await?;
    }
    Ok(())
}
