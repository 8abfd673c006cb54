//! Manifests that many tests need, and questions about stored objects.

use serde_json::{Value, json};

use crate::cluster::{collection_path, items, path, text};

pub const FLUX_FINALIZER: &str = "finalizers.fluxcd.io";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Kustomization,
    HelmRelease,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Kustomization, Self::HelmRelease];

    pub fn name(self) -> String {
        format!("{self:?}")
    }

    pub fn short(self) -> &'static str {
        if self == Self::Kustomization { "ks" } else { "hr" }
    }

    pub fn controller(self) -> &'static str {
        if self == Self::Kustomization { "kustomize-controller" } else { "helm-controller" }
    }

    /// One that applies the ConfigMap `NAME-applied` from the fixtures. With no entries it has no `dependsOn`.
    pub fn dependent(self, namespace: &str, name: &str, entries: Value) -> Value {
        let source = json!({"kind": "GitRepository", "name": "fixtures", "namespace": "flux-system"});
        let (api_version, mut spec) = match self {
            Self::Kustomization => (
                "kustomize.toolkit.fluxcd.io/v1",
                json!({"prune": true, "path": "./app", "sourceRef": source, "targetNamespace": namespace, "namePrefix": format!("{name}-")}),
            ),
            Self::HelmRelease => {
                ("helm.toolkit.fluxcd.io/v2", json!({"chart": {"spec": {"chart": "./chart", "sourceRef": source}}}))
            }
        };
        spec["interval"] = json!("1h");
        if !items(&entries).is_empty() {
            spec["dependsOn"] = entries;
        }
        json!({"apiVersion": api_version, "kind": self.name(), "metadata": {"name": name, "namespace": namespace}, "spec": spec})
    }

    pub fn path(self, namespace: &str, name: &str) -> String {
        path(&self.dependent(namespace, name, Value::Null))
    }

    pub fn collection(self, namespace: &str) -> String {
        collection_path(&self.dependent(namespace, "", Value::Null))
    }
}

pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if !namespace.is_empty() {
        object["metadata"]["namespace"] = json!(namespace);
    }
    object
}

/// `base`, with `more` merged in at every depth.
pub fn with(mut base: Value, more: Value) -> Value {
    let Value::Object(fields) = more else { return more };
    for (key, value) in fields {
        base[&key] = with(base[&key].take(), value);
    }
    if base.is_null() { json!({}) } else { base }
}

pub fn namespace(name: &str) -> Value {
    object("v1", "Namespace", "", name)
}

pub fn config_map(namespace: &str, name: &str) -> Value {
    object("v1", "ConfigMap", namespace, name)
}

pub fn service_account(namespace: &str, name: &str) -> Value {
    object("v1", "ServiceAccount", namespace, name)
}

/// The entry that waits for a ConfigMap beside the dependent.
pub fn needs(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "name": name})
}

/// A CRD that takes any content, and has a status subresource.
pub fn crd(group: &str, kind: &str, scope: &str, versions: &[&str]) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version = |name: &&str| json!({"name": name, "served": true, "storage": *name == versions[0], "schema": schema, "subresources": {"status": {}}});
    let versions: Vec<_> = versions.iter().map(version).collect();
    let spec = json!({"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": versions});
    with(
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", &format!("{plural}.{group}")),
        json!({"spec": spec}),
    )
}

/// A Role and its binding to a service account; at cluster scope if `namespace` is empty.
pub fn grant(namespace: &str, name: &str, account: (&str, &str), rules: Value) -> [Value; 2] {
    let (group, kind) = ("rbac.authorization.k8s.io", if namespace.is_empty() { "ClusterRole" } else { "Role" });
    let binding = json!({
        "roleRef": {"apiGroup": group, "kind": kind, "name": name},
        "subjects": [{"kind": "ServiceAccount", "namespace": account.0, "name": account.1}],
    });
    let of_kind = |kind: &str| object(&format!("{group}/v1"), kind, namespace, name);
    [with(of_kind(kind), json!({"rules": rules})), with(of_kind(&format!("{kind}Binding")), binding)]
}

/// A status with this one Ready condition.
pub fn ready_status(status: &str, reason: &str, generation: &Value) -> Value {
    let time = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true);
    let ready = json!({"type": "Ready", "status": status, "reason": reason, "message": reason, "lastTransitionTime": time, "observedGeneration": generation});
    json!({"observedGeneration": generation, "conditions": [ready]})
}

/// The status of a Deployment whose pods are all available.
pub fn rolled_out(replicas: &Value, generation: &Value) -> Value {
    let conditions = json!([{"type": "Available", "status": "True"}, {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]);
    let mut status = json!({"observedGeneration": generation, "conditions": conditions});
    for count in ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"] {
        status[count] = replicas.clone();
    }
    status
}

pub fn request_reconcile() -> Value {
    json!({"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": chrono::Utc::now().to_rfc3339()}}})
}

pub fn condition<'a>(object: &'a Value, type_: &str) -> &'a Value {
    items(&object["status"]["conditions"]).iter().find(|condition| condition["type"] == type_).unwrap_or(&Value::Null)
}

pub fn ready_message(object: &Value) -> &str {
    text(&condition(object, "Ready")["message"])
}

pub fn is_ready(object: &Value) -> bool {
    condition(object, "Ready")["status"] == "True"
        && object["status"]["observedGeneration"] == object["metadata"]["generation"]
}

pub fn is_suspended(object: &Value) -> bool {
    object["spec"]["suspend"] == true
}

pub fn is_held(object: &Value) -> bool {
    is_suspended(object) && object["metadata"]["annotations"]["flux-deps/held"].is_string()
}

pub fn name_of(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}
