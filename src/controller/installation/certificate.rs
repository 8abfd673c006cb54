//! Keeps the shared certificate valid, and `caBundle` in step with it.

use std::time::Duration;

use chrono::Utc;
use kube::api::Patch;
use serde_json::json;

use crate::api::json::items;
use crate::api::marks::FIELD_MANAGER;
use crate::cluster::api::only_at;
use crate::cluster::{Api, checks};
use crate::controller::Options;
use crate::webhook::certificate::{Certificate, secret};
use crate::webhook::tls::Served;

/// Returns how long it is until the renewal.
pub async fn mend(api: &Api, options: &Options, served: &Served) -> anyhow::Result<Duration> {
    let (namespace, place, now) = (&options.namespace, secret(&options.namespace), Utc::now());
    let stored = api.read(&place).await?.and_then(|secret| Certificate::from_secret(namespace, &secret).ok());
    // A Secret that was lost gets the certificate back that replicas are serving, so no request fails.
    let certificate = match stored.clone().or_else(|| served.current()) {
        Some(known) if now < known.renew_at => known,
        old => Certificate::issue(namespace, options.certificate_lifetime, old.as_ref(), now)?,
    };
    if stored.is_none_or(|stored| stored.pem != certificate.pem) {
        api.apply(&place, certificate.to_secret(&place)).await?;
    }
    if let Some(configuration) = api.read(&checks::webhook_configuration()).await?
        && !certificate.is_trusted_by(&configuration)
    {
        let mut patch = only_at(&configuration["metadata"]["resourceVersion"]);
        let hooks = items(&configuration["webhooks"]).iter();
        patch["webhooks"] = hooks
            .map(|hook| json!({"name": hook["name"], "clientConfig": {"caBundle": certificate.bundle()}}))
            .collect();
        api.patch(&checks::webhook_configuration(), FIELD_MANAGER, &Patch::Strategic(patch)).await?;
    }
    Ok((certificate.renew_at - Utc::now()).to_std().unwrap_or_default())
}
