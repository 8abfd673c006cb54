//! What counts of replicas say.

use crate::api::json::text;
use crate::readiness::object::{Object, integer};
use crate::readiness::verdict::{Finding, State};

/// What is counted, as it is spelled alone and after a prefix.
const UNITS: [(&str, &str); 4] =
    [("replicas", "Replicas"), ("instances", "Instances"), ("members", "Members"), ("nodes", "Nodes")];

pub fn signs(object: Object) -> Vec<Finding> {
    let status = object.status();
    let mut signs = Vec::new();
    for (unit, suffix) in UNITS {
        let count = |prefix: &str| integer(&status[format!("{prefix}{suffix}")]);
        let wanted =
            count("desired").or(count("expected")).or(integer(&object.spec()[unit])).or(integer(&status[unit]));
        let Some(wanted) = wanted else { continue };
        for adjective in ["ready", "available", "updated"] {
            signs.extend(count(adjective).map(|count| compare(count, wanted, &format!("{unit} are {adjective}"))));
        }
    }
    let like_a_daemon_set = integer(&status["numberReady"]).zip(integer(&status["desiredNumberScheduled"]));
    let ratio = text(&status["ready"]).split_once('/').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
    signs.extend(like_a_daemon_set.or(ratio).map(|(ready, wanted)| compare(ready, wanted, "are ready")));
    signs
}

fn compare(count: i64, wanted: i64, what: &str) -> Finding {
    Finding::new(if count < wanted { State::Waiting } else { State::Ready }, format!("{count} of {wanted} {what}"))
}
