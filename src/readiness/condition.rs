//! Status conditions, in the shapes that operators give them.

use std::collections::HashMap;
use std::fmt;

use serde_json::Value;

use super::object::{Object, integer};
use super::verdict::{Finding, State};
use crate::api::json::text;

#[derive(Clone, Copy)]
pub struct Condition<'a> {
    /// Its `type`; empty if it has none.
    pub name: &'a str,
    /// `None` for Unknown.
    pub truth: Option<bool>,
    fields: &'a Value,
}

impl<'a> Condition<'a> {
    /// Reads a list of conditions, or a map of them by type. Some operators append to the list as to a log, so
    /// of several with one type the newest counts.
    pub fn latest(conditions: &'a Value) -> Vec<Self> {
        let items = match conditions {
            Value::Array(items) => items,
            Value::Object(by_name) => return by_name.iter().map(|(name, fields)| Self::read(name, fields)).collect(),
            _ => return Vec::new(),
        };
        let mut latest: Vec<Self> = Vec::new();
        let mut places = HashMap::new();
        for condition in items.iter().map(|fields| Self::read(text(&fields["type"]), fields)) {
            let place = *places.entry(condition.name).or_insert(latest.len());
            match latest.get_mut(place) {
                Some(earlier) if earlier.time() <= condition.time() => *earlier = condition,
                Some(_) => {}
                None => latest.push(condition),
            }
        }
        latest
    }

    fn read(name: &'a str, fields: &'a Value) -> Self {
        let truth = match &fields["status"] {
            Value::Bool(truth) => Some(*truth),
            Value::String(word) if word.eq_ignore_ascii_case("true") => Some(true),
            Value::String(word) if word.eq_ignore_ascii_case("false") => Some(false),
            _ => None,
        };
        Self { name, truth, fields }
    }

    pub fn is_true(self) -> bool {
        self.truth == Some(true)
    }

    /// Some operators list a condition only while it holds, and give it no status.
    pub fn is_bare(self) -> bool {
        self.fields["status"].is_null()
    }

    pub fn field(self, name: &str) -> &'a str {
        text(&self.fields[name])
    }

    pub fn reason(self) -> &'a str {
        self.field("reason")
    }

    /// RFC 3339 in UTC, which sorts as text.
    pub fn time(self) -> &'a str {
        self.field("lastTransitionTime").max(self.field("lastUpdateTime"))
    }

    /// Go writes 0 for a generation that nobody set.
    pub fn observed_generation(self) -> Option<i64> {
        integer(&self.fields["observedGeneration"]).filter(|observed| *observed != 0)
    }

    /// Waiting, if the condition describes an earlier generation.
    pub fn stale(self, object: Object) -> Option<Finding> {
        let (observed, generation) = (self.observed_generation()?, object.generation()?);
        (observed < generation).then(|| {
            Finding::waiting(format!("{} is stale: it describes generation {observed}, not {generation}", self.label()))
        })
    }

    pub fn means(self, state: State) -> Finding {
        Finding::new(state, self.to_string())
    }

    fn label(self) -> &'a str {
        if self.name.is_empty() { "condition" } else { self.name }
    }

    /// `Ready=False`
    pub fn brief(self) -> String {
        let status = match (self.truth, self.field("status")) {
            (Some(true), _) => "True",
            (Some(false), _) => "False",
            (None, "") => return self.label().to_owned(),
            (None, word) => word,
        };
        format!("{}={status}", self.label())
    }
}

/// `Ready=False (Reason): message`
impl fmt::Display for Condition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.brief())?;
        if !self.reason().is_empty() && self.reason() != self.name {
            write!(f, " ({})", self.reason())?;
        }
        match self.field("message") {
            "" => Ok(()),
            message => write!(f, ": {message}"),
        }
    }
}
