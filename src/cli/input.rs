//! Reads objects and rules from a file or standard input.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::rule::{self, ReadinessRule};

pub fn objects(path: &Path) -> anyhow::Result<Vec<Value>> {
    let objects = items(path)?;
    ensure!(!objects.is_empty(), "{} has no objects", name_of(path));
    for (place, object) in (1..).zip(&objects) {
        let lacks = |field: &&str| object[field].as_str().is_none_or(str::is_empty);
        if let Some(field) = ["apiVersion", "kind"].into_iter().find(lacks) {
            bail!("{}: item {place} has no {field}; expected what `kubectl get -o yaml` prints", name_of(path));
        }
    }
    Ok(objects)
}

pub fn one_object(path: &Path) -> anyhow::Result<Value> {
    let mut objects = objects(path)?;
    ensure!(objects.len() == 1, "{} has {} objects; expected one", name_of(path), objects.len());
    Ok(objects.remove(0))
}

/// ReadinessRules, bare items of `healthCheckExprs`, and the items in an object that has that field.
pub fn rules(path: &Path) -> anyhow::Result<Vec<ReadinessRule>> {
    let mut rules = Vec::new();
    for item in items(path)? {
        let pasted = item.get("healthCheckExprs").or(item["spec"].get("healthCheckExprs")).and_then(Value::as_array);
        match pasted {
            Some(specs) => rules.extend(specs.iter().map(|spec| json!({"spec": spec}))),
            None if item["kind"] == rule::KIND => rules.push(item),
            None if item.get("current").is_some() => rules.push(json!({"spec": item})),
            None => {}
        }
    }
    ensure!(!rules.is_empty(), "{} has no ReadinessRule and no healthCheckExprs", name_of(path));
    let read = |(place, rule)| {
        let name = format!("{}#{place}", name_of(path));
        read_rule(&rule, name).with_context(|| format!("{}: rule {place} is invalid", name_of(path)))
    };
    (1..).zip(rules).map(read).collect()
}

fn read_rule(written: &Value, default_name: String) -> anyhow::Result<ReadinessRule> {
    let mut rule = ReadinessRule::deserialize(written)?;
    rule.metadata.name.get_or_insert(default_name);
    // The API server refuses these too. A misspelled `failed` must not go unnoticed.
    let understood = serde_json::to_value(&rule.spec)?;
    for (field, value) in written["spec"].as_object().into_iter().flatten() {
        ensure!(
            understood.get(field).is_some() || value.is_null() || *value == json!([]),
            "unknown field spec.{field}"
        );
    }
    Ok(rule)
}

fn items(path: &Path) -> anyhow::Result<Vec<Value>> {
    let bytes = read(path).with_context(|| format!("cannot read {}", name_of(path)))?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    let mut items = Vec::new();
    for document in documents(&text).with_context(|| format!("{} is not valid YAML", name_of(path)))? {
        flatten(document, &mut items);
    }
    Ok(items)
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    if path != "-" {
        return std::fs::read(path);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

fn documents(text: &str) -> Result<Vec<Value>, serde_saphyr::Error> {
    // `jq '.items[]'` prints one JSON value after another, which is not YAML.
    serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().or_else(|_| {
        let options = serde_saphyr::options! {
            // A snippet could show a Secret's values.
            with_snippet: false,
            legacy_octal_numbers: true,
            budget: serde_saphyr::budget! {
                max_depth: 128,
                max_documents: usize::MAX,
                max_events: usize::MAX,
                max_nodes: usize::MAX,
                max_total_scalar_bytes: usize::MAX,
            },
        };
        serde_saphyr::from_multiple_with_options(text, options)
    })
}

fn flatten(mut document: Value, items: &mut Vec<Value>) {
    let item_kind = document["kind"].as_str().and_then(|kind| kind.strip_suffix("List")).map(str::to_owned);
    match (item_kind, document["items"].is_array()) {
        (Some(kind), true) => {
            for mut item in document["items"].take().as_array_mut().map(std::mem::take).unwrap_or_default() {
                // The API server leaves these out of the items of a typed list.
                if let Some(fields) = item.as_object_mut().filter(|_| !kind.is_empty()) {
                    fields.entry("kind").or_insert_with(|| kind.clone().into());
                    fields.entry("apiVersion").or_insert_with(|| document["apiVersion"].clone());
                }
                flatten(item, items);
            }
        }
        _ => match document {
            Value::Array(list) => list.into_iter().for_each(|item| flatten(item, items)),
            Value::Null => {}
            object => items.push(object),
        },
    }
}

fn name_of(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}
