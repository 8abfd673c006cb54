//! What is known about one entry.

use std::sync::Arc;

use serde_json::Value;
use smol_str::SmolStr;

use super::admission::object::Object;
use crate::api::catalog::Unresolved;
use crate::api::flux_object::{HELD_MESSAGE, applier};
use crate::api::id::split_api_version;
use crate::api::json::{items, text};
use crate::api::kind::flux_group;
use crate::api::text::one_line;
use crate::api::{FluxObject, ObjectId};
use crate::readiness::{Question, Rules, State, assess};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Outcome {
    Met,
    NotFound,
    NotReady,
    /// Not ready only because Flux is going over it again, as it does at every interval.
    RoutinePass,
    Failed,
    /// Only a change to the entry helps.
    Invalid,
    Forbidden,
    /// It could not be read.
    Unknown,
    /// An answer is on its way.
    Pending,
}

impl Outcome {
    /// Whether this holds a released object again. Doubt does not: it only starts no release.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::NotFound | Self::NotReady | Self::Failed | Self::Invalid)
    }

    /// The `reason` label of metrics.
    pub fn label(self) -> &'static str {
        match self {
            Self::Met => "Met",
            Self::NotFound => "NotFound",
            Self::NotReady | Self::RoutinePass => "NotReady",
            Self::Failed => "Failed",
            Self::Invalid => "Invalid",
            Self::Forbidden => "Forbidden",
            Self::Unknown | Self::Pending => "Unknown",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub dependency: ObjectId,
    pub outcome: Outcome,
    /// The evidence, on one line.
    pub why: SmolStr,
    /// The Flux object that applied the dependency, by its labels.
    pub applied_by: Option<ObjectId>,
}

/// A Flux object with a finding for each of its extended entries.
#[derive(Clone)]
pub struct Subject {
    pub object: Arc<FluxObject>,
    pub findings: Arc<[Arc<Finding>]>,
}

impl Subject {
    pub fn unmet(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().map(Arc::as_ref).filter(|finding| finding.outcome != Outcome::Met)
    }

    pub fn has(&self, outcome: Outcome) -> bool {
        self.findings.iter().any(|finding| finding.outcome == outcome)
    }

    /// Why none of its entries can be used.
    pub fn unusable(&self) -> Option<&str> {
        self.object.gate.as_ref()?.entries.as_ref().err().map(String::as_str)
    }

    pub fn is_met(&self) -> bool {
        self.unusable().is_none() && self.unmet().next().is_none()
    }

    pub fn is_stalled(&self) -> bool {
        self.unusable().is_some() || self.has(Outcome::Invalid)
    }
}

impl Finding {
    pub fn new(dependency: ObjectId, outcome: Outcome, why: &str) -> Self {
        Self { dependency, outcome, why: one_line(why, 500).into(), applied_by: None }
    }

    pub fn unresolved(dependency: ObjectId, cause: &Unresolved) -> Self {
        match cause {
            Unresolved::NotServed(why) => Self::new(dependency, Outcome::NotFound, why),
            Unresolved::Unavailable(why) => Self::new(dependency, Outcome::Unknown, why),
            Unresolved::Invalid(why) => Self::new(dependency, Outcome::Invalid, why),
        }
    }

    /// Judges an object that exists. Without a question, that is all that the entry asks.
    pub fn of(dependency: ObjectId, object: &Value, question: Option<&Question>, rules: &Rules) -> Self {
        let finding = match question.map(|question| assess(question, rules)) {
            _ if object.is_deleting() => Self::new(dependency, Outcome::NotReady, "it is being deleted"),
            None => Self::new(dependency, Outcome::Met, "it exists"),
            Some(Err(error)) => Self::new(dependency, Outcome::Invalid, &format!("readyExpr: {error}")),
            Some(Ok(verdict)) => {
                let outcome = match verdict.state {
                    State::Ready => Outcome::Met,
                    State::Failed => Outcome::Failed,
                    State::Waiting if is_in_routine_pass(object) => Outcome::RoutinePass,
                    State::Waiting => Outcome::NotReady,
                };
                Self::new(dependency, outcome, without_its_own_waits(&verdict.reason))
            }
        };
        Self { applied_by: applier(|key| object["metadata"]["labels"][key].as_str()), ..finding }
    }
}

/// Quoted whole, the messages of a chain would nest, and pass a failure or a deadlock off as the dependent's own.
fn without_its_own_waits(evidence: &str) -> &str {
    evidence.find(HELD_MESSAGE).map_or(evidence, |at| &evidence[..at + HELD_MESSAGE.len()])
}

fn is_in_routine_pass(object: &Value) -> bool {
    let conditions = items(&object["status"]["conditions"]);
    let has = |type_: &str, status: &str| conditions.iter().any(|c| c["type"] == type_ && c["status"] == status);
    flux_group(text(&object["kind"])) == Some(split_api_version(text(&object["apiVersion"])).0)
        && object["status"]["observedGeneration"] == object["metadata"]["generation"]
        && (has("Ready", "Unknown") || (has("Ready", "True") && has("Reconciling", "True")))
}
