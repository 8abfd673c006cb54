//! Mends the parts of the installation that are ours to mend, and reports on all of them.

mod anchor;
mod certificate;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures::future::join_all;
use tokio::sync::Notify;

use super::Options;
use crate::api::{FluxKind, Place};
use crate::cluster::connections::Connections;
use crate::cluster::watch::ring;
use crate::cluster::{Api, checks};
use crate::gate::pace::Retry;
use crate::telemetry::metrics::METRICS;
use crate::webhook::certificate::secret;
use crate::webhook::tls::Served;

/// Each check that now fails, with the kind that it is about, if any.
static FAILING: Mutex<BTreeSet<(&str, Option<FluxKind>)>> = Mutex::new(BTreeSet::new());

/// Reports one check for as long as it lives.
struct Health(&'static str, Option<FluxKind>);

impl Health {
    /// Whether this is news.
    fn set(&self, healthy: bool) -> bool {
        let mut failing = FAILING.lock().expect("nothing panics under this lock");
        let changed = if healthy { failing.remove(&(self.0, self.1)) } else { failing.insert((self.0, self.1)) };
        METRICS.installation.with_label_values(&[self.0]).set(failing.iter().all(|(check, _)| *check != self.0).into());
        changed
    }
}

/// A kind that is no longer served has no check to fail.
impl Drop for Health {
    fn drop(&mut self) {
        let failed = FAILING.lock().expect("nothing panics under this lock").remove(&(self.0, self.1));
        if failed && self.1.is_some() {
            self.set(true);
        }
    }
}

/// Runs `check` whenever one of `places` changes, after the time that it returns, and again if it fails.
async fn upkeep<F>(connections: &Arc<Connections>, health: Health, places: Vec<Place>, check: impl Fn() -> F)
where
    F: Future<Output = anyhow::Result<Duration>>,
{
    let bell = Notify::new();
    let keep = async {
        let (mut retry, mut pause) = (Retry::default(), Duration::MAX);
        loop {
            let _ = tokio::time::timeout(pause, bell.notified()).await;
            let outcome = check().await;
            let is_news = health.set(outcome.is_ok());
            pause = outcome.unwrap_or_else(|error| {
                if is_news {
                    tracing::error!(check = %health.0, error = %format!("{error:#}"), "the installation is not healthy");
                }
                retry.record(Instant::now());
                retry.delay()
            });
        }
    };
    tokio::join!(keep, join_all(places.into_iter().map(|place| ring(connections.clone(), place, &bell))));
}

pub async fn keep(connections: Arc<Connections>, api: Api, options: Arc<Options>, served: Arc<Served>) {
    let (configuration, crds) = (checks::webhook_configuration(), FluxKind::ALL.map(checks::crd_place).into());
    let certificate_places = vec![secret(&options.namespace), configuration.clone()];
    let webhook_places = checks::policy_places().into_iter().chain([configuration]).collect();
    tokio::join!(
        upkeep(&connections, Health("certificate", None), certificate_places, || certificate::mend(
            &api, &options, &served
        )),
        upkeep(&connections, Health("schema", None), crds, || async {
            if options.needs_schema_patch {
                checks::schema(&api).await?;
            }
            Ok(Duration::MAX)
        }),
        upkeep(&connections, Health("webhook", None), webhook_places, || async {
            checks::webhook(&api).await?;
            checks::policies(&api).await.map(|()| Duration::MAX)
        }),
    );
}

pub async fn keep_anchor(connections: Arc<Connections>, api: Api, kind: FluxKind, options: Arc<Options>) {
    let places = vec![checks::anchor_place(kind, &options.namespace)];
    upkeep(&connections, Health("anchor", Some(kind)), places, || async {
        anchor::mend(&api, kind, &options.namespace).await?;
        checks::anchor(&api, kind, &options.namespace).await.map(|()| Duration::MAX)
    })
    .await;
}
