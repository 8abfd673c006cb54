//! Pods.

use crate::api::json::text;
use crate::readiness::object::Object;
use crate::readiness::verdict::{Finding, State};

pub fn judge(pod: Object) -> Finding {
    let phase = text(&pod.status()["phase"]);
    let ready = pod.condition("Ready");
    match phase {
        "Succeeded" => return Finding::ready("status.phase is Succeeded"),
        "Failed" => return Finding::failed("status.phase is Failed"),
        "Running" if ready.is_some_and(|ready| ready.is_true()) => return Finding::ready("Ready=True"),
        _ => {}
    }
    if let Some(finding) = stuck_container(pod) {
        return finding;
    }
    // kstatus waits 15 s before it calls this failed. A verdict here never depends on the time.
    if let Some(scheduled) = pod.condition("PodScheduled").filter(|c| !c.is_true() && c.reason() == "Unschedulable") {
        return scheduled.means(State::Failed);
    }
    match (phase, ready) {
        ("Running" | "", Some(ready)) if !ready.is_true() => ready.means(State::Waiting),
        ("Running", _) => Finding::waiting("it is running, but not Ready"),
        ("", _) => Finding::waiting("it has no phase yet"),
        _ => Finding::waiting(format!("status.phase is {phase}")),
    }
}

fn stuck_container(pod: Object) -> Option<Finding> {
    let lists = ["initContainerStatuses", "containerStatuses"].map(|list| pod.status()[list].as_array());
    let findings = lists.into_iter().flatten().flatten().filter_map(|container| {
        let reason = text(&container["state"]["waiting"]["reason"]);
        let state = match reason {
            "" | "ContainerCreating" | "PodInitializing" => return None,
            "CrashLoopBackOff" => State::Failed,
            _ => State::Waiting,
        };
        Some(Finding::new(state, format!("container {} is in {reason}", text(&container["name"]))))
    });
    findings.min_by_key(|finding| finding.state != State::Failed)
}
