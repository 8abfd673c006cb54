//! The kinds that can be gated, and what differs between them.

use serde_json::{Value, json};

use super::ObjectId;
use super::marks::ANCHOR;

/// The finalizer with which both of Flux's controllers prune.
pub const FLUX_FINALIZER: &str = "finalizers.fluxcd.io";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FluxKind {
    Kustomization,
    HelmRelease,
}

impl FluxKind {
    pub const ALL: [Self; 2] = [Self::Kustomization, Self::HelmRelease];

    pub fn of(group: &str, kind: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.group() == group && known.name() == kind)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Kustomization => "Kustomization",
            Self::HelmRelease => "HelmRelease",
        }
    }

    /// What the `flux` CLI calls it for short.
    pub const fn short_name(self) -> &'static str {
        match self {
            Self::Kustomization => "ks",
            Self::HelmRelease => "hr",
        }
    }

    pub const fn plural(self) -> &'static str {
        match self {
            Self::Kustomization => "kustomizations",
            Self::HelmRelease => "helmreleases",
        }
    }

    pub const fn group(self) -> &'static str {
        match self {
            Self::Kustomization => "kustomize.toolkit.fluxcd.io",
            Self::HelmRelease => "helm.toolkit.fluxcd.io",
        }
    }

    pub const fn version(self) -> &'static str {
        match self {
            Self::Kustomization => "v1",
            Self::HelmRelease => "v2",
        }
    }

    /// The name of the Deployment that reconciles it.
    pub const fn controller(self) -> &'static str {
        match self {
            Self::Kustomization => "kustomize-controller",
            Self::HelmRelease => "helm-controller",
        }
    }

    pub fn api_version(self) -> String {
        format!("{}/{}", self.group(), self.version())
    }

    pub fn crd_name(self) -> String {
        format!("{}.{}", self.plural(), self.group())
    }

    /// The least that the CRD accepts. Its source does not exist, so it applies nothing.
    pub fn inert_manifest(self, metadata: Value) -> Value {
        let source = json!({"kind": "OCIRepository", "name": ANCHOR});
        let spec = match self {
            Self::Kustomization => json!({"interval": "24h", "prune": false, "sourceRef": source}),
            Self::HelmRelease => json!({"interval": "24h", "chartRef": source}),
        };
        json!({"apiVersion": self.api_version(), "kind": self.name(), "metadata": metadata, "spec": spec})
    }

    pub fn id(self, namespace: &str, name: &str) -> ObjectId {
        ObjectId {
            group: smol_str::SmolStr::new_static(self.group()),
            kind: self.name().into(),
            namespace: namespace.into(),
            name: name.into(),
        }
    }
}

/// The group of one of Flux's own kinds, which an entry may name without an `apiVersion`.
pub fn flux_group(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "Kustomization" => FluxKind::Kustomization.group(),
        "HelmRelease" => FluxKind::HelmRelease.group(),
        "GitRepository" | "OCIRepository" | "Bucket" | "HelmRepository" | "HelmChart" | "ExternalArtifact" => {
            "source.toolkit.fluxcd.io"
        }
        "Alert" | "Provider" | "Receiver" => "notification.toolkit.fluxcd.io",
        "ImageRepository" | "ImagePolicy" | "ImageUpdateAutomation" => "image.toolkit.fluxcd.io",
        "ArtifactGenerator" => "source.extensions.fluxcd.io",
        _ => return None,
    })
}
