//! The merge patches that take every trace of flux-deps off a dependent.

use serde_json::{Value, json};

use super::FIELD_MANAGER;
use crate::api::condition::DEPENDENCY_NOT_READY;
use crate::api::flux_object::is_our_message;
use crate::api::json::items;
use crate::api::marks::{HELD, PREFIX, WITNESS_FINALIZER};
use crate::api::{Condition, Entry, FluxKind};
use crate::gate::admission::object::Object;
use crate::gate::verdict::is_our_stall;

/// The list without the items that are ours, if it has any.
fn without(list: &Value, is_ours: impl Fn(&Value) -> bool) -> Option<Value> {
    let kept: Vec<_> = items(list).iter().filter(|item| !is_ours(item)).collect();
    (kept.len() < items(list).len()).then(|| if kept.is_empty() { Value::Null } else { json!(kept) })
}

/// One write, so that no interruption can leave a hold that looks like a person's suspension.
pub fn patch(kind: FluxKind, object: &Value) -> Option<Value> {
    let mut patch = Value::Null;
    let annotations = object["metadata"]["annotations"].as_object().into_iter().flatten();
    for (key, _) in annotations.filter(|(key, _)| key.starts_with(PREFIX)) {
        patch["metadata"]["annotations"][key] = Value::Null;
    }
    if let Some(kept) = without(&object["metadata"]["finalizers"], |finalizer| finalizer == WITNESS_FINALIZER) {
        patch["metadata"]["finalizers"] = kept;
    }
    let is_ours = |entry: Entry| entry.is_anchor(kind) || entry.is_extended(kind);
    if let Some(kept) = without(&object["spec"]["dependsOn"], |item| is_ours(Entry::from_spec(item))) {
        patch["spec"]["dependsOn"] = kept;
    }
    if object.is_suspended() && object.annotation(HELD).is_some() {
        patch["spec"]["suspend"] = Value::Null;
    }
    (!patch.is_null()).then_some(patch)
}

/// Its conditions without those that flux-deps set, if it has any.
pub fn conditions(object: &Value) -> Option<Value> {
    without(&object["status"]["conditions"], |item| {
        serde_json::from_value::<Condition>(item.clone()).is_ok_and(|condition| {
            is_our_stall(&condition) || (condition.reason == DEPENDENCY_NOT_READY && is_our_message(&condition))
        })
    })
}

/// Shortening `dependsOn` made it ours, so Git could never drop it. It goes to whoever declares the rest of the spec,
/// which the required field `interval` shows.
pub fn owners_patch(object: &Value) -> Option<Value> {
    let mut entries = without(&object["metadata"]["managedFields"], |entry| entry["manager"] == FIELD_MANAGER)?;
    for entry in entries.as_array_mut()? {
        if entry["fieldsV1"]["f:spec"].get("f:interval").is_some() {
            entry["fieldsV1"]["f:spec"]["f:dependsOn"] = json!({});
        }
    }
    Some(json!({"metadata": {"managedFields": entries}}))
}

pub fn bears_a_trace(kind: FluxKind, object: &Value) -> bool {
    patch(kind, object).is_some() || owners_patch(object).is_some() || conditions(object).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patch_of(object: Value) -> Option<Value> {
        patch(FluxKind::Kustomization, &object)
    }

    #[test]
    fn a_hold_goes_in_one_write_that_keeps_what_is_fluxs() {
        let held = json!({
            "metadata": {"annotations": {HELD: "", "team": "a"}, "finalizers": ["finalizers.fluxcd.io", WITNESS_FINALIZER]},
            "spec": {"suspend": true, "dependsOn": [{"name": "infra"}, {"name": "flux-deps-anchor"}, {"kind": "Secret", "name": "db"}]},
        });
        let expected = json!({
            "metadata": {"annotations": {HELD: null}, "finalizers": ["finalizers.fluxcd.io"]},
            "spec": {"suspend": null, "dependsOn": [{"name": "infra"}]},
        });
        assert_eq!(patch_of(held), Some(expected));
    }

    #[test]
    fn a_persons_suspension_is_no_trace() {
        assert_eq!(patch_of(json!({"spec": {"suspend": true, "dependsOn": [{"name": "infra"}]}})), None);
    }

    #[test]
    fn fluxs_own_wait_is_not_our_condition() {
        let with = |message: &str| json!({"status": {"conditions": [{"type": "Ready", "reason": DEPENDENCY_NOT_READY, "message": message}]}});
        assert_eq!(conditions(&with("dependency 'ns/infra' is not ready")), None);
        assert_eq!(conditions(&with("Held by flux-deps, which will resume it")), Some(Value::Null));
    }
}
