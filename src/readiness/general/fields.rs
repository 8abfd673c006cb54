//! What a `phase`, `state`, `health`, `ready` or error field says.

use serde_json::Value;

use super::words::{Tone, Words};
use crate::api::json::text;
use crate::readiness::object::Object;
use crate::readiness::verdict::{Finding, State};

const SUMMARIES: [&str; 4] = ["phase", "state", "status", "health"];
const FLAGS: [&str; 4] = ["ready", "available", "healthy", "readyToUse"];
const ERRORS: [&str; 5] = ["error", "errorMessage", "errorMsg", "failureMessage", "failureReason"];
/// Words that mark a field as being about another time.
const NOT_NOW: [&str; 6] = ["last", "previous", "prev", "desired", "target", "next"];

/// A field such as `backupStatus` may be about a side matter, so it counts only if no main field speaks.
pub fn signs(object: Object) -> Vec<Finding> {
    let reader = Reader { is_task: Words::of(object.kind()).names_a_task() };
    let status = object.status();
    let main: Vec<_> = (reader.phase("status", status).into_iter())
        .chain(reader.summaries("status", status))
        .chain(reader.summaries("status.health", &status["health"]))
        .chain(FLAGS.iter().filter_map(|name| flag(name, &status[name])))
        .collect();
    let errors = ERRORS.iter().filter_map(|name| error(name, &status[name]));
    if main.is_empty() {
        errors.chain(reader.side_fields(status)).collect()
    } else if main.iter().all(|sign| sign.state == State::Ready) {
        main
    } else {
        errors.chain(main).collect()
    }
}

struct Reader {
    is_task: bool,
}

impl Reader {
    fn summaries(&self, path: &str, parent: &Value) -> Vec<Finding> {
        SUMMARIES.iter().filter_map(|name| self.phase(&format!("{path}.{name}"), &parent[name])).collect()
    }

    fn side_fields(&self, status: &Value) -> Vec<Finding> {
        let mut signs = Vec::new();
        for (name, value) in status.as_object().into_iter().flatten() {
            let (words, path) = (Words::of(name), format!("status.{name}"));
            if name == "statuses" {
                let reports = value.as_object().into_iter().flatten();
                signs.extend(reports.flat_map(|(by, report)| self.summaries(&format!("{path}.{by}"), report)));
            } else if (words.ends_with(&SUMMARIES) || words.ends_with(&["result"])) && !words.has(&NOT_NOW) {
                signs.extend(self.phase(&path, value));
                signs.extend(self.summaries(&path, value));
            }
        }
        signs
    }

    fn phase(&self, path: &str, value: &Value) -> Option<Finding> {
        let phase = value.as_str()?;
        let state = match Words::of(phase).phase_tone()? {
            Tone::Active if self.is_task => State::Waiting,
            Tone::Active | Tone::Good => State::Ready,
            Tone::Pending => State::Waiting,
            Tone::Bad => State::Failed,
        };
        Some(Finding::new(state, format!("{path} is {phase}")))
    }
}

fn flag(name: &str, value: &Value) -> Option<Finding> {
    let is_set = value.as_bool().or_else(|| text(value).to_lowercase().parse().ok())?;
    Some(Finding::new(if is_set { State::Ready } else { State::Waiting }, format!("status.{name} is {is_set}")))
}

fn error(name: &str, value: &Value) -> Option<Finding> {
    let message = value.as_str().or(value["message"].as_str()).filter(|message| !message.is_empty())?;
    Some(Finding::failed(format!("status.{name} is {message}")))
}
