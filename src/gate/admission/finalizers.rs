//! Makes Flux prune a held object that is deleted, although it does not prune a suspended one.

use serde_json::{Value, json};

use super::Write;
use super::object::{Object, set};
use super::state::State;
use crate::api::json::items;
use crate::api::kind::FLUX_FINALIZER;
use crate::api::marks::WITNESS_FINALIZER;

pub fn flux_lets_go(write: &Write) -> bool {
    write.old.has_finalizer(FLUX_FINALIZER) && !write.new.has_finalizer(FLUX_FINALIZER)
}

pub fn rewrite(write: &Write, (before, after): (State, State), object: &mut Value) {
    let deleting = write.old.is_deleting();
    let had_witness = write.old.has_finalizer(WITNESS_FINALIZER);
    // Flux writes the whole list from its cache. If that brings the witness back, it saw the hold, and did not prune.
    let stale = deleting && !had_witness && write.new.has_finalizer(WITNESS_FINALIZER) && after != State::Suspended;
    let source = if stale { write.old } else { write.new };

    let mut list = items(&source["metadata"]["finalizers"]).to_vec();
    if deleting && before == State::Held && after != State::Suspended && flux_lets_go(write) {
        list.push(json!(FLUX_FINALIZER));
    }
    // No finalizer may be added to an object that is being deleted.
    let witnessed = after == State::Held && list.contains(&json!(FLUX_FINALIZER)) && (had_witness || !deleting);
    if !witnessed {
        list.retain(|item| item != WITNESS_FINALIZER);
    } else if !list.contains(&json!(WITNESS_FINALIZER)) {
        list.push(json!(WITNESS_FINALIZER));
    }
    if list != items(&object["metadata"]["finalizers"]) {
        set(&mut object["metadata"], "finalizers", (!list.is_empty()).then(|| list.into()));
    }
}
