//! The controller: watch, decide, write. One task owns all state; others do the I/O and report to it.

mod access;
mod announcer;
mod deadlocks;
mod dependencies;
mod dispatch;
mod doorbells;
mod engine;
mod evaluate;
mod installation;
#[cfg(target_env = "gnu")]
pub mod memory;
pub mod process;
mod reader;
mod sources;
mod tasks;
mod tracked;
mod waker;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use crate::api::ObjectId;
use crate::gate::settings::Overrides;

pub struct Options {
    /// Flux's namespace, and ours.
    pub namespace: String,
    pub label_selector: Option<String>,
    pub overrides: Overrides,
    pub no_cross_namespace_refs: bool,
    pub wake_native_dependents: bool,
    pub needs_schema_patch: bool,
    pub events_address: Option<http::Uri>,
    pub notify_after: Duration,
    pub certificate_lifetime: Duration,
}

/// Names a Kustomization or HelmRelease, cheaply enough for indexes.
type Key = Arc<ObjectId>;
