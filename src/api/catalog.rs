//! The kinds that a cluster serves, and which of them an entry means.

use std::collections::BTreeMap;
use std::sync::Arc;

use kube::core::Version;
use kube::core::discovery::v2::APIGroupDiscovery;
use smol_str::SmolStr;

use super::resource::{Place, Resource};
use super::{Entry, FluxKind, ObjectId};

#[derive(Debug, Default, PartialEq)]
pub struct Catalog {
    /// By kind in lower case. The versions of a group are in its order of preference.
    kinds: BTreeMap<SmolStr, Vec<Arc<Resource>>>,
    /// Groups whose aggregated API server does not answer.
    broken: Vec<SmolStr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unresolved {
    /// It may be served later.
    NotServed(String),
    /// There is no telling for now.
    Unavailable(String),
    /// Only a change to the entry helps.
    Invalid(String),
}

impl Catalog {
    pub fn new(groups: impl IntoIterator<Item = APIGroupDiscovery>) -> Self {
        let mut catalog = Self::default();
        for discovered in groups {
            let group = SmolStr::from(discovered.metadata.and_then(|meta| meta.name).unwrap_or_default());
            for served in discovered.versions {
                if served.freshness.as_deref() == Some("Stale") {
                    catalog.broken.push(group.clone());
                }
                for resource in served.resources {
                    let Some(kind) = resource.response_kind.and_then(|gvk| gvk.kind) else { continue };
                    catalog.kinds.entry(kind.to_lowercase().into()).or_default().push(Arc::new(Resource {
                        group: group.clone(),
                        version: served.version.as_deref().unwrap_or_default().into(),
                        kind: kind.into(),
                        plural: resource.resource.unwrap_or_default().into(),
                        namespaced: resource.scope.as_deref() == Some("Namespaced"),
                        has_status: resource
                            .subresources
                            .iter()
                            .any(|sub| sub.subresource.as_deref() == Some("status")),
                        watchable: ["list", "watch"].iter().all(|verb| resource.verbs.iter().any(|has| has == verb)),
                    }));
                }
            }
        }
        catalog
    }

    fn like(&self, kind: &str) -> &[Arc<Resource>] {
        self.kinds.get(kind.to_lowercase().as_str()).map_or(&[], Vec::as_slice)
    }

    /// The preferred version of a kind.
    pub fn find(&self, group: &str, kind: &str) -> Option<&Arc<Resource>> {
        self.like(kind).iter().find(|resource| resource.group == group && resource.kind == kind)
    }

    pub fn has_broken_groups(&self) -> bool {
        !self.broken.is_empty()
    }

    pub fn lacks_a_kind_of(&self, earlier: &Self) -> bool {
        earlier.kinds.values().flatten().any(|resource| self.find(&resource.group, &resource.kind).is_none())
    }

    pub fn resolve(&self, entry: &Entry, dependent: FluxKind, namespace: &str) -> Result<Place, Unresolved> {
        if let Some(problem) = entry.malformed() {
            return Err(Unresolved::Invalid(problem));
        }
        let (kind, group) = (entry.kind_or(dependent), entry.group(dependent));
        let alike = self.like(kind).iter().filter(|resource| group.is_none_or(|group| resource.group == group));
        let served: Vec<_> = alike.clone().filter(|resource| resource.kind == kind).collect();
        let Some(&preferred) = served.first() else {
            return Err(self.explain_absence(kind, group, alike.clone().next(), entry.kind.is_none()));
        };
        if served.iter().any(|resource| resource.group != preferred.group) {
            let mut choices: Vec<_> = served.clone();
            choices.dedup_by_key(|resource| &resource.group);
            let choices = choices.iter().map(|resource| resource.api_version()).collect::<Vec<_>>().join(", ");
            return Err(Unresolved::Invalid(format!(
                "several groups serve {kind}; set apiVersion to one of {choices}"
            )));
        }
        let resource = entry.version().map_or(Ok(preferred), |version| choose_version(&served, version))?;
        if !resource.watchable {
            return Err(Unresolved::Invalid(format!("{} cannot be watched", resource.qualified_plural())));
        }
        Ok(resource.at(if resource.namespaced { entry.namespace_or(namespace) } else { "" }, &entry.name))
    }

