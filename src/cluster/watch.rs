//! Watches that outlive errors. kube-runtime's watcher always lists whole collections into typed objects; most of
//! these need neither.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::{AsyncBufReadExt, StreamExt};
use kube::api::WatchParams;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::Notify;

use super::api::{Metadata, Result, name_selector, requests};
use super::connections::Connections;
use super::{Api, ApiError};
use crate::api::Place;
use crate::gate::pace::Retry;

/// kube accepts less than 295.
const WATCH_SECONDS: u32 = 290;

pub enum Change<'a> {
    /// What follows, up to `Synced`, is all that there is.
    Listing,
    Stored(&'a Metadata, &'a str),
    Deleted(&'a Metadata),
    /// No later change will be missed.
    Synced,
    Failed(ApiError),
}

#[derive(Clone)]
pub enum Mode {
    /// Lists and follows whole objects that have these labels.
    Mirror(Option<String>),
    /// Lists nothing and follows only metadata: it tells that something is worth reading.
    Doorbell,
}

#[derive(Deserialize)]
struct Line<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

/// Never returns.
pub async fn watch(connections: Arc<Connections>, place: Place, mode: Mode, mut sink: impl FnMut(Change) + Send) {
    let api = connections.lane();
    let mut retry = Retry::default();
    loop {
        let Err(error) = follow(&connections, &api, &place, &mode, &mut sink).await;
        retry.record(Instant::now());
        // An expired watch is routine, and a new list mends it.
        if error.code != 410 {
            sink(Change::Failed(error));
        }
        tokio::time::sleep(retry.delay()).await;
    }
}

/// Notifies `bell` whenever the place may have changed. Never returns.
pub async fn ring(connections: Arc<Connections>, place: Place, bell: &Notify) {
    watch(connections, place, Mode::Doorbell, |change| {
        if !matches!(change, Change::Listing) {
            bell.notify_one();
        }
    })
    .await;
}

async fn follow(
    connections: &Connections,
    api: &Api,
    place: &Place,
    mode: &Mode,
    sink: &mut (impl FnMut(Change) + Send),
) -> Result<std::convert::Infallible> {
    sink(Change::Listing);
    // Boxed, since each of thousands of idle watches would otherwise keep the room that these futures need.
    let mut version = Box::pin(start(connections, api, place, mode, sink)).await?;
    let mut synced = false;
    loop {
        let opened = tokio::time::Instant::now();
        let deadline = opened + Duration::from_secs(u64::from(WATCH_SECONDS) + 30);
        let timed_out = |_| ApiError::other("the watch fell silent");
        let opening = Box::pin(api.client.request_stream(watch_request(place, mode, &version)?));
        let mut lines = pin!(tokio::time::timeout_at(deadline, opening).await.map_err(timed_out)??.lines());
        if !std::mem::replace(&mut synced, true) {
            sink(Change::Synced);
        }
        while let Some(line) = tokio::time::timeout_at(deadline, lines.next()).await.map_err(timed_out)? {
            version = deliver(&line.map_err(|_| ApiError::other("the watch was cut off"))?, sink)?;
        }
        // A server that is shutting down ends each watch at once.
        tokio::time::sleep_until(opened + Duration::from_millis(250)).await;
    }
}

async fn start(
    connections: &Connections,
    api: &Api,
    place: &Place,
    mode: &Mode,
    sink: &mut (impl FnMut(Change) + Send),
) -> Result<String> {
    match mode {
        Mode::Mirror(labels) => {
            let each = |json: &str| {
                if let Ok(metadata) = Metadata::of(json) {
                    sink(Change::Stored(&metadata, json));
                }
            };
            api.list(place, labels.as_deref(), each).await
        }
        Mode::Doorbell => {
            let _turn = connections.starting.acquire().await;
            Ok(api.glance(place).await?.resource_version.into())
        }
    }
}

fn watch_request(place: &Place, mode: &Mode, version: &str) -> Result<http::Request<Vec<u8>>> {
    let params = WatchParams { field_selector: name_selector(place), ..WatchParams::default() }.timeout(WATCH_SECONDS);
    Ok(match mode {
        Mode::Mirror(labels) => {
            requests(place).watch(&WatchParams { label_selector: labels.clone(), ..params }, version)?
        }
        Mode::Doorbell => requests(place).watch_metadata(&params, version)?,
    })
}

/// Returns the version to go on from.
fn deliver(line: &str, sink: &mut impl FnMut(Change)) -> Result<String> {
    let Line { r#type, object } = serde_json::from_str(line)?;
    if r#type == "ERROR" {
        return Err(kube::Error::Api(serde_json::from_str(object.get())?).into());
    }
    let metadata = Metadata::of(object.get())?;
    match r#type {
        "ADDED" | "MODIFIED" => sink(Change::Stored(&metadata, object.get())),
        "DELETED" => sink(Change::Deleted(&metadata)),
        _ => {}
    }
    Ok(metadata.resource_version.into())
}
