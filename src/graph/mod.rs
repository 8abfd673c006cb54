//! Who waits for whom: root blockers and deadlocks. No I/O, and no recursion, since a chain may be of any length.

mod analysis;
mod describe;
mod numbered;
pub mod render;
mod routes;
pub mod waits;

use std::collections::BTreeMap;

use serde::Serialize;

pub use analysis::Analysis;
pub use describe::{MAX_CYCLE_STEPS, describe_cycle};

use crate::api::ObjectId;

/// Why one object waits for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Edge {
    /// An entry that flux-deps evaluates.
    Extended,
    /// An entry that Flux evaluates.
    Native,
    /// An object waits for the Flux object that applies it.
    AppliedBy,
    /// A parent with `wait` or `healthChecks` waits for what it applies.
    Health,
}

/// Every edge means "from waits for to". Nodes and edges are kept sorted, so no result depends on the order in which
/// they were added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph<N = ObjectId> {
    /// Most nodes have an edge or two, for which a set would take ten times the room.
    waits: BTreeMap<N, Vec<(N, Edge)>>,
}

impl<N: Clone + Ord> Graph<N> {
    pub fn add_node(&mut self, node: &N) {
        self.waits.entry(node.clone()).or_default();
    }

    /// Adds both ends too.
    pub fn add_edge(&mut self, from: &N, to: &N, edge: Edge) {
        self.add_node(to);
        let (waits, wait) = (self.waits.entry(from.clone()).or_default(), (to.clone(), edge));
        if let Err(place) = waits.binary_search(&wait) {
            waits.reserve_exact(usize::from(waits.is_empty()));
            waits.insert(place, wait);
        }
    }

    pub fn waits_for<'a>(&'a self, node: &N) -> impl Iterator<Item = (&'a N, Edge)> + use<'a, N> {
        self.waits.get(node).into_iter().flatten().map(|(to, edge)| (to, *edge))
    }

    pub fn nodes(&self) -> impl Iterator<Item = &N> {
        self.waits.keys()
    }

    /// Each edge as `(from, to, why)`.
    pub fn edges(&self) -> impl Iterator<Item = (&N, &N, Edge)> {
        self.waits.iter().flat_map(|(from, waits)| waits.iter().map(move |(to, edge)| (from, to, *edge)))
    }

    pub fn analyse(&self) -> Analysis<'_, N> {
        Analysis::new(self)
    }
}

#[cfg(test)]
mod tests;
