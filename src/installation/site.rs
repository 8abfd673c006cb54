//! A cluster, and the namespace in it that Flux and flux-deps share.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::manifests::NAME;
use crate::api::catalog::Catalog;
use crate::api::flux_object::applier;
use crate::api::id::split_api_version;
use crate::api::json::text;
use crate::api::{FluxKind, FluxObject, ObjectId, Place, Resource};
use crate::cluster::{Api, checks, discovery};

pub struct Site {
    pub api: Api,
    pub namespace: String,
    catalog: Catalog,
}

/// The Flux object that applies this one.
pub fn applied_by(object: &Value) -> Option<ObjectId> {
    applier(|key| object["metadata"]["labels"][key].as_str())
}

pub fn is_managed_by(object: &Value, tool: &str) -> bool {
    object["metadata"]["labels"]["app.kubernetes.io/managed-by"] == tool
}

impl Site {
    /// Fails if flux-deps is seen to be installed in another namespace: a cluster has room for one webhook.
    pub async fn open(api: Api, namespace: &str) -> Result<Self> {
        let catalog = discovery::discover(&api).await?;
        if let Ok(Some(configuration)) = api.read(&checks::webhook_configuration()).await
            && let Some(home) = configuration["webhooks"][0]["clientConfig"]["service"]["namespace"].as_str()
            && home != namespace
        {
            bail!("flux-deps is installed in the namespace {home}, not {namespace}; pass --namespace {home}");
        }
        Ok(Self { api, namespace: namespace.into(), catalog })
    }

    /// The kinds whose CRDs are installed: Flux can run without either controller.
    pub fn flux_kinds(&self) -> Vec<FluxKind> {
        FluxKind::ALL.into_iter().filter(|kind| self.catalog.find(kind.group(), kind.name()).is_some()).collect()
    }

    pub fn place_of(&self, manifest: &Value) -> Result<Place> {
        let (group, kind) = (split_api_version(text(&manifest["apiVersion"])).0, text(&manifest["kind"]));
        let resource = self.catalog.find(group, kind);
        let resource =
            resource.with_context(|| format!("the cluster has no {kind}; Kubernetes 1.30 or later is needed"))?;
        let resource = Resource::known(text(&manifest["apiVersion"]), kind, &resource.plural);
        Ok(resource.at(text(&manifest["metadata"]["namespace"]), text(&manifest["metadata"]["name"])))
    }

    pub fn deployment(&self) -> Place {
        Resource::deployments().at(&self.namespace, NAME)
    }

    pub async fn crds(&self) -> Result<Vec<(FluxKind, Value)>> {
        let mut crds = Vec::new();
        for kind in self.flux_kinds() {
            crds.extend(self.api.read(&checks::crd_place(kind)).await?.map(|crd| (kind, crd)));
        }
        Ok(crds)
    }

    /// The objects in our namespace that are of the same kind as `like` and carry our label, such as those of shards.
    pub async fn labelled(&self, like: &Place) -> Result<Vec<(Place, Value)>> {
        let (all, mut found) = (like.resource.at(&self.namespace, ""), Vec::new());
        let selector = format!("app.kubernetes.io/name={NAME}");
        self.api.list(&all, Some(&selector), |json| found.push(serde_json::from_str::<Value>(json))).await?;
        let placed = |object: Value| (like.resource.at(&self.namespace, text(&object["metadata"]["name"])), object);
        found.into_iter().map(|object| Ok(placed(object?))).collect()
    }

    /// Every Kustomization and HelmRelease, each with what `keep` makes of its JSON.
    pub async fn dependents<T>(&self, keep: impl Fn(&FluxObject, &str) -> T) -> Result<Vec<(FluxObject, T)>> {
        let mut found = Vec::new();
        for kind in self.flux_kinds() {
            let mut read = |json: &str| {
                found.push(FluxObject::parse(kind, json).map(|object| {
                    let kept = keep(&object, json);
                    (object, kept)
                }));
            };
            self.api.list(&Resource::of(kind).everywhere(), None, &mut read).await?;
        }
        Ok(found.into_iter().collect::<serde_json::Result<_>>()?)
    }
}
