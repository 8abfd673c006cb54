//! Takes a snapshot for the command line: the objects asked for, then whatever they wait for, and nothing else.

pub mod follow;
mod judge;
mod reader;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use chrono::Utc;

use self::judge::Judge;
use self::reader::{Reader, describe_failure};
use crate::api::{FluxKind, FluxObject, ObjectId, Place, Resource};
use crate::cluster::api::Result;
use crate::cluster::discovery::discover;
use crate::cluster::{Api, ApiError};
use crate::explain::{Snapshot, standing, testimony};
use crate::gate::finding::{Outcome, Subject};
use crate::graph::waits::blocked_by;

/// An empty namespace means all of them.
pub enum Scope {
    /// Every object of a namespace, and the dependencies of those that are blocked.
    Blocked(String),
    /// Every object of a namespace, and the dependencies of all.
    Everything(String),
    One(Place),
}

impl Scope {
    fn places(&self) -> Vec<Place> {
        match self {
            Self::Blocked(namespace) | Self::Everything(namespace) => {
                FluxKind::ALL.map(|kind| Resource::of(kind).at(namespace, "")).into()
            }
            Self::One(place) => vec![place.clone()],
        }
    }
}

struct Survey {
    reader: Reader,
    judge: Judge,
    subjects: HashMap<ObjectId, Subject>,
    /// The objects whose dependencies have been asked for.
    opened: HashSet<ObjectId>,
    snapshot: Snapshot,
}

/// Fails only if nothing of the scope can be read. All else that cannot be is noted in the snapshot.
pub async fn take(api: &Api, scope: &Scope) -> Result<Snapshot> {
    let mut reader = Reader::new(api.clone());
    let ((), catalog) = tokio::join!(reader.request(scope.places()), discover(api));
    let unseen = unseen_in(scope, &reader)?;
    let mut survey = Survey {
        reader,
        judge: Judge::new(catalog?),
        subjects: HashMap::new(),
        opened: HashSet::new(),
        snapshot: Snapshot { unseen, ..Snapshot::default() },
    };
    let mut frontier = survey.select(scope);
    let is_thorough = !matches!(scope, Scope::Blocked(_));
    frontier.retain(|object| is_thorough || blocked_by(object).is_some());
    survey.opened.extend(frontier.iter().map(|object| object.id()));
    let mut judges_released = is_thorough;
    while !frontier.is_empty() {
        let gated = frontier.iter().filter(|object| judges_released || object.is_held());
        survey.judge(gated.filter(|object| !object.entries().is_empty()).cloned().collect()).await;
        frontier = survey.advance(&frontier).await;
        judges_released = false;
    }
    Ok(Snapshot {
        subjects: survey.subjects.into_values().collect(),
        catalog: survey.judge.catalog,
        now: Utc::now(),
        ..survey.snapshot
    })
}

/// The parts of the scope that the caller may not read, if there is a rest.
fn unseen_in(scope: &Scope, reader: &Reader) -> Result<BTreeSet<String>> {
    let places = scope.places();
    let failures: Vec<_> = places.iter().filter_map(|place| Some((place, reader.failure(place)?))).collect();
    match failures.iter().find(|(_, error)| failures.len() == places.len() || !error.is_forbidden()) {
        Some((place, error)) => Err(ApiError { code: error.code, message: describe_failure(place, error) }),
        None => Ok(failures.iter().map(|(place, error)| describe_failure(place, error)).collect()),
    }
}

fn place_of(id: &ObjectId) -> Option<Place> {
    FluxKind::of(&id.group, &id.kind).map(|kind| Resource::of(kind).at(&id.namespace, &id.name))
}

/// The objects that may be why this one is not ready.
fn leads(subject: &Subject) -> Vec<ObjectId> {
    let object = &subject.object;
    let natives = object.native.iter().filter(|entry| entry.malformed().is_none());
    let mut leads: Vec<_> = natives.map(|entry| object.native_id(entry)).collect();
    for finding in subject.unmet().filter(|finding| !matches!(finding.outcome, Outcome::Forbidden | Outcome::Invalid)) {
        leads.extend([finding.dependency.clone()].into_iter().chain(finding.applied_by.clone()));
    }
    if !object.is_ready() && !object.suspended && blocked_by(object).is_none() {
        leads.extend(object.inventory().filter(|_| object.waits_for_inventory));
        leads.extend(object.health_checks.iter().chain(object.applied_by.as_deref()).cloned());
    }
    leads
}

impl Survey {
    fn select(&mut self, scope: &Scope) -> Vec<Arc<FluxObject>> {
        let members: Vec<Place> = scope.places().iter().flat_map(|place| self.reader.members(place)).cloned().collect();
        let mut objects: Vec<_> = members.iter().filter_map(|place| self.adopt(place)).collect();
        objects.retain(|object| !object.is_anchor());
        objects.sort_unstable_by(|a, b| (&a.namespace, a.kind, &a.name).cmp(&(&b.namespace, b.kind, &b.name)));
        self.snapshot.selected = objects.iter().map(|object| object.id()).collect();
        objects
    }

    /// Makes a subject of a Flux object that has been read.
    fn adopt(&mut self, place: &Place) -> Option<Arc<FluxObject>> {
        let id = place.id();
        if let Some(subject) = self.subjects.get(&id) {
            return Some(subject.object.clone());
        }
        let parsed = match self.reader.failure(place) {
            Some(error) => Err(error.clone()),
            None => FluxObject::parse(FluxKind::of(&id.group, &id.kind)?, self.reader.json(place)?).map_err(Into::into),
        };
        match parsed.map(Arc::new).map_err(|error| describe_failure(place, &error)) {
            Ok(object) => {
                let changed_at = standing::changed_by_hand_at(&object, self.reader.json(place)?);
                self.snapshot.changed_by_hand.extend(changed_at.map(|time| (id.clone(), time)));
                self.subjects.insert(id, Subject { object: object.clone(), findings: Arc::default() });
                Some(object)
            }
            Err(why) => {
                self.snapshot.unseen.insert(why.clone());
                self.snapshot.unread.insert(id, why);
                None
            }
        }
    }

    async fn judge(&mut self, dependents: Vec<Arc<FluxObject>>) {
        let sights = self.judge.look(&dependents, &mut self.reader, &mut self.snapshot.unseen).await;
        for (object, sights) in dependents.into_iter().zip(sights) {
            let (findings, reported) = testimony::weigh(&object, &sights);
            self.snapshot.reported.extend(reported.into_iter().map(|position| (object.id(), position)));
            self.subjects.insert(object.id(), Subject { object, findings: findings.into() });
        }
    }

    /// Reads the Flux objects that these wait for, and returns those that are new and may wait in turn.
    async fn advance(&mut self, frontier: &[Arc<FluxObject>]) -> Vec<Arc<FluxObject>> {
        let leads = frontier.iter().flat_map(|object| leads(&self.subjects[&object.id()]));
        let new: HashSet<ObjectId> = leads.filter(|id| !self.opened.contains(id)).collect();
        let places: Vec<Place> = new.iter().filter_map(place_of).collect();
        self.opened.extend(new);
        self.reader.load(places.clone()).await;
        let found = places.iter().filter_map(|place| self.adopt(place));
        found.filter(|object| !object.is_ready() || object.is_held()).collect()
    }
}
