//! A blocking client that speaks plain JSON, so that a test can send exactly the request that it means.

use std::path::Path;
use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Context, Result};
use axum::http::Request;
use futures::{AsyncBufReadExt, StreamExt};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};

use crate::support::{RUNTIME, eventually, sleep_millis};

#[derive(Clone)]
pub struct Cluster {
    pub client: kube::Client,
}

/// One event of a watch.
pub struct Seen {
    pub at: Instant,
    pub deleted: bool,
    pub object: Value,
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The path of all objects like this one, in its namespace if it has one.
pub fn collection_path(object: &Value) -> String {
    let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]).to_lowercase());
    let root = if api_version == "v1" { "api" } else { "apis" };
    let plural = kind.strip_suffix('y').map_or_else(|| format!("{kind}s"), |stem| format!("{stem}ies"));
    let namespace = object["metadata"]["namespace"].as_str().map(|name| format!("/namespaces/{name}"));
    format!("/{root}/{api_version}{}/{plural}", namespace.unwrap_or_default())
}

pub fn path(object: &Value) -> String {
    format!("{}/{}", collection_path(object), text(&object["metadata"]["name"]))
}

/// The HTTP status with which a request failed.
pub fn code(error: &anyhow::Error) -> Option<u16> {
    match error.downcast_ref()? {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}

impl Cluster {
    pub fn connect(kubeconfig: &Path) -> Self {
        RUNTIME.block_on(async {
            let file = Kubeconfig::read_from(kubeconfig).unwrap();
            let mut config = kube::Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await.unwrap();
            (config.default_retry, config.proxy_url) = (false, None);
            Self { client: config.try_into().unwrap() }
        })
    }

    /// The status of a Job that has completed. Kubernetes 1.30 refuses the condition that later versions demand.
    pub fn completed_job(&self) -> Value {
        let types = if self.get("/version").unwrap()["minor"] == "30" {
            &["Complete"][..]
        } else {
            &["SuccessCriteriaMet", "Complete"]
        };
        let conditions: Value = types.iter().map(|type_| json!({"type": type_, "status": "True"})).collect();
        let time = "2027-01-01T00:00:00Z";
        json!({"startTime": time, "completionTime": time, "succeeded": 1, "conditions": conditions})
    }

    pub fn send(&self, method: &str, path: &str, content_type: &str, body: &Value) -> Result<Value> {
        let body = if body.is_null() { Vec::new() } else { body.to_string().into() };
        let request = Request::builder().method(method).uri(path).header("content-type", content_type);
        let request = request.header("user-agent", "e2e").body(body)?;
        let answer = RUNTIME.block_on(self.client.request_text(request)).with_context(|| format!("{method} {path}"))?;
        Ok(serde_json::from_str(&answer).unwrap_or(Value::String(answer)))
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.send("GET", path, "application/json", &Value::Null)
    }

    /// Panics on any error but 404.
    #[track_caller]
    pub fn find(&self, path: &str) -> Option<Value> {
        self.get(path).map_err(|error| assert_eq!(code(&error), Some(404), "{error:#}")).ok()
    }

    pub fn create(&self, object: &Value) -> Result<Value> {
        self.send("POST", &collection_path(object), "application/json", object)
    }

    /// A forced server-side apply, with more of the query if any, such as `&dryRun=All`.
    pub fn apply_as(&self, manager: &str, query: &str, object: &Value) -> Result<Value> {
        let path = format!("{}?force=true&fieldManager={manager}{query}", path(object));
        self.send("PATCH", &path, "application/apply-patch+yaml", object)
    }

    #[track_caller]
    pub fn apply(&self, object: &Value) -> Value {
        self.apply_as("e2e", "", object).unwrap()
    }

    pub fn merge(&self, path: &str, patch: &Value) -> Result<Value> {
        self.send("PATCH", path, "application/merge-patch+json", patch)
    }

    #[track_caller]
    pub fn set_status(&self, path: &str, status: Value) -> Value {
        self.merge(&format!("{path}/status"), &json!({"status": status})).unwrap()
    }

    pub fn delete(&self, path: &str) -> Result<Value> {
        self.send("DELETE", path, "application/json", &Value::Null)
    }

    /// Returns once the kind can be listed.
    pub fn install_crd(&self, crd: &Value) {
        self.apply(crd);
        let spec = &crd["spec"];
        let version = text(&spec["versions"][0]["name"]);
        eventually(|| {
            self.get(&format!("/apis/{}/{version}/{}", text(&spec["group"]), text(&spec["names"]["plural"])))
        });
    }

    /// Every change to a collection from now on. If the API server restarts, changes may be missed.
    pub fn watch(&self, collection: &str) -> mpsc::Receiver<Seen> {
        let (sender, receiver) = mpsc::channel();
        let (cluster, collection) = (self.clone(), collection.to_owned());
        let now = move |cluster: &Self, collection: &str| eventually(|| cluster.get(&format!("{collection}?limit=1")));
        let mut version = text(&now(self, &collection)["metadata"]["resourceVersion"]).to_owned();
        std::thread::spawn(move || {
            loop {
                match RUNTIME.block_on(cluster.follow(&collection, &mut version, &sender)) {
                    Err(error) if error.is::<mpsc::SendError<Seen>>() => return,
                    Err(error) if error.is::<Expired>() => {
                        let Ok(list) = cluster.get(&format!("{collection}?limit=1")) else { continue };
                        version = text(&list["metadata"]["resourceVersion"]).into();
                    }
                    _ => sleep_millis(100),
                }
            }
        });
        receiver
    }

    async fn follow(&self, collection: &str, version: &mut String, sender: &mpsc::Sender<Seen>) -> Result<()> {
        let request = Request::get(format!("{collection}?watch=true&resourceVersion={version}")).body(Vec::new())?;
        let mut lines = std::pin::pin!(self.client.request_stream(request).await?.lines());
        while let Some(line) = lines.next().await {
            let at = Instant::now();
            let mut event: Value = serde_json::from_str(&line?)?;
            anyhow::ensure!(event["type"] != "ERROR", Expired);
            *version = text(&event["object"]["metadata"]["resourceVersion"]).into();
            sender.send(Seen { at, deleted: event["type"] == "DELETED", object: event["object"].take() })?;
        }
        Ok(())
    }
}

#[derive(Debug)]
struct Expired;

impl std::fmt::Display for Expired {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the watch has expired")
    }
}
