//! One replica: it always serves admission, metrics and probes, and runs the engine while it leads.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use axum_server::accept::NoDelayAcceptor;
use chrono::{DateTime, Utc};
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, oneshot, watch};

use super::tasks::{Inbox, Input};
use super::{Options, engine};
use crate::api::Resource;
use crate::api::text::fingerprint;
use crate::cluster::connections::Connections;
use crate::cluster::lease::{self, Lease};
use crate::cluster::{Api, client};
use crate::gate::admission::Installation;
use crate::telemetry::gauges;
use crate::telemetry::metrics::{self, METRICS};
use crate::webhook;
use crate::webhook::tls::Served;

/// The API server goes on calling a replica until its endpoint is gone.
const DRAIN: Duration = Duration::from_secs(5);

pub struct Listeners {
    pub webhook: TcpListener,
    pub metrics: TcpListener,
    pub health: TcpListener,
}

/// What the engine gets for one spell as the leader.
pub struct Term {
    pub options: Arc<Options>,
    pub connections: Arc<Connections>,
    /// Refuses to write once the term is over.
    pub api: Api,
    pub served: Arc<Served>,
    pub previous_leader_seen: Option<DateTime<Utc>>,
}

struct Replica {
    options: Arc<Options>,
    connections: Arc<Connections>,
    served: Arc<Served>,
    engine: watch::Sender<Option<Inbox>>,
    stopping: watch::Sender<bool>,
}

pub async fn run(options: Options, listeners: Listeners, elect: bool) -> anyhow::Result<()> {
    #[cfg(target_env = "gnu")]
    tokio::spawn(super::memory::return_what_is_free());
    let mut terminate = signal(SignalKind::terminate())?;
    let mut config = kube::Config::infer().await.context("cannot find a cluster")?;
    // A write that was refused is decided anew, and not sent again later.
    config.default_retry = false;
    let replica = Arc::new(Replica {
        options: Arc::new(options),
        connections: Connections::new(client::connector(config)?),
        served: Arc::default(),
        engine: watch::Sender::new(None),
        stopping: watch::Sender::new(false),
    });
    // No two live processes listen on one address of one host, so a restarted one may take its own Lease back.
    let identity = format!("{}_{}", gethostname::gethostname().to_string_lossy(), listeners.health.local_addr()?);
    let lease = elect.then(|| replica.lease(identity));
    let handle = axum_server::Handle::new();
    let mut serving = tokio::spawn(replica.clone().serve(listeners, handle.clone()));
    tracing::info!(version = %env!("CARGO_PKG_VERSION"), "starting");

    tokio::select! {
        ended = &mut serving => return ended?,
        () = replica.lead_when_elected(lease.as_ref()) => {}
        _ = terminate.recv() => {}
        _ = tokio::signal::ctrl_c() => {}
    }
    tracing::info!("stopping");
    replica.stopping.send_replace(true);
    replica.step_down();
    let hand_over = async {
        if let Some(lease) = &lease
            && let Err(error) = lease.hand_over().await
        {
            tracing::error!(%error, "cannot hand the lease over");
        }
    };
    let _ = tokio::join!(tokio::time::timeout(DRAIN, hand_over), tokio::time::sleep(DRAIN));
    handle.graceful_shutdown(Some(DRAIN));
    serving.await?
}

impl Replica {
    fn lease(&self, identity: String) -> Lease {
        let shard = self.options.label_selector.as_deref().map(|selector| format!("-{}", fingerprint(selector)));
        let name = format!("{}{}", lease::NAME, shard.unwrap_or_default());
        Lease::new(self.connections.api.clone(), lease::place(&self.options.namespace, &name), identity)
    }

    async fn lead_when_elected(&self, lease: Option<&Lease>) {
        let Some(lease) = lease else { return self.lead(self.connections.api.clone(), None).await };
        loop {
            let previous_leader_seen = lease.acquire().await;
            tracing::info!("leading");
            tokio::select! {
                biased;
                () = lease.keep() => {}
                () = self.lead(self.connections.api.for_term(lease.term()), previous_leader_seen) => {}
            }
            tracing::info!("no longer leading");
            self.step_down();
        }
    }

    async fn lead(&self, api: Api, previous_leader_seen: Option<DateTime<Utc>>) {
        let (sender, inputs) = mpsc::unbounded_channel();
        self.engine.send_replace(Some(Inbox(sender.clone())));
        METRICS.leader.set(1);
        let (options, connections, served) = (self.options.clone(), self.connections.clone(), self.served.clone());
        engine::lead(Term { options, connections, api, served, previous_leader_seen }, Inbox(sender), inputs).await;
    }

    fn step_down(&self) {
        self.engine.send_replace(None);
        METRICS.leader.set(0);
        METRICS.installation.reset();
    }

    /// Returns once the webhook has shut down.
    async fn serve(
        self: Arc<Self>,
        listeners: Listeners,
        handle: axum_server::Handle<std::net::SocketAddr>,
    ) -> anyhow::Result<()> {
        let (scraped, probed) = (self.clone(), self.clone());
        let metrics = Router::new().route("/metrics", get(move || scraped.clone().scrape()));
        let health =
            Router::new().route("/healthz", get(async || "ok")).route("/readyz", get(async move || probed.readiness()));
        let admit = async {
            let installation =
                Installation { namespace: self.options.namespace.clone(), controller_user: self.own_user().await };
            let server = axum_server::from_tcp_rustls(listeners.webhook, self.served.server_config())?;
            let server = server.map(|tls| tls.acceptor(NoDelayAcceptor)).handle(handle);
            // It is ready once it has a certificate, so it takes one only now that it can answer.
            tokio::select! {
                ended = server.serve(webhook::router(installation).into_make_service()) => ended,
                () = self.served.follow(self.connections.clone(), &self.options.namespace) => Ok(()),
            }
        };
        Ok(tokio::select! {
            ended = admit => ended,
            ended = axum_server::from_tcp(listeners.metrics)?.acceptor(NoDelayAcceptor).serve(metrics.into_make_service()) => ended,
            ended = axum_server::from_tcp(listeners.health)?.serve(health.into_make_service()) => ended,
        }?)
    }

    async fn own_user(&self) -> String {
        let reviews =
            Resource::known("authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews").everywhere();
        loop {
            match self.connections.api.create(&reviews, &json!({})).await {
                Ok(review) => return review["status"]["userInfo"]["username"].as_str().unwrap_or_default().into(),
                Err(error) => tracing::error!(%error, "cannot reach the API server"),
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    fn readiness(&self) -> (StatusCode, &'static str) {
        match (*self.stopping.borrow(), self.served.current()) {
            (true, _) => (StatusCode::SERVICE_UNAVAILABLE, "stopping"),
            (_, None) => (StatusCode::SERVICE_UNAVAILABLE, "no certificate yet"),
            _ => (StatusCode::OK, "ok"),
        }
    }

    /// Only the leader knows about releases, so two replicas count nothing twice.
    async fn scrape(self: Arc<Self>) -> impl axum::response::IntoResponse {
        let (reply, snapshot) = oneshot::channel();
        let engine = self.engine.borrow().clone();
        engine.into_iter().zip([reply]).for_each(|(engine, reply)| engine.send(Input::Snapshot(reply)));
        let subjects = snapshot.await.ok().flatten();
        let gauges = move || subjects.map(|subjects| gauges::encode(&subjects, Utc::now())).unwrap_or_default();
        let mut text = tokio::task::spawn_blocking(gauges).await.expect("writing metrics does not panic");
        METRICS.watches.set(self.connections.watches() as i64);
        metrics::encode(&mut text);
        ([(http::header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text)
    }
}
