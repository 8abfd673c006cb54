//! Asks the API server whether a dependent's service account may read what an entry names.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use smol_str::SmolStr;
use tokio::sync::Semaphore;

use super::Key;
use super::tasks::{Input, Tasks};
use crate::api::Place;
use crate::cluster::rights::account_may;
use crate::cluster::{Api, ApiError};
use crate::telemetry::metrics::Operation;

/// How old an answer may be when something new is about to be told. Nothing is asked while nothing changes.
pub const MAX_AGE: Duration = Duration::from_secs(2);
pub const RECHECK_DENIAL_AFTER: Duration = Duration::from_secs(10);

#[derive(PartialEq, Eq, Hash)]
pub struct Request {
    pub namespace: SmolStr,
    pub account: SmolStr,
    pub place: Place,
}

impl Request {
    /// The same whether or not the object exists.
    pub fn denial(&self) -> String {
        let Self { namespace, account, place } = self;
        let scope = if place.namespace.is_empty() {
            "at cluster scope".into()
        } else {
            format!("in namespace {}", place.namespace)
        };
        format!(
            "service account {namespace}/{account} needs permission to get {} {scope}",
            place.resource.qualified_plural()
        )
    }

    async fn review(&self, api: &Api) -> Result<bool, ApiError> {
        let Self { namespace, account, place } = self;
        // The API server takes a Namespace to be in itself, so a Role there can grant it.
        let is_namespace = place.resource.group.is_empty() && place.resource.kind == "Namespace";
        let attributes = json!({
            "verb": "get",
            "group": place.resource.group,
            "version": place.resource.version,
            "resource": place.resource.plural,
            "namespace": if is_namespace { &place.name } else { &place.namespace },
            "name": place.name,
        });
        account_may(api, namespace, account, &attributes).await
    }
}

#[derive(Default)]
struct Slot {
    answer: Option<(Result<bool, ApiError>, Instant)>,
    /// Not empty while a review is under way.
    waiters: HashSet<Key>,
}

pub struct Access {
    api: Api,
    turns: Arc<Semaphore>,
    slots: HashMap<Arc<Request>, Slot>,
}

impl Access {
    pub fn new(api: Api) -> Self {
        Self { api, turns: Arc::new(Semaphore::new(8)), slots: HashMap::new() }
    }

    /// An answer that was fresh at `asked_at`; or none, and `waiter` is evaluated again when there is one.
    pub fn check(
        &mut self,
        request: &Arc<Request>,
        asked_at: Instant,
        waiter: &Key,
        tasks: &mut Tasks,
    ) -> Option<Result<bool, ApiError>> {
        let slot = self.slots.entry(request.clone()).or_default();
        if let Some((answer, _)) = slot.answer.as_ref().filter(|(_, at)| *at + MAX_AGE >= asked_at) {
            return Some(answer.clone());
        }
        if slot.waiters.is_empty() {
            let (api, turns, request) = (self.api.clone(), self.turns.clone(), request.clone());
            tasks.ask(async move {
                let _turn = turns.acquire().await;
                let answer = Box::pin(request.review(&api)).await.inspect_err(|_| Operation::Review.failed());
                Input::Reviewed(request, answer)
            });
        }
        slot.waiters.insert(waiter.clone());
        None
    }

    /// Returns who was waiting.
    pub fn answer(&mut self, request: Arc<Request>, answer: Result<bool, ApiError>) -> HashSet<Key> {
        let slot = Slot { answer: Some((answer, Instant::now())), waiters: HashSet::new() };
        self.slots.insert(request, slot).unwrap_or_default().waiters
    }

    pub fn drop_unused(&mut self) {
        if self.slots.values().all(|slot| slot.waiters.is_empty()) {
            self.slots = HashMap::new();
        } else {
            let recent =
                |slot: &Slot| slot.answer.as_ref().is_some_and(|(_, at)| at.elapsed() < Duration::from_secs(300));
            self.slots.retain(|_, slot| !slot.waiters.is_empty() || recent(slot));
        }
    }
}
