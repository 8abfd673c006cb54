//! A GitOps repository, resolved as Flux and kustomize would resolve it, as far as files alone can tell.

mod cluster;
mod disk;
mod drawing;
pub mod entries;
mod index;
pub mod kinds;
mod kustomize;
pub mod node;
pub mod object;
mod parse;
mod source;
mod starts;
mod substitute;
pub mod tree;
pub mod waits;

use std::path::PathBuf;

use anyhow::Result;

pub use drawing::Drawing;
pub use source::BOOTSTRAP_NAME;

use self::cluster::Cluster;
use self::entries::Written;
use self::index::Index;
use self::kinds::Kinds;
use self::node::Place;
use self::object::Object;
use self::tree::Tree;
use crate::api::FluxKind;

/// One object in one cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle {
    pub cluster: usize,
    member: usize,
}

/// A Kustomization or HelmRelease.
pub struct Dependent {
    pub handle: Handle,
    pub kind: FluxKind,
    pub entries: Vec<Written>,
}

pub struct Repository {
    pub tree: Tree,
    pub kinds: Kinds,
    pub dependents: Vec<Dependent>,
    clusters: Vec<Cluster>,
    index: Index,
}

impl Repository {
    /// Reads these paths, where `-` is standard input, and the rest of their repository as context.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        disk::read(paths).map(Self::new)
    }

    pub fn new(tree: Tree) -> Self {
        let kinds = Kinds::new(&tree);
        let clusters = cluster::resolve(&tree, &kinds);
        let mut repository = Self { index: Index::new(&clusters), tree, kinds, clusters, dependents: Vec::new() };
        let dependent = |handle| {
            let object = repository.object(handle);
            object.flux_kind().map(|kind| Dependent { handle, kind, entries: entries::read(object, kind) })
        };
        repository.dependents = repository.handles().filter_map(dependent).collect();
        repository
    }

    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        let members =
            |cluster: usize| (0..self.clusters[cluster].members.len()).map(move |member| Handle { cluster, member });
        (0..self.clusters.len()).flat_map(members)
    }

    pub fn object(&self, handle: Handle) -> &Object {
        &self.clusters[handle.cluster].members[handle.member].object
    }

    /// The Kustomization that applies it.
    pub fn parent(&self, handle: Handle) -> Option<Handle> {
        self.clusters[handle.cluster].members[handle.member].parent.map(|member| Handle { member, ..handle })
    }

    /// Of an object that is applied more than once, the definition that counts.
    pub fn first(&self, handle: Handle) -> Handle {
        Handle { member: self.clusters[handle.cluster].numbers[&self.object(handle).id], ..handle }
    }

    /// The entries that the paths which were asked for cover.
    pub fn selected_entries(&self) -> impl Iterator<Item = (&Dependent, &Written)> {
        let all =
            self.dependents.iter().flat_map(|dependent| dependent.entries.iter().map(move |entry| (dependent, entry)));
        all.filter(|(dependent, written)| self.is_selected(dependent.handle, written.node.place))
    }

    /// Whether the paths that were asked for cover this line of an object, which a patch may have brought in.
    pub fn is_selected(&self, handle: Handle, place: Place) -> bool {
        self.object(handle).selected || self.tree.files[place.file].origin.selected
    }
}
