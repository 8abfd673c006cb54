//! The engine's tasks, which end with it, and what they report.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

use super::access::Request;
use super::deadlocks::Cycles;
use super::doorbells::Signal;
use super::reader::Reading;
use super::writer::Done;
use crate::api::catalog::Catalog;
use crate::api::{FluxKind, FluxObject, ObjectId, Place};
use crate::cluster::ApiError;
use crate::gate::finding::Subject;
use crate::gate::settings::FluxSettings;
use crate::readiness::Rules;

pub enum Input {
    Catalog(Arc<Catalog>),
    Settings(FluxKind, FluxSettings),
    Rules(Result<Arc<Rules>, ApiError>),
    Listing(FluxKind),
    Stored(Arc<FluxObject>),
    Deleted(ObjectId),
    Listed(FluxKind),
    Doorbell(Place, Signal),
    Read(Reading),
    Reviewed(Arc<Request>, Result<bool, ApiError>),
    Written(Box<Done>),
    EventRecorded,
    Cycles(Cycles),
    /// Answered with nothing until every object has been listed.
    Snapshot(oneshot::Sender<Option<Vec<Subject>>>),
}

#[derive(Clone)]
pub struct Inbox(pub mpsc::UnboundedSender<Input>);

impl Inbox {
    pub fn send(&self, input: Input) {
        // It fails only once the engine has stopped, and then nobody is waiting.
        let _ = self.0.send(input);
    }
}

pub struct Tasks {
    set: JoinSet<()>,
    pub inbox: Inbox,
}

/// Stops its task when dropped.
pub struct Running(AbortHandle);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Tasks {
    pub fn new(inbox: Inbox) -> Self {
        Self { set: JoinSet::new(), inbox }
    }

    pub fn run(&mut self, task: impl Future<Output = ()> + Send + 'static) -> Running {
        Running(self.set.spawn(task))
    }

    pub fn ask(&mut self, task: impl Future<Output = Input> + Send + 'static) {
        let inbox = self.inbox.clone();
        self.set.spawn(async move { inbox.send(task.await) });
    }

    /// For long work, which on a worker would hold up admission and every watch.
    pub fn compute(&mut self, work: impl FnOnce() -> Input + Send + 'static) {
        let inbox = self.inbox.clone();
        self.set.spawn_blocking(move || inbox.send(work()));
    }

    /// A task that died would leave dependents waiting for ever, so its panic becomes the process's.
    pub fn reap(&mut self) {
        while let Some(ended) = self.set.try_join_next() {
            if let Some(panic) = ended.err().and_then(|error| error.try_into_panic().ok()) {
                std::panic::resume_unwind(panic);
            }
        }
    }
}
