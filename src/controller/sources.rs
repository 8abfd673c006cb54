//! The watches that feed the engine: Flux's objects, its Deployments, and ReadinessRules.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use serde_json::{Value, json};
use smol_str::SmolStr;
use tokio::sync::watch as channel;

use super::Options;
use super::tasks::{Inbox, Input};
use crate::api::marks::timestamp;
use crate::api::rule::ReadinessRule;
use crate::api::text::one_line;
use crate::api::{FluxKind, FluxObject, Place, Resource};
use crate::cluster::api::only_at;
use crate::cluster::connections::Connections;
use crate::cluster::watch::{Change, Mode, watch};
use crate::cluster::{Api, ApiError};
use crate::gate::settings::FluxSettings;
use crate::readiness::Rules;
use crate::telemetry::metrics::Operation;

pub fn report_failure(place: &Place, error: &ApiError) {
    Operation::Watch.failed();
    tracing::error!(resource = %place.resource.qualified_plural(), %error, "watch failed");
}

pub async fn flux_objects(connections: Arc<Connections>, kind: FluxKind, labels: Option<String>, inbox: Inbox) {
    let place = Resource::of(kind).everywhere();
    watch(connections, place.clone(), Mode::Mirror(labels), |change| match change {
        Change::Listing => inbox.send(Input::Listing(kind)),
        Change::Stored(metadata, json) => match FluxObject::parse(kind, json) {
            Ok(object) => inbox.send(Input::Stored(Arc::new(object))),
            Err(error) => {
                tracing::error!(object = %kind.id(&metadata.namespace, &metadata.name), %error, "cannot read")
            }
        },
        Change::Deleted(metadata) => inbox.send(Input::Deleted(kind.id(&metadata.namespace, &metadata.name))),
        Change::Synced => inbox.send(Input::Listed(kind)),
        Change::Failed(error) => report_failure(&place, &error),
    })
    .await;
}

/// Publishes all of a small collection whenever it changes, or the error if it has never been read.
async fn collection<T: Send>(
    connections: Arc<Connections>,
    place: Place,
    parse: impl Fn(&str) -> Option<T> + Sync,
    publish: impl Fn(Result<&BTreeMap<SmolStr, T>, ApiError>) + Sync,
) {
    let (mut items, mut synced, mut published) = (BTreeMap::new(), false, false);
    watch(connections, place.clone(), Mode::Mirror(None), |change| {
        match change {
            Change::Listing => (items, synced) = (BTreeMap::new(), false),
            Change::Stored(metadata, json) => items.extend(parse(json).map(|item| (metadata.name.clone(), item))),
            Change::Deleted(metadata) => drop(items.remove(&metadata.name)),
            Change::Synced => (synced, published) = (true, true),
            Change::Failed(error) => {
                report_failure(&place, &error);
                if !published {
                    publish(Err(error));
                }
                return;
            }
        }
        if synced {
            publish(Ok(&items));
        }
    })
    .await;
}

pub async fn flux_settings(connections: Arc<Connections>, options: Arc<Options>, inbox: Inbox) {
    let place = Resource::deployments().at(&options.namespace, "");
    let parse = |json: &str| {
        let deployment = serde_json::from_str(json).ok()?;
        FluxKind::ALL.into_iter().find_map(|kind| Some((kind, FluxSettings::of_deployment(kind, &deployment)?)))
    };
    collection(connections, place, parse, |deployments| {
        if deployments.as_ref().is_err_and(|error| !error.is_forbidden()) {
            return;
        }
        for kind in FluxKind::ALL {
            let all = deployments.iter().flat_map(|deployments| deployments.values());
            let own = all.filter(|(of, _)| *of == kind).map(|(_, settings)| settings);
            inbox.send(Input::Settings(kind, FluxSettings::combine(own, &options.overrides)));
        }
    })
    .await;
}

pub async fn readiness_rules(connections: Arc<Connections>, api: Api, resource: Arc<Resource>, inbox: Inbox) {
    let (latest, mut changes) = channel::channel(Vec::<ReadinessRule>::new());
    let follow = collection(
        connections,
        resource.everywhere(),
        |json| serde_json::from_str(json).ok(),
        |rules| match rules {
            Ok(rules) => drop(latest.send_replace(rules.values().cloned().collect())),
            Err(error) => inbox.send(Input::Rules(Err(error))),
        },
    );
    let compile = async {
        let (mut specs, mut compiled, mut patience) = (None, Arc::default(), Duration::MAX);
        loop {
            let _ = tokio::time::timeout(patience, changes.changed()).await;
            let rules = changes.borrow_and_update().clone();
            let now =
                Some(rules.iter().map(|rule| (rule.metadata.name.clone(), rule.spec.clone())).collect::<Vec<_>>());
            if specs != now {
                (specs, compiled) = (now, Arc::new(Rules::new(rules.clone())));
                inbox.send(Input::Rules(Ok(compiled.clone())));
            }
            patience = Duration::MAX;
            for (name, patch) in rules.iter().filter_map(|rule| status_patch(rule, &compiled)) {
                if let Err(error) = api.merge_status(&resource.at("", name), patch).await {
                    tracing::error!(rule = %name, %error, "cannot write the status of a ReadinessRule");
                    patience = Duration::from_secs(5);
                }
            }
        }
    };
    tokio::join!(follow, compile);
}

fn status_patch<'a>(rule: &'a ReadinessRule, compiled: &Rules) -> Option<(&'a str, Value)> {
    let name = rule.metadata.name.as_deref()?;
    let (status, reason, message) = match compiled.problem(name) {
        Some(problem) => ("False", "InvalidRule", one_line(problem, 2000)),
        None => ("True", "Succeeded", "The rule is in effect".into()),
    };
    let generation = rule.metadata.generation;
    let stored = rule.status.as_ref().filter(|stored| stored.observed_generation == generation);
    if stored.is_some_and(|stored| stored.conditions.iter().any(|condition| condition.message == message)) {
        return None;
    }
    let mut patch = only_at(&rule.metadata.resource_version);
    patch["status"] = json!({"observedGeneration": generation, "conditions": [{
        "type": "Ready",
        "status": status,
        "reason": reason,
        "message": message,
        "observedGeneration": generation,
        "lastTransitionTime": timestamp(Utc::now()),
    }]});
    Some((name, patch))
}
