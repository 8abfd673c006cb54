//! Looks for deadlocks beside the engine, and puts them into words that each member may read.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::Key;
use super::engine::Engine;
use super::evaluate::Permission;
use super::tasks::Input;
use crate::api::{FluxObject, ObjectId};
use crate::gate::finding::Subject;
use crate::graph::waits::Waits;
use crate::graph::{Edge, MAX_CYCLE_STEPS, describe_cycle};

/// The search rests this many times as long as it took, so it never takes much of the processor.
const REST_FACTOR: u32 = 20;
/// How long after the start the search waits for every finding, so as not to unsay a deadlock that it cannot see yet.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Cycle {
    steps: Vec<(ObjectId, Edge)>,
    complete: bool,
    pub text: String,
}

pub struct Cycles {
    of_held: HashMap<ObjectId, Cycle>,
    cost: Duration,
}

pub struct Deadlocks {
    outdated: bool,
    /// None while a search is under way.
    next_search: Option<Instant>,
    started: Instant,
    pub searched: bool,
}

impl Default for Deadlocks {
    fn default() -> Self {
        Self { outdated: true, next_search: Some(Instant::now()), started: Instant::now(), searched: false }
    }
}

impl Deadlocks {
    pub fn outdate(&mut self) {
        self.outdated = true;
    }
}

fn search(subjects: &[Subject]) -> Cycles {
    let began = Instant::now();
    let held = || subjects.iter().filter(|subject| subject.object.is_held()).map(|subject| subject.object.id());
    let mut of_held = HashMap::new();
    if held().next().is_some() {
        let waits = Waits::new(subjects);
        let analysis = waits.graph.analyse();
        of_held.extend(held().filter_map(|id| {
            let (steps, complete) = analysis.cycle_prefix(&id, MAX_CYCLE_STEPS)?;
            let steps = steps.into_iter().map(|(member, edge)| (member.clone(), edge)).collect();
            Some((id, Cycle { steps, complete, text: String::new() }))
        }));
    }
    Cycles { of_held, cost: began.elapsed() }
}

impl Engine {
    pub fn look_for_deadlocks(&mut self) {
        let deadlocks = &self.deadlocks;
        if !deadlocks.outdated || deadlocks.next_search.is_none_or(|at| at > Instant::now()) || !self.is_listed() {
            return;
        }
        let patient = !deadlocks.searched && deadlocks.started.elapsed() < PATIENCE;
        if patient && self.objects.values().any(|tracked| tracked.shown.is_none()) {
            return;
        }
        (self.deadlocks.outdated, self.deadlocks.next_search) = (false, None);
        let subjects = self.snapshot();
        self.tasks.compute(move || Input::Cycles(search(&subjects)));
    }

    pub fn adopt_cycles(&mut self, Cycles { mut of_held, cost }: Cycles) {
        let first = !std::mem::replace(&mut self.deadlocks.searched, true);
        self.deadlocks.next_search = Some(Instant::now() + cost * REST_FACTOR);
        for (key, tracked) in &mut self.objects {
            let found = of_held.remove(&**key);
            let changed = found.as_ref().map(|cycle| &cycle.steps) != tracked.cycle.as_ref().map(|cycle| &cycle.steps);
            if changed {
                tracked.cycle = found.map(Box::new);
            }
            if changed || (first && super::dispatch::says_deadlock(&tracked.subject.object)) {
                self.dirty.insert(key.clone());
            }
        }
    }

    /// Names only the members that the dependent's service account may read.
    pub fn describe_cycle(&mut self, key: &Key, object: &FluxObject, asked_at: Instant) {
        let Some(mut cycle) = self.objects.get_mut(key).and_then(|tracked| tracked.cycle.take()) else { return };
        let steps = cycle.steps.iter().map(|(member, edge)| {
            let resource = self.catalog.as_ref().and_then(|catalog| catalog.find(&member.group, &member.kind));
            let place = resource.map(|resource| resource.at(&member.namespace, &member.name));
            let granted = |place| matches!(self.permission(key, object, &place, asked_at), Permission::Granted);
            let visible = *member == **key || place.is_some_and(granted);
            (if visible { member.to_string() } else { "an object that its service account may not read".into() }, *edge)
        });
        cycle.text = describe_cycle(steps, cycle.complete);
        self.objects.entry(key.clone()).and_modify(|tracked| tracked.cycle = Some(cycle));
    }
}
