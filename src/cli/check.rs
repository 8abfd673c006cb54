//! `flux-deps check`: judges objects in files, with no cluster.

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::AnsiColor;
use anyhow::{Context, bail};
use serde_json::Value;

use super::input;
use super::output::conclude;
use crate::api::ObjectId;
use crate::api::id::split_api_version;
use crate::api::text::one_line;
use crate::readiness::{Expression, Question, Rules, State, Verdict, assess};

const EXAMPLES: &str = "\
Prints a line for each object: ready, waiting or failed, then the object, the rule that decided and its evidence.
Exits 0 only if every object is ready.

Examples:
  kubectl get certificates,gateways -A -o yaml | flux-deps check -f -
  flux-deps check -f cluster.yaml --expr 'dep.status.readyInstances >= 2'
  flux-deps check -f widget.yaml --rules widget-rule.yaml";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// YAML or JSON with one object, several or a List; - for standard input. May be repeated
    #[arg(short = 'f', long = "filename", alias = "file", value_name = "FILE", required = true, num_args = 1..)]
    files: Vec<PathBuf>,
    /// Judge by this readyExpr, in which each object is `dep`
    #[arg(long, value_name = "CEL", allow_hyphen_values = true)]
    expr: Option<String>,
    /// The dependent, for an expression that reads `self`
    #[arg(long = "self", value_name = "FILE", requires = "expr")]
    dependent: Option<PathBuf>,
    /// ReadinessRules, or items of Flux's healthCheckExprs. May be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let expression = args.expr.as_deref().map(Expression::compile).transpose().context("--expr is invalid")?;
    let dependent = match &args.dependent {
        Some(path) => input::one_object(path)?,
        None if expression.as_ref().is_some_and(Expression::reads_self) => {
            bail!("--expr reads self: give the dependent with --self FILE")
        }
        None => Value::Null,
    };
    let rules = load_rules(&args.rules)?;
    let mut objects = Vec::new();
    for path in &args.files {
        objects.extend(input::objects(path)?);
    }
    let without_status = kinds_without_status(&objects);
    let mut verdicts = Vec::new();
    for object in &objects {
        let id = id_of(object);
        let question = Question {
            object,
            has_status_subresource: !without_status.contains(&(id.group.as_str(), id.kind.as_str())),
            expression: expression.as_ref(),
            dependent: &dependent,
            additive: false,
        };
        let verdict = assess(&question, &rules).with_context(|| format!("--expr cannot judge {id}"))?;
        verdicts.push((id, verdict));
    }
    let all_ready = verdicts.iter().all(|(_, verdict)| verdict.state == State::Ready);
    Ok(conclude(all_ready, |out| write(&verdicts, out))?)
}

/// A broken rule holds objects of its kind, as it does in a cluster.
fn load_rules(paths: &[PathBuf]) -> anyhow::Result<Rules> {
    let mut all = Vec::new();
    for path in paths {
        all.extend(input::rules(path)?);
    }
    let names: Vec<_> = all.iter().filter_map(|rule| rule.metadata.name.clone()).collect();
    let mut seen = HashSet::new();
    if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
        bail!("two ReadinessRules are named {name}");
    }
    let rules = Rules::new(all);
    for (name, problem) in names.iter().filter_map(|name| Some((name, rules.problem(name)?))) {
        writeln!(std::io::stderr(), "warning: ReadinessRule {} is broken: {problem}", one_line(name, 300)).ok();
    }
    Ok(rules)
}

/// The groups and kinds that a CRD among the objects defines with no status subresource.
fn kinds_without_status(objects: &[Value]) -> HashSet<(&str, &str)> {
    let has_status = |version: &Value| version["subresources"]["status"].is_object();
    (objects.iter().filter(|object| object["kind"] == "CustomResourceDefinition"))
        .map(|definition| &definition["spec"])
        .filter(|spec| spec["versions"].as_array().is_some_and(|versions| !versions.iter().any(has_status)))
        .filter_map(|spec| spec["group"].as_str().zip(spec["names"]["kind"].as_str()))
        .collect()
}

fn id_of(object: &Value) -> ObjectId {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let group = split_api_version(text("/apiVersion")).0;
    ObjectId::new(group, text("/kind"), text("/metadata/namespace"), text("/metadata/name"))
}

fn write(verdicts: &[(ObjectId, Verdict)], out: &mut dyn Write) -> std::io::Result<()> {
    for (id, Verdict { state, rule, reason }) in verdicts {
        let colour = match state {
            State::Ready => AnsiColor::Green,
            State::Waiting => AnsiColor::Yellow,
            State::Failed => AnsiColor::Red,
        }
        .on_default();
        let (id, rule) = (one_line(&id.to_string(), 600), one_line(rule, 300));
        writeln!(out, "{colour}{state:7}{colour:#} {id} [{rule}] {reason}")?;
    }
    Ok(())
}
