//! The state of a release in one word, and since when.

use anstyle::{AnsiColor, Style};
use chrono::{DateTime, Utc};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Snapshot;
use crate::api::FluxObject;
use crate::api::condition::READY;
use crate::api::json::items;
use crate::api::marks::{Override, intent};
use crate::gate::finding::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Held,
    /// Held, and only a change to its entries helps.
    Stalled,
    /// Flux itself waits for a native entry.
    Waiting,
    Suspended,
    Overridden,
    Released,
    Ungated,
    Deleted,
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            Self::Held => "held",
            Self::Stalled => "stalled",
            Self::Waiting => "waiting",
            Self::Suspended => "suspended",
            Self::Overridden => "overridden",
            Self::Released => "released",
            Self::Ungated => "ungated",
            Self::Deleted => "deleted",
        }
    }

    pub fn style(self) -> Style {
        match self {
            Self::Held | Self::Waiting => AnsiColor::Yellow.on_default(),
            Self::Stalled => AnsiColor::Red.on_default(),
            Self::Suspended | Self::Overridden => AnsiColor::Magenta.on_default(),
            Self::Released => AnsiColor::Green.on_default(),
            Self::Ungated | Self::Deleted => Style::new(),
        }
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub state: State,
    pub since: Option<DateTime<Utc>>,
    /// Flux's own Ready, for the current generation.
    pub ready: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspended_by: Option<Box<str>>,
    #[serde(rename = "override", skip_serializing_if = "Option::is_none")]
    pub overridden: Option<Override>,
}

impl Standing {
    pub fn of(subject: &Subject, snapshot: &Snapshot) -> Self {
        let (object, gate) = (&subject.object, subject.object.gate.as_ref());
        let overridden = gate.and_then(|gate| gate.active_override(snapshot.now)).cloned();
        let by_hand = || snapshot.changed_by_hand.get(&object.id()).copied();
        // A release leaves no mark of its own, so the last change of Ready is the nearest that is stored.
        let ready_changed = || object.condition(READY)?.last_transition_time.parse().ok();
        let (state, since) = match object {
            _ if object.deleting => (State::Deleted, None),
            _ if object.is_suspended_by_a_person() => (State::Suspended, by_hand()),
            _ if object.is_held() && subject.is_stalled() => (State::Stalled, object.blocked_since()),
            _ if object.is_held() => (State::Held, object.blocked_since()),
            _ if overridden.is_some() => (State::Overridden, by_hand()),
            _ if object.blocked_by_flux().is_some() => (State::Waiting, object.blocked_since()),
            _ if gate.is_some() => (State::Released, ready_changed()),
            _ => (State::Ungated, ready_changed()),
        };
        let suspended_by = gate.and_then(|gate| gate.suspended_by.clone());
        Self { state, since, ready: object.is_ready(), suspended_by, overridden }
    }

    /// The two largest units, such as `3h12m`.
    pub fn age(&self, now: DateTime<Utc>) -> Option<String> {
        self.since.map(|since| match (now - since).num_seconds().max(0) {
            seconds @ ..60 => format!("{seconds}s"),
            seconds @ ..3600 => format!("{}m{}s", seconds / 60, seconds % 60),
            seconds @ ..86_400 => format!("{}h{}m", seconds / 3600, seconds % 3600 / 60),
            seconds => format!("{}d{}h", seconds / 86_400, seconds % 86_400 / 3600),
        })
    }

    /// Who suspended or overrode it.
    pub fn by_hand(&self) -> Option<String> {
        match (self.state, &self.overridden) {
            (State::Suspended, _) => Some(format!("by {}", self.suspended_by.as_deref().unwrap_or("a person"))),
            (State::Overridden, Some(Override { until, reason, by })) => {
                Some(format!("by {by} until {}: {reason}", crate::api::marks::timestamp(*until)))
            }
            _ => None,
        }
    }
}

/// When a person's suspension or override was written, by `managedFields`.
pub fn changed_by_hand_at(object: &FluxObject, json: &str) -> Option<DateTime<Utc>> {
    let wrote_it: fn(&&Value) -> bool = match object {
        _ if object.is_suspended_by_a_person() => |owner| owner["fieldsV1"]["f:spec"]["f:suspend"].is_object(),
        _ if object.gate.as_ref()?.overridden.is_some() => |owner| owner["manager"] == intent::OVERRIDE,
        _ => return None,
    };
    let whole: Value = serde_json::from_str(json).ok()?;
    let owners = items(&whole["metadata"]["managedFields"]).iter().filter(wrote_it);
    owners.filter_map(|owner| owner["time"].as_str()?.parse().ok()).min()
}
