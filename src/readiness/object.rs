//! A forgiving view of any Kubernetes object.

use serde_json::Value;

use super::condition::Condition;
use super::verdict::Finding;
use crate::api::id::split_api_version;
use crate::api::json::text;

#[derive(Clone, Copy)]
pub struct Object<'a>(pub &'a Value);

impl<'a> Object<'a> {
    pub fn group(self) -> &'a str {
        split_api_version(text(&self.0["apiVersion"])).0
    }

    pub fn kind(self) -> &'a str {
        text(&self.0["kind"])
    }

    pub fn is_secret(self) -> bool {
        self.kind() == "Secret" && self.group().is_empty()
    }

    pub fn is_being_deleted(self) -> bool {
        !text(&self.0["metadata"]["deletionTimestamp"]).is_empty()
    }

    pub fn generation(self) -> Option<i64> {
        integer(&self.0["metadata"]["generation"])
    }

    pub fn spec(self) -> &'a Value {
        &self.0["spec"]
    }

    pub fn status(self) -> &'a Value {
        &self.0["status"]
    }

    pub fn has_status(self) -> bool {
        !is_blank(self.status())
    }

    pub fn conditions(self) -> Vec<Condition<'a>> {
        Condition::latest(&self.status()["conditions"])
    }

    pub fn condition(self, name: &str) -> Option<Condition<'a>> {
        self.conditions().into_iter().find(|condition| condition.name == name)
    }

    /// Waiting, if the status as a whole describes another generation.
    pub fn unobserved(self) -> Option<Finding> {
        let written = &self.status()["observedGeneration"];
        let (generation, observed) = (self.generation()?, integer(written)?);
        // A string may be a hash that happens to have only digits.
        if observed == generation || (written.is_string() && observed > generation) {
            return None;
        }
        // Flux advances the field only on success, so its Ready condition has the real news.
        let news = self.condition("Ready").filter(|c| !c.is_true() && c.observed_generation() == Some(generation));
        Some(Finding::waiting(news.map_or_else(
            || format!("its controller has not observed generation {generation} yet"),
            |ready| ready.to_string(),
        )))
    }
}

/// An integer, also one that is written as a string.
pub fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

/// True for what an empty Go struct turns into.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(string) => string.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
