//! When to ask Flux to look again at a dependent that waits for native entries. Flux still makes the decision.

use serde_json::Value;
use smol_str::SmolStr;

use crate::api::condition::READY;
use crate::api::flux_object::REQUESTED_AT;
use crate::api::json::items;
use crate::api::text::fingerprint;
use crate::api::{Entry, FluxObject};

/// What has happened to an object, in ticks that count the changes seen.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// When it last changed in a way that a routine pass does not bring about.
    changed_at: u64,
    ready_at: u64,
    /// When it last stopped being Ready for a reason of its own.
    setback: SmolStr,
}

impl History {
    pub fn record(&mut self, old: Option<&FluxObject>, new: &FluxObject, tick: u64) {
        let setback = new.condition(READY).filter(|ready| ready.is_false() && new.blocked_by_flux().is_none());
        if let Some(ready) = setback {
            self.setback = ready.last_transition_time.clone();
        }
        if setback.is_some() || old.is_none_or(|old| milestones(old) != milestones(new)) {
            self.changed_at = tick;
        }
        if new.is_ready() {
            self.ready_at = tick;
        }
    }
}

fn milestones(object: &FluxObject) -> (&str, i64, i64, &str, u64) {
    (&object.uid, object.generation, object.observed_generation, &object.applied_revision, object.metadata_digest)
}

pub struct Dependency<'a> {
    pub entry: &'a Entry,
    pub object: &'a FluxObject,
    pub history: &'a History,
}

/// A dependent that Flux would now let through, as far as can be told without reading its source or expressions.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// Names the generation of the dependent and the state of its dependencies.
    pub state: String,
    /// The revisions that dependencies on its own source have applied.
    same_source: Vec<Box<str>>,
    /// Something has changed since it was last Ready, so it did not merely run into a routine pass.
    has_news: bool,
}

impl Candidate {
    pub fn of(object: &FluxObject, history: &History, dependencies: &[Dependency], additive: bool) -> Option<Self> {
        object.blocked_by_flux().filter(|_| !object.deleting && !object.request_pending && !dependencies.is_empty())?;
        let built_in = dependencies.iter().filter(|dependency| additive || dependency.entry.expression().is_none());
        if !built_in.clone().all(|dependency| dependency.object.is_ready()) {
            return None;
        }
        let same_source =
            built_in.filter(|dependency| object.source.is_some() && dependency.object.source == object.source);
        let states: Vec<_> = dependencies.iter().map(|each| (milestones(each.object), &each.history.setback)).collect();
        let histories = dependencies.iter().map(|dependency| dependency.history).chain([history]);
        Some(Self {
            state: fingerprint(&format!("{} {} {states:?}", object.generation, object.metadata_digest)),
            same_source: same_source.map(|dependency| dependency.object.applied_revision.clone()).collect(),
            has_news: histories.map(|each| each.changed_at).max() > Some(history.ready_at),
        })
    }

    /// The end of the value to request with, given the revision of the dependent's source. It is stored on the object,
    /// so that no later leader wakes it for the same state again.
    pub fn token(&self, object: &FluxObject, revision: Option<&str>) -> Option<String> {
        let passes = self.same_source.iter().all(|applied| Some(&**applied) == revision);
        let has_news = self.has_news || revision.is_some_and(|revision| revision != &*object.applied_revision);
        let token = format!("/{}", fingerprint(&format!("{} {revision:?}", self.state)));
        let repeated = object.requested_at.as_ref().is_some_and(|request| request.ends_with(&token));
        (passes && has_news && !repeated).then_some(token)
    }
}

/// Whether a manifest declares the annotation, so that changing it would be drift.
pub fn declares_request(object: &Value) -> bool {
    items(&object["metadata"]["managedFields"]).iter().any(|entry| {
        let applies =
            ["helm", "helm-controller", "kubectl-client-side-apply"].iter().any(|name| entry["manager"] == *name);
        (applies || entry["operation"] == "Apply")
            && entry["fieldsV1"]["f:metadata"]["f:annotations"].get(format!("f:{REQUESTED_AT}")).is_some()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::FluxKind;

    fn object(ready: &str, reason: &str, revision: &str) -> FluxObject {
        let object = json!({
            "metadata": {"generation": 1},
            "spec": {"sourceRef": {"kind": "GitRepository", "name": "repo"}},
            "status": {
                "observedGeneration": 1,
                "lastAppliedRevision": revision,
                "conditions": [{"type": "Ready", "status": ready, "reason": reason}],
            },
        });
        FluxObject::parse(FluxKind::Kustomization, &object.to_string()).unwrap()
    }

    /// Both start Ready at revision `a`; then the dependency goes through `steps` while the dependent is blocked.
    fn token(steps: &[FluxObject], revision: &str, edit: impl Fn(&mut FluxObject)) -> Option<String> {
        let mut dependency = object("True", "", "a");
        let mut history = History::default();
        history.record(None, &dependency, 1);
        let own_history = history.clone();
        for step in steps {
            history.record(Some(&dependency), step, 2);
            dependency = step.clone();
        }
        let mut dependent = object("False", "DependencyNotReady", "a");
        edit(&mut dependent);
        let dependencies = [Dependency { entry: &Entry::default(), object: &dependency, history: &history }];
        Candidate::of(&dependent, &own_history, &dependencies, false)?.token(&dependent, Some(revision))
    }

    #[test]
    fn it_is_woken_once_the_dependency_has_applied_the_same_revision() {
        assert_eq!(token(&[], "b", |_| {}), None);
        assert!(token(&[object("True", "", "b")], "b", |_| {}).is_some());
    }

    #[test]
    fn a_recovery_wakes_and_a_routine_pass_does_not() {
        assert!(token(&[object("False", "BuildFailed", "a"), object("True", "", "a")], "a", |_| {}).is_some());
        assert_eq!(token(&[object("Unknown", "Progressing", "a"), object("True", "", "a")], "a", |_| {}), None);
    }

    #[test]
    fn it_is_not_woken_twice_nor_over_a_pending_request_nor_while_suspended() {
        let steps = [object("True", "", "b")];
        let first = token(&steps, "b", |_| {}).unwrap();
        assert_eq!(token(&steps, "b", |object| object.requested_at = Some(first.as_str().into())), None);
        assert_eq!(token(&steps, "b", |object| object.request_pending = true), None);
        assert_eq!(token(&steps, "b", |object| object.suspended = true), None);
    }
}
