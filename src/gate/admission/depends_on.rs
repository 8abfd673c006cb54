//! Moves extended entries out of Flux's sight, and leaves the anchor entry in their place.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Write;
use super::object::Object;
use crate::api::Entry;
use crate::api::json::items;
use crate::api::marks::{ANCHOR, DEPENDS_ON, PREFIX, UNUSABLE};

/// Kubernetes allows 256 KiB of annotations and answers 422 beyond that, on which a parent with `force: true` would
/// delete the object. The rest is room for the other marks.
const ANNOTATIONS_BYTES: usize = 248 * 1024;

pub fn rewrite(write: &Write, anchor_namespace: &str, object: &mut Value) {
    let anchor = json!({"name": ANCHOR, "namespace": anchor_namespace, "readyExpr": "true"});
    let (mut list, mut extended, mut anchored, mut placed) = (Vec::new(), Vec::new(), false, false);
    for item in items(&write.new["spec"]["dependsOn"]) {
        let entry = Entry::from_spec(item);
        if entry.is_anchor(write.kind) {
            anchored = true;
        } else if entry.is_extended(write.kind) {
            extended.push(item.clone());
        } else {
            list.push(item.clone());
            continue;
        }
        if !std::mem::replace(&mut placed, true) {
            list.push(anchor.clone());
        }
    }
    if !placed {
        return object.set_annotation(DEPENDS_ON, None);
    }
    object["spec"]["dependsOn"] = list.into();
    let entries = if anchored { added_to_stored(write, extended) } else { Ok(extended) };
    let text = entries.map_or_else(|kept| kept, |entries| serialise(&entries, write.new));
    object.set_annotation(DEPENDS_ON, Some(&text));
}

/// A list with the anchor entry adds to what is stored, or to what a backup brings along. Where that cannot be read,
/// the error is the text to keep, so that the object stalls.
fn added_to_stored(write: &Write, added: Vec<Value>) -> Result<Vec<Value>, String> {
    let parse = |text: &str| serde_json::from_str::<Vec<Value>>(text).map_err(|_| text.to_owned());
    let brought = write.new.annotation(DEPENDS_ON);
    let Some(stored) = write.old.annotation(DEPENDS_ON).or(brought) else {
        return Err(format!(
            "{UNUSABLE}dependsOn has the entry {ANCHOR}, but the annotation {DEPENDS_ON} that goes with it is \
             missing; apply the original manifest again"
        ));
    };
    let mut entries = parse(stored)?;
    let mut seen: HashSet<String> = entries.iter().map(Value::to_string).collect();
    let brought = brought.filter(|text| *text != stored).and_then(|text| parse(text).ok()).unwrap_or_default();
    entries.extend(brought.into_iter().chain(added).filter(|entry| seen.insert(entry.to_string())));
    Ok(entries)
}

fn serialise(entries: &[Value], object: &Value) -> String {
    let text = serde_json::to_string(entries).expect("JSON can be written as JSON");
    let others = object["metadata"]["annotations"].as_object().into_iter().flatten();
    let others = others.filter(|(key, _)| !key.starts_with(PREFIX) || *key == crate::api::entry::WAIT_FOR);
    let used: usize = others.map(|(key, value)| key.len() + value.as_str().map_or(0, str::len)).sum();
    if used + text.len() <= ANNOTATIONS_BYTES {
        return text;
    }
    format!(
        "{UNUSABLE}its {} extended entries take {} bytes, and the limit for them and its annotations is {ANNOTATIONS_BYTES}",
        entries.len(),
        text.len()
    )
}