    fn explain_absence(
        &self,
        kind: &str,
        group: Option<&str>,
        alike: Option<&Arc<Resource>>,
        defaulted: bool,
    ) -> Unresolved {
        let elsewhere = self
            .like(kind)
            .first()
            .map(|resource| format!("; {} has one of that name", resource.api_version()))
            .unwrap_or_default();
        match (alike, group) {
            (Some(resource), _) => Unresolved::Invalid(format!("kind is case-sensitive: write {}", resource.kind)),
            (_, Some(group)) if self.broken.iter().any(|broken| broken == group) => {
                Unresolved::Unavailable(format!("the API group {group} does not answer"))
            }
            (_, Some(group)) if defaulted && FluxKind::of(group, kind).is_none() => {
                Unresolved::Invalid(format!("kind is missing, and the group of apiVersion has no {kind}"))
            }
            // The group of a CRD has a dot, so a group without one never gains a kind.
            (_, Some(group)) if !group.contains('.') => {
                Unresolved::Invalid(format!("its apiVersion has no kind {kind}{elsewhere}"))
            }
            _ => Unresolved::NotServed(format!("the kind is not installed{elsewhere}")),
        }
    }
}

/// A version that has been retired gives way to its successor; one that is yet to come is waited for.
fn choose_version<'a>(served: &[&'a Arc<Resource>], version: &str) -> Result<&'a Arc<Resource>, Unresolved> {
    let age = |version: &str| Version::parse(version).generation();
    let exact = served.iter().find(|resource| resource.version == version);
    exact.or_else(|| served.iter().find(|resource| age(&resource.version) > age(version))).copied().ok_or_else(|| {
        Unresolved::NotServed(format!("version {version} is not served, only {}", served[0].api_version()))
    })
}

/// The best name for what an entry means while its kind is not known.
pub fn presumed_id(entry: &Entry, dependent: FluxKind, namespace: &str) -> ObjectId {
    let bounded = |text: &str| super::text::one_line(text, 253);
    let (group, kind) = (entry.group(dependent).unwrap_or_default(), entry.kind_or(dependent));
    ObjectId::new(&bounded(group), &bounded(kind), &bounded(entry.namespace_or(namespace)), &bounded(&entry.name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn resolve(entry: &str) -> Result<String, Unresolved> {
        let group = |name: &str, version: &str, freshness: &str, kinds: &[(&str, &str)]| {
            let resources = kinds.iter().map(|(kind, scope)| {
                json!({"resource": "things", "responseKind": {"kind": kind}, "scope": scope, "verbs": ["list", "watch"]})
            });
            let version =
                json!({"version": version, "freshness": freshness, "resources": resources.collect::<Vec<_>>()});
            serde_json::from_value(json!({"metadata": {"name": name}, "versions": [version]})).unwrap()
        };
        let catalog = Catalog::new([
            group("", "v1", "Current", &[("Secret", "Namespaced"), ("Node", "Cluster")]),
            group("a.io", "v1", "Current", &[("Cluster", "Namespaced")]),
            group("b.io", "v1", "Current", &[("Cluster", "Namespaced"), ("Bucket", "Cluster")]),
            group("source.toolkit.fluxcd.io", "v1", "Current", &[("Bucket", "Namespaced")]),
            group("down.io", "v1", "Stale", &[]),
        ]);
        let place =
            catalog.resolve(&Entry::parse_list(&format!("- {entry}")).unwrap()[0], FluxKind::Kustomization, "ns")?;
        Ok(format!("{} {}", place.resource.api_version(), place.id()))
    }

    #[test]
    fn defaults_are_filled_in() {
        assert_eq!(resolve("{kind: Secret, name: x}").unwrap(), "v1 Secret/ns/x");
        assert_eq!(resolve("{kind: Node, name: x, namespace: other}").unwrap(), "v1 Node/x");
        assert_eq!(resolve("{kind: Bucket, name: x}").unwrap(), "source.toolkit.fluxcd.io/v1 Bucket/ns/x");
    }

    #[test]
    fn a_retired_version_gives_way_and_a_future_one_is_waited_for() {
        assert_eq!(resolve("{apiVersion: a.io/v1beta1, kind: Cluster, name: x}").unwrap(), "a.io/v1 Cluster/ns/x");
        assert!(matches!(resolve("{apiVersion: a.io/v2, kind: Cluster, name: x}"), Err(Unresolved::NotServed(_))));
    }

    #[test]
    fn what_can_never_resolve_is_invalid() {
        for (entry, cause) in [
            ("{kind: Cluster, name: x}", "one of a.io/v1, b.io/v1"),
            ("{kind: secret, name: x}", "write Secret"),
            ("{apiVersion: apps/v1, kind: Secret, name: x}", "v1 has one of that name"),
            ("{apiVersion: a.io/v1, name: x}", "kind is missing"),
        ] {
            assert!(matches!(resolve(entry), Err(Unresolved::Invalid(why)) if why.contains(cause)), "{entry}");
        }
    }

    #[test]
    fn a_broken_group_is_doubt_and_not_absence() {
        assert!(matches!(resolve("{apiVersion: down.io/v1, kind: Thing, name: x}"), Err(Unresolved::Unavailable(_))));
        assert!(matches!(resolve("{apiVersion: new.io/v1, kind: Thing, name: x}"), Err(Unresolved::NotServed(_))));
    }
}
