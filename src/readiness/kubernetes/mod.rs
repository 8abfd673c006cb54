//! Kubernetes's own kinds, judged as kstatus judges them. Where kstatus is too quick, `rules/kubernetes.yaml` goes first.

mod pod;
mod workloads;

use super::general::generic;
use super::object::Object;
use super::verdict::{Finding, State, Verdict};
use crate::api::json::text;

pub fn judge(object: Object) -> Option<Verdict> {
    let rule: fn(Object) -> Finding = match (object.group(), object.kind()) {
        ("apps" | "extensions", "Deployment") => workloads::deployment,
        ("apps" | "extensions", "DaemonSet") => workloads::daemon_set,
        ("apps" | "extensions", "ReplicaSet") => workloads::replica_set,
        ("apps", "StatefulSet") => workloads::stateful_set,
        ("", "Pod") => pod::judge,
        ("", "PersistentVolumeClaim") => claim,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => definition,
        ("", "Secret" | "ConfigMap") | ("batch", "CronJob") | ("policy", "PodDisruptionBudget") => {
            |_| Finding::ready("it has no readiness to wait for")
        }
        _ => return None,
    };
    Some(generic(object).unwrap_or_else(|| rule(object)).by("Kubernetes rule"))
}

/// Whether the API server itself serves the group. Other groups under `k8s.io` come from CRDs.
pub fn is_native(group: &str) -> bool {
    const UNDER_K8S_IO: &str = "admissionregistration apiextensions apiregistration authentication authorization \
        certificates coordination discovery events flowcontrol.apiserver internal.apiserver networking node \
        rbac.authorization resource scheduling storage storagemigration";
    matches!(group, "" | "apps" | "autoscaling" | "batch" | "extensions" | "policy")
        || group.strip_suffix(".k8s.io").is_some_and(|name| UNDER_K8S_IO.split(' ').any(|native| native == name))
}

fn claim(object: Object) -> Finding {
    match text(&object.status()["phase"]) {
        "Bound" => Finding::ready("status.phase is Bound"),
        "" => Finding::waiting("it is not Bound"),
        phase => Finding::waiting(format!("status.phase is {phase}, not Bound")),
    }
}

fn definition(object: Object) -> Finding {
    let decisive = object.conditions().into_iter().find_map(|condition| match (condition.name, condition.truth) {
        ("Established", Some(true)) => Some(condition.means(State::Ready)),
        ("Established", Some(false)) if condition.reason() == "Installing" => None,
        ("Established" | "NamesAccepted", Some(false)) => Some(condition.means(State::Failed)),
        _ => None,
    });
    decisive.unwrap_or_else(|| Finding::waiting("it is not Established"))
}
