//! A kind as the API server serves it, and the URLs of its objects.

use std::sync::Arc;

use serde_json::{Map, Value};
use smol_str::SmolStr;

use super::{FluxKind, ObjectId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    pub group: SmolStr,
    pub version: SmolStr,
    pub kind: SmolStr,
    pub plural: SmolStr,
    pub namespaced: bool,
    pub has_status: bool,
    pub watchable: bool,
}

impl Resource {
    /// A kind that flux-deps itself uses, and so need not discover.
    pub fn known(api_version: &str, kind: &str, plural: &str) -> Arc<Self> {
        let (group, version) = super::id::split_api_version(api_version);
        let (group, version, kind, plural) = (group.into(), version.into(), kind.into(), plural.into());
        Arc::new(Self { group, version, kind, plural, namespaced: true, has_status: true, watchable: true })
    }

    pub fn of(kind: FluxKind) -> Arc<Self> {
        Self::known(&kind.api_version(), kind.name(), kind.plural())
    }

    pub fn crds() -> Arc<Self> {
        Self::known("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions")
    }

    pub fn deployments() -> Arc<Self> {
        Self::known("apps/v1", "Deployment", "deployments")
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.to_string() } else { format!("{}/{}", self.group, self.version) }
    }

    /// As `kubectl auth can-i` takes it.
    pub fn qualified_plural(&self) -> String {
        if self.group.is_empty() { self.plural.to_string() } else { format!("{}.{}", self.plural, self.group) }
    }

    pub fn is_secret(&self) -> bool {
        self.group.is_empty() && self.kind == "Secret"
    }

    /// Reads one of its objects. The items of a built-in kind's list do not say what they are, so that is added.
    pub fn parse(&self, json: &str) -> serde_json::Result<Value> {
        let mut object: Map<String, Value> = serde_json::from_str(json)?;
        object.insert("apiVersion".into(), self.api_version().into());
        object.insert("kind".into(), self.kind.as_str().into());
        Ok(object.into())
    }

    pub fn at(self: &Arc<Self>, namespace: &str, name: &str) -> Place {
        Place { resource: self.clone(), namespace: namespace.into(), name: name.into() }
    }

    pub fn everywhere(self: &Arc<Self>) -> Place {
        self.at("", "")
    }
}

/// One object; or, with an empty name, all in a namespace; or, with both empty, all of a kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub resource: Arc<Resource>,
    pub namespace: SmolStr,
    pub name: SmolStr,
}

impl Place {
    pub fn id(&self) -> ObjectId {
        let Resource { group, kind, .. } = &*self.resource;
        ObjectId {
            group: group.clone(),
            kind: kind.clone(),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
        }
    }

    pub fn collection_path(&self) -> String {
        let root = if self.resource.group.is_empty() { "api" } else { "apis" };
        let namespace =
            if self.namespace.is_empty() { String::new() } else { format!("/namespaces/{}", self.namespace) };
        format!("/{root}/{}{namespace}/{}", self.resource.api_version(), self.resource.plural)
    }
}
