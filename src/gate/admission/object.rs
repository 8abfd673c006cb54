//! Reads and edits the few fields of an object that admission cares about.

use serde_json::{Value, json};

use crate::api::json::items;
use crate::api::marks::is_bookkeeping;

pub trait Object {
    fn annotation(&self, key: &str) -> Option<&str>;
    fn set_annotation(&mut self, key: &str, value: Option<&str>);
    fn is_suspended(&self) -> bool;
    fn set_suspend(&mut self, suspend: Option<bool>);
    fn is_deleting(&self) -> bool;
    fn has_finalizer(&self, finalizer: &str) -> bool;
}

impl Object for Value {
    fn annotation(&self, key: &str) -> Option<&str> {
        self["metadata"]["annotations"][key].as_str()
    }

    fn set_annotation(&mut self, key: &str, value: Option<&str>) {
        if self.annotation(key) != value {
            set(&mut self["metadata"]["annotations"], key, value.map(Value::from));
        }
    }

    fn is_suspended(&self) -> bool {
        self["spec"]["suspend"] == true
    }

    fn set_suspend(&mut self, suspend: Option<bool>) {
        set(&mut self["spec"], "suspend", suspend.map(|flag| json!(flag)));
    }

    fn is_deleting(&self) -> bool {
        !self["metadata"]["deletionTimestamp"].is_null()
    }

    fn has_finalizer(&self, finalizer: &str) -> bool {
        items(&self["metadata"]["finalizers"]).iter().any(|item| item == finalizer)
    }
}

pub fn set(map: &mut Value, key: &str, value: Option<Value>) {
    match (value, map.as_object_mut()) {
        (Some(value), _) => map[key] = value,
        (None, Some(map)) => drop(map.remove(key)),
        (None, None) => {}
    }
}

/// Whether what a person declares has changed: the spec, labels or annotations, less the tools' own bookkeeping.
pub fn declaration_differs(old: &Value, new: &Value) -> bool {
    fn differs(old: &Value, new: &Value, ignored: impl Fn(&str) -> bool) -> bool {
        let mut keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys());
        keys.any(|key| !ignored(key) && old[key] != new[key])
    }
    differs(&old["spec"], &new["spec"], |key| key == "suspend")
        || differs(&old["metadata"]["labels"], &new["metadata"]["labels"], |_| false)
        || differs(&old["metadata"]["annotations"], &new["metadata"]["annotations"], is_bookkeeping)
}
