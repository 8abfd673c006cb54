//! Takes one survey after another, for a command that follows a rollout.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use tokio::task::JoinSet;

use super::Scope;
use crate::cluster::Api;
use crate::cluster::connections::Connections;
use crate::cluster::watch::ring;
use crate::explain::Snapshot;

const LEAST_REST: Duration = Duration::from_millis(100);
const LEAST_POLL: Duration = Duration::from_secs(3);
const MAX_COST: Duration = Duration::from_secs(3);

/// Watches only the dependents, since the controller rewrites one whenever what it waits for changes. Polling covers
/// the rest: blockers out of scope, and a caller who may not watch.
pub struct Follower<'a> {
    api: &'a Api,
    scope: &'a Scope,
    bell: Arc<Notify>,
    _watches: JoinSet<()>,
    /// What the last survey took.
    cost: Duration,
}

impl<'a> Follower<'a> {
    pub fn new(api: &'a Api, scope: &'a Scope) -> Self {
        let (shared, bell, mut watches) = (api.clone(), Arc::new(Notify::new()), JoinSet::new());
        let connections = Connections::new(Box::new(move || shared.clone()));
        for place in scope.places() {
            let (connections, bell) = (connections.clone(), bell.clone());
            watches.spawn(async move { ring(connections, place, &bell).await });
        }
        Self { api, scope, bell, _watches: watches, cost: Duration::ZERO }
    }

    /// The first snapshot after something may have changed. It outlasts failures, and tells of each new one.
    pub async fn next(&mut self, failed: impl Fn(&str)) -> Snapshot {
        let mut failure = None;
        loop {
            // The pauses grow with the cost, so that a large cluster is not listed without rest.
            tokio::time::sleep(LEAST_REST.max(self.cost * 2)).await;
            let _ = tokio::time::timeout(LEAST_POLL.max(self.cost * 20), self.bell.notified()).await;
            let began = Instant::now();
            match super::take(self.api, self.scope).await {
                Ok(snapshot) => {
                    // One that had to wait for the API server to come back says nothing of the cluster's size.
                    self.cost = began.elapsed().min(MAX_COST);
                    return snapshot;
                }
                Err(error) if failure.as_ref() == Some(&error.message) => {}
                Err(error) => failed(failure.insert(error.message)),
            }
        }
    }
}
