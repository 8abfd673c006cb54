//! The controller's graph of waits, with the evidence for each edge and with the entries that are met as well.

use super::standing::{Standing, State};
use super::{Snapshot, testimony};
use crate::api::condition::READY;
use crate::api::{Entry, FluxObject, ObjectId};
use crate::gate::finding::{Finding, Outcome, Subject};
use crate::graph::waits::Waits;
use crate::graph::{Analysis, Edge, MAX_CYCLE_STEPS, describe_cycle};

pub struct Case<'a> {
    pub snapshot: &'a Snapshot,
    pub waits: Waits<'a>,
}

/// One thing that an object depends on.
#[derive(Clone)]
pub struct Link<'a> {
    pub edge: Edge,
    /// As it was written. An edge that no entry asked for has none.
    pub entry: Option<&'a Entry>,
    pub finding: Finding,
    /// Whose word the finding is, if the caller did not see it.
    pub reported_by: Option<&'static str>,
}

impl Link<'_> {
    pub fn is_met(&self) -> bool {
        self.finding.outcome == Outcome::Met
    }
}

/// Whether the fault is in the entry, so that the state of the object which it names is beside the point.
pub fn is_refusal(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Forbidden | Outcome::Invalid)
}

/// What Flux last said about an object.
pub fn flux_message(object: &FluxObject) -> String {
    match object.condition(READY) {
        Some(ready) if ready.is_true() && !object.is_ready() => "Flux has not reconciled its latest spec".into(),
        Some(ready) if !crate::api::flux_object::is_our_message(ready) => ready.message.to_string(),
        _ => "Flux has not reconciled it yet".into(),
    }
}

impl<'a> Case<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, waits: Waits::new(&snapshot.subjects) }
    }

    pub fn selected(&self) -> impl Iterator<Item = &'a Subject> {
        self.snapshot.selected.iter().filter_map(|id| self.waits.subject(id))
    }

    pub fn standing(&self, subject: &Subject) -> Standing {
        Standing::of(subject, self.snapshot)
    }

    /// Whether an object that something waits for waits in turn.
    pub fn leads_on(&self, link: &Link) -> bool {
        let Finding { dependency, outcome, .. } = &link.finding;
        !link.is_met() && !is_refusal(*outcome) && self.waits.graph.waits_for(dependency).next().is_some()
    }

    pub fn links(&self, id: &ObjectId) -> Vec<Link<'a>> {
        let mut links = self.waits.subject(id).map(|subject| self.entries(id, subject)).unwrap_or_default();
        for (to, edge) in self.waits.graph.waits_for(id) {
            if matches!(edge, Edge::AppliedBy | Edge::Health) {
                let finding = self.about(to, self.waits.outcome(to).unwrap_or(Outcome::NotReady));
                links.push(Link { edge, entry: None, finding, reported_by: None });
            }
        }
        links
    }

    fn entries(&self, id: &ObjectId, subject: &'a Subject) -> Vec<Link<'a>> {
        let object = &subject.object;
        let extended =
            object.entries().iter().zip(subject.findings.iter()).enumerate().map(|(at, (entry, finding))| {
                let reported_by = self.snapshot.reported.contains(&(id.clone(), at)).then_some("flux-deps");
                // The message of a blocked object repeats all that is shown below it.
                let is_stopped = matches!(finding.outcome, Outcome::NotReady | Outcome::Failed)
                    && self.waits.subject(&finding.dependency).is_some_and(|dependency| !dependency.object.is_ready())
                    && self.stoppage(&finding.dependency).is_some();
                let finding =
                    if is_stopped { self.about(&finding.dependency, finding.outcome) } else { (**finding).clone() };
                Link { edge: Edge::Extended, entry: Some(entry), finding, reported_by }
            });
        let unmet = self.waits.unmet(subject);
        let native = object.native.iter().map(|entry| {
            let id = object.native_id(entry);
            let outcome = unmet.iter().find(|(to, _, edge)| *to == id && *edge == Edge::Native).map(|found| found.1);
            let (finding, reported_by) = self.native(object, entry, id, outcome.unwrap_or(Outcome::Met));
            Link { edge: Edge::Native, entry: Some(entry), finding, reported_by }
        });
        extended.chain(native).collect()
    }

    fn native(
        &self,
        object: &FluxObject,
        entry: &Entry,
        id: ObjectId,
        outcome: Outcome,
    ) -> (Finding, Option<&'static str>) {
        let name = format!("'{}/{}'", id.namespace, id.name);
        let said = object.blocked_by_flux().map(|ready| &ready.message).filter(|message| message.contains(&name));
        let dependency = self.waits.subject(&id).map(|subject| &subject.object);
        let own = |outcome, why: &str| (Finding::new(id.clone(), outcome, why), None);
        let fluxs = |outcome, why: &str| (Finding::new(id.clone(), outcome, why), Some("Flux"));
        match (dependency, self.snapshot.unread.get(&id), said) {
            (None, None, _) => own(Outcome::NotFound, &entry.malformed().unwrap_or_default()),
            (None, _, Some(said)) if outcome == Outcome::NotFound => fluxs(outcome, said),
            (None, _, Some(said)) => fluxs(Outcome::NotReady, said),
            (None, ..) if object.is_ready() => fluxs(Outcome::Met, "its dependent is ready"),
            (None, Some(why), None) => own(Outcome::Unknown, why),
            (Some(dependency), _, Some(said)) if outcome != Outcome::Met && dependency.is_ready() => {
                fluxs(outcome, said)
            }
            (Some(_), ..) if outcome == Outcome::Met && entry.expression().is_some() => {
                own(outcome, "Flux evaluates this readyExpr, and has not objected")
            }
            (Some(_), ..) if outcome == Outcome::Met => own(outcome, "it is ready"),
            (Some(_), ..) => (self.about(&id, outcome), None),
        }
    }

    /// Why Flux does not work on an object.
    fn stoppage(&self, id: &ObjectId) -> Option<String> {
        let subject = self.waits.subject(id)?;
        let standing = self.standing(subject);
        Some(match (standing.state, subject.unusable()) {
            (State::Stalled, Some(cause)) => format!("it is stalled: {cause}"),
            (State::Suspended, _) => format!("it is suspended {}", standing.by_hand()?),
            (State::Held | State::Stalled | State::Waiting, _) => format!("it is {}", standing.state.word()),
            _ => return None,
        })
    }

    fn about(&self, id: &ObjectId, outcome: Outcome) -> Finding {
        let said = || self.waits.subject(id).map(|subject| flux_message(&subject.object));
        Finding::new(id.clone(), outcome, &self.stoppage(id).or_else(said).unwrap_or_default())
    }

    /// The deadlock that an object is part of, in words.
    pub fn deadlock(&self, analysis: &Analysis, id: &ObjectId) -> Option<String> {
        let Some((steps, complete)) = analysis.cycle_prefix(id, MAX_CYCLE_STEPS) else {
            let subject = self.waits.subject(id).filter(|subject| !subject.is_met())?;
            return testimony::deadlock(&subject.object).map(String::from);
        };
        Some(describe_cycle(steps.into_iter().map(|(member, edge)| (member.to_string(), edge)), complete))
    }
}
