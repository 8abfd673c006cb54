//! Whether the controller's service account may do all that the shipped roles allow.

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::api::json::{items, text};
use crate::cluster::rights::{account_may, user_name};
use crate::installation::manifests::{self, IMAGE, NAME};
use crate::installation::site::Site;

/// The attributes of each request that a role allows.
fn requests(role: &Value) -> Vec<Value> {
    let mut requests = Vec::new();
    for rule in items(&role["rules"]) {
        for (group, resource) in
            items(&rule["apiGroups"]).iter().flat_map(|g| items(&rule["resources"]).iter().map(move |r| (g, r)))
        {
            let (resource, subresource) = text(resource).split_once('/').unwrap_or((text(resource), ""));
            requests.extend(items(&rule["verbs"]).iter().map(|verb| {
                json!({
                    "verb": verb, "group": group, "resource": resource, "subresource": subresource,
                    "name": rule["resourceNames"][0], "namespace": role["metadata"]["namespace"],
                })
            }));
        }
    }
    requests
}

fn describe(request: &Value) -> String {
    let part = |before: &str, key: &str| match text(&request[key]) {
        "" => String::new(),
        word => format!("{before}{word}"),
    };
    [part("", "verb"), part(" ", "resource"), part(".", "group"), part("/", "subresource")].concat()
}

pub async fn check(site: &Site) -> Result<String> {
    let namespace = &site.namespace;
    let user = user_name(namespace, NAME);
    let needed: Vec<_> = manifests::objects(namespace, IMAGE).iter().flat_map(requests).collect();
    let answers = try_join_all(needed.iter().map(|request| account_may(&site.api, namespace, NAME, request))).await?;
    let denied = needed.iter().zip(answers).filter(|(_, allowed)| !allowed);
    let denied: Vec<_> = denied.map(|(request, _)| describe(request)).collect();
    ensure!(denied.is_empty(), "{user} may not {}; apply the manifests of flux-deps again", denied.join(", "));
    Ok(format!("{user} has the rights that it needs"))
}
