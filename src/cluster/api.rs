//! Requests to the API server, as plain JSON. No error of this module quotes an object.

use std::time::{Duration, Instant};

use http::Request;
use kube::api::{DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::api::Place;
use crate::api::marks::FIELD_MANAGER;

const TIMEOUT: Duration = Duration::from_secs(30);
const PAGE: u32 = 500;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    /// The HTTP status, or 0 if there was no usable answer.
    pub code: u16,
    pub message: String,
}

impl ApiError {
    pub fn other(cause: impl ToString) -> Self {
        Self { code: 0, message: cause.to_string() }
    }

    pub fn is_forbidden(&self) -> bool {
        self.code == 403
    }

    pub fn is_not_found(&self) -> bool {
        self.code == 404
    }

    pub fn is_conflict(&self) -> bool {
        self.code == 409
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self { code: status.code, message: status.message },
            other => Self::other(format!("the API server did not answer: {}", anyhow::Error::new(other).root_cause())),
        }
    }
}

impl From<serde_json::Error> for ApiError {
    fn from(error: serde_json::Error) -> Self {
        Self::other(format!("the API server's answer has an unexpected form at column {}", error.column()))
    }
}

impl From<kube::core::request::Error> for ApiError {
    fn from(error: kube::core::request::Error) -> Self {
        Self::other(error)
    }
}

pub type Result<T> = std::result::Result<T, ApiError>;

#[derive(Clone)]
pub struct Api {
    pub client: kube::Client,
    /// Until when this process may write.
    term: Option<watch::Receiver<Instant>>,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: Metadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Metadata {
    pub namespace: smol_str::SmolStr,
    pub name: smol_str::SmolStr,
    pub resource_version: smol_str::SmolStr,
    r#continue: String,
    remaining_item_count: Option<usize>,
}

impl Metadata {
    /// Of an object or a list.
    pub fn of(json: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            metadata: Metadata,
        }
        serde_json::from_str(json).map(|Head { metadata }| metadata)
    }

    /// How many objects follow this page of a list, if that is known.
    pub fn remaining(&self) -> Option<usize> {
        self.remaining_item_count.or(self.r#continue.is_empty().then_some(0))
    }
}

/// The API server takes a name in a list or watch as a field selector.
pub fn name_selector(place: &Place) -> Option<String> {
    let escaped = place.name.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\=");
    (!place.name.is_empty()).then(|| format!("metadata.name={escaped}"))
}

pub fn requests(place: &Place) -> kube::core::Request {
    kube::core::Request::new(place.collection_path())
}

impl Api {
    pub fn new(client: kube::Client) -> Self {
        Self { client, term: None }
    }

    /// An `Api` that refuses to write once the term has ended, even if the process was paused meanwhile.
    pub fn for_term(&self, term: watch::Receiver<Instant>) -> Self {
        Self { client: self.client.clone(), term: Some(term) }
    }

    pub async fn text(&self, request: Request<Vec<u8>>) -> Result<String> {
        let ended = self.term.as_ref().is_some_and(|term| *term.borrow() <= Instant::now());
        if ended && request.method() != http::Method::GET {
            return Err(ApiError::other("this replica is no longer the leader"));
        }
        let answer = tokio::time::timeout(TIMEOUT, Box::pin(self.client.request_text(request))).await;
        Ok(answer.map_err(|_| ApiError::other("the API server did not answer in time"))??)
    }

    pub async fn json<T: DeserializeOwned>(&self, request: Request<Vec<u8>>) -> Result<T> {
        Ok(serde_json::from_str(&self.text(request).await?)?)
    }

    /// Passes each object to `each`, a page at a time, and returns the version to watch from.
    pub async fn list(&self, place: &Place, labels: Option<&str>, mut each: impl FnMut(&str)) -> Result<String> {
        let mut params = ListParams {
            field_selector: name_selector(place),
            label_selector: labels.map(String::from),
            limit: place.name.is_empty().then_some(PAGE),
            ..ListParams::default()
        };
        loop {
            let text = self.text(requests(place).list(&params)?).await?;
            let page: Page = serde_json::from_str(&text)?;
            page.items.iter().flatten().for_each(|item| each(item.get()));
            if page.metadata.r#continue.is_empty() {
                return Ok(page.metadata.resource_version.into());
            }
            params.continue_token = Some(page.metadata.r#continue);
        }
    }

    /// The metadata of a list that stops at its first object, and has none of its content.
    pub async fn glance(&self, place: &Place) -> Result<Metadata> {
        let params = ListParams { field_selector: name_selector(place), limit: Some(1), ..ListParams::default() };
        Ok(Metadata::of(&self.text(requests(place).list_metadata(&params)?).await?)?)
    }

    /// The latest state of one object, as a list of one: that needs no `get` permission, and tells a missing object
    /// from a missing kind, which is a 404.
    pub async fn read(&self, place: &Place) -> Result<Option<Value>> {
        let mut found = None;
        self.list(place, None, |json| found = Some(place.resource.parse(json))).await?;
        Ok(found.transpose()?)
    }

    pub async fn get(&self, place: &Place) -> Result<Option<Value>> {
        absent_if_not_found(self.json(requests(place).get(&place.name, &GetParams::default())?).await)
    }

    pub async fn create(&self, collection: &Place, object: &Value) -> Result<Value> {
        self.json(requests(collection).create(&post_params(), object.to_string().into())?).await
    }

    pub async fn replace(&self, place: &Place, object: &Value) -> Result<Value> {
        self.json(requests(place).replace(&place.name, &post_params(), object.to_string().into())?).await
    }

    pub async fn patch(&self, place: &Place, manager: &str, patch: &Patch<Value>) -> Result<Value> {
        let params = PatchParams { force: matches!(patch, Patch::Apply(_)), ..PatchParams::apply(manager) };
        self.json(requests(place).patch(&place.name, &params, patch)?).await
    }

    pub async fn merge(&self, place: &Place, manager: &str, patch: Value) -> Result<Value> {
        self.patch(place, manager, &Patch::Merge(patch)).await
    }

    pub async fn apply(&self, place: &Place, object: Value) -> Result<Value> {
        self.patch(place, FIELD_MANAGER, &Patch::Apply(object)).await
    }

    pub async fn merge_status(&self, place: &Place, patch: Value) -> Result<Value> {
        let params = PatchParams::apply(FIELD_MANAGER);
        self.json(requests(place).patch_subresource("status", &place.name, &params, &Patch::Merge(patch))?).await
    }

    /// Whether it was there.
    pub async fn delete(&self, place: &Place) -> Result<bool> {
        let deleted = self.text(requests(place).delete(&place.name, &DeleteParams::default())?).await;
        Ok(absent_if_not_found(deleted)?.is_some())
    }
}

fn post_params() -> PostParams {
    PostParams { dry_run: false, field_manager: Some(FIELD_MANAGER.into()) }
}

pub fn absent_if_not_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}

/// The start of a merge patch that fails with 409 unless the object is still at this version.
pub fn only_at(resource_version: impl serde::Serialize) -> Value {
    json!({"metadata": {"resourceVersion": resource_version}})
}
