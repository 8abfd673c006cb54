//! Who owns `spec.suspend` in `managedFields`, which the API server updates before it calls admission.

use serde_json::{Value, json};

use super::Write;
use super::object::set;
use crate::api::json::items;
use crate::api::marks::{HELD, timestamp};

fn owns_suspend(entry: &Value) -> bool {
    entry["fieldsV1"]["f:spec"].get("f:suspend").is_some()
}

/// An applier that declares the hold mark too is restoring an export.
pub fn an_applier_declares_suspend(object: &Value) -> bool {
    items(&object["metadata"]["managedFields"]).iter().any(|entry| {
        let declares_hold = entry["fieldsV1"]["f:metadata"]["f:annotations"].get(format!("f:{HELD}")).is_some();
        entry["operation"] == "Apply" && owns_suspend(entry) && !declares_hold
    })
}

pub fn disown_suspend(object: &mut Value) {
    let Some(Value::Array(entries)) = object["metadata"].get_mut("managedFields") else { return };
    entries.retain_mut(|entry| {
        if !owns_suspend(entry) {
            return true;
        }
        let fields = &mut entry["fieldsV1"];
        set(&mut fields["f:spec"], "f:suspend", None);
        // An empty set would claim the spec itself.
        if fields["f:spec"] == json!({}) {
            set(fields, "f:spec", None);
        }
        *fields != json!({})
    });
}

/// Leaves ownership as if the requester had changed the value, so that a parent's apply treats it as usual.
pub fn give_suspend_to_requester(write: &Write, object: &mut Value) {
    if an_applier_declares_suspend(object) {
        return;
    }
    disown_suspend(object);
    let manager = write.field_manager.unwrap_or("flux");
    let api_version = write.kind.api_version();
    let mut entries = items(&object["metadata"]["managedFields"]).to_vec();
    let existing = entries.iter().position(|entry| {
        entry["manager"] == manager
            && entry["operation"] == "Update"
            && entry["apiVersion"] == api_version.as_str()
            && entry["subresource"].is_null()
    });
    let index = existing.unwrap_or_else(|| {
        entries.push(
            json!({"manager": manager, "operation": "Update", "apiVersion": api_version, "fieldsType": "FieldsV1"}),
        );
        entries.len() - 1
    });
    entries[index]["time"] = json!(timestamp(write.now));
    entries[index]["fieldsV1"]["f:spec"]["f:suspend"] = json!({});
    object["metadata"]["managedFields"] = entries.into();
}
