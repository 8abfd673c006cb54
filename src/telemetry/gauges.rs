//! Metrics about releases, written from their state at each scrape, so that none goes stale.
//!
//! They go straight into the text format: the prometheus crate's model allocates each label of each series.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use chrono::{DateTime, Utc};

use crate::api::ObjectId;
use crate::gate::finding::{Outcome, Subject};
use crate::graph::waits::{Waits, blocked_by};

type Labels<'a> = [(&'static str, &'a str)];

struct Family<'a> {
    out: &'a mut String,
    name: &'static str,
}

impl<'a> Family<'a> {
    fn new(out: &'a mut String, name: &'static str, help: &str) -> Self {
        let _ = write!(out, "# HELP {name} {help}\n# TYPE {name} gauge\n");
        Self { out, name }
    }

    fn add(&mut self, labels: &[&Labels], value: i64) {
        self.out.push_str(self.name);
        for (index, (label, text)) in labels.iter().copied().flatten().enumerate() {
            self.out.extend([if index == 0 { "{" } else { "\"," }, label, "=\""]);
            if text.contains(['\\', '"', '\n']) {
                self.out.push_str(&text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
            } else {
                self.out.push_str(text);
            }
        }
        let _ = writeln!(self.out, "\"}} {value}");
    }
}

fn own(subject: &Subject) -> [(&'static str, &str); 3] {
    [("kind", subject.object.kind.name()), ("namespace", &subject.object.namespace), ("name", &subject.object.name)]
}

fn dependency<'a>(id: &'a ObjectId, reason: &'a str) -> [(&'static str, &'a str); 4] {
    [("dep_kind", &id.kind), ("dep_namespace", &id.namespace), ("dep_name", &id.name), ("reason", reason)]
}

pub fn encode(subjects: &[Subject], now: DateTime<Utc>) -> String {
    let mut out = String::new();
    states(subjects, now, &mut out);
    causes(subjects, &mut out);
    out
}

fn states(subjects: &[Subject], now: DateTime<Utc>, out: &mut String) {
    let gated = || subjects.iter().filter_map(|subject| Some((subject, subject.object.gate.as_ref()?)));

    let mut family = Family::new(out, "flux_deps_blocked", "1 while a release waits for its dependencies.");
    for subject in subjects {
        match blocked_by(&subject.object) {
            Some(by) => family.add(&[&own(subject), &[("by", by)]], 1),
            None if subject.object.gate.is_some() => family.add(&[&own(subject), &[("by", "flux-deps")]], 0),
            None => {}
        }
    }

    let mut family = Family::new(out, "flux_deps_blocked_since_timestamp_seconds", "When the wait began.");
    for subject in subjects {
        if let Some((by, since)) = blocked_by(&subject.object).zip(subject.object.blocked_since()) {
            family.add(&[&own(subject), &[("by", by)]], since.timestamp());
        }
    }

    let mut family = Family::new(out, "flux_deps_stalled", "1 while a gated object has an invalid entry.");
    gated().filter(|(subject, _)| subject.is_stalled()).for_each(|(subject, _)| family.add(&[&own(subject)], 1));

    let mut family = Family::new(out, "flux_deps_suspended", "1 while a person has suspended a gated object.");
    for (subject, gate) in gated().filter(|(subject, _)| subject.object.is_suspended_by_a_person()) {
        let flag = |set: bool| if set { "true" } else { "false" };
        let state = [("dependencies_met", flag(subject.is_met())), ("taken_over", flag(gate.suspended_by.is_some()))];
        family.add(&[&own(subject), &state], 1);
    }

    let mut family = Family::new(out, "flux_deps_overridden", "1 while a person's override is in force.");
    gated()
        .filter(|(_, gate)| gate.active_override(now).is_some())
        .for_each(|(subject, _)| family.add(&[&own(subject)], 1));
}

/// Kinds of one name in two groups have the same labels, so each series goes through a set or a map.
fn causes(subjects: &[Subject], out: &mut String) {
    let waits = Waits::new(subjects);
    let analysis = waits.graph.analyse();
    let root = |id| dependency(id, if analysis.is_deadlocked(id) { "Deadlock" } else { waits.reason(id) });
    // A new leader has yet to read some dependencies, and must not blame them meanwhile.
    let is_read = |id: &ObjectId| waits.outcome(id) != Some(Outcome::Pending);

    let mut family = Family::new(out, "flux_deps_dependency_unmet", "1 for each unmet entry of a blocked release.");
    for subject in subjects.iter().filter(|subject| blocked_by(&subject.object).is_some()) {
        let unmet = waits.unmet(subject);
        let known = unmet.iter().filter(|(_, outcome, _)| *outcome != Outcome::Pending);
        let series: BTreeSet<_> = known.map(|(id, outcome, _)| dependency(id, outcome.label())).collect();
        series.iter().for_each(|labels| family.add(&[&own(subject), labels], 1));
    }

    let mut family = Family::new(out, "flux_deps_root_blocker", "How many releases an object holds up.");
    let mut counts = BTreeMap::new();
    let blockers = analysis.root_blockers(|id| waits.is_blocked(id));
    for (id, count) in blockers.into_iter().filter(|(id, count)| *count > 0 && is_read(id)) {
        *counts.entry(root(id)).or_insert(0) += count as i64;
    }
    counts.iter().for_each(|(labels, count)| family.add(&[labels], *count));

    let help = "When the longest wait behind a root blocker began.";
    let mut family = Family::new(out, "flux_deps_root_blocker_since_timestamp_seconds", help);
    let mut oldest = BTreeMap::new();
    let beginnings = analysis.least_behind_roots(|id| waits.subject(id)?.object.blocked_since());
    for (id, since) in beginnings.into_iter().filter(|(id, _)| is_read(id)) {
        oldest.entry(root(id)).and_modify(|known| *known = since.min(*known)).or_insert(since);
    }
    oldest.iter().for_each(|(labels, since)| family.add(&[labels], since.timestamp()));

    let mut family = Family::new(out, "flux_deps_deadlocked", "1 for each release on a cycle of unmet dependencies.");
    subjects
        .iter()
        .filter(|subject| analysis.is_deadlocked(&subject.object.id()))
        .for_each(|subject| family.add(&[&own(subject)], 1));
}
