//! `flux-deps release`

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use chrono::{SubsecRound, Utc};
use serde_json::{Value, json};

use super::output::{Format, print, remark};
use super::target::{Target, not_found};
use crate::api::marks::{self, Override, intent, timestamp};
use crate::api::text::printable;
use crate::api::{FluxKind, FluxObject, Place};
use crate::cluster::Api;

const POLL: Duration = Duration::from_millis(200);

const EXAMPLES: &str = "\
'flux resume' does not bypass a gate; this does, for a while. It lifts neither a person's suspension nor the entries
that Flux evaluates itself.

Examples:
  # Let a fix through while a dependency is broken
  flux-deps release ks/web -n apps --for 1h --reason 'hotfix for the outage'

  # End that early
  flux-deps release ks/web -n apps --undo";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How long the override lasts
    #[arg(long = "for", value_name = "DURATION", value_parser = super::duration, default_value = "1h")]
    lifetime: Duration,
    /// Why, for the event and for whoever looks next
    #[arg(long, value_name = "TEXT", required_unless_present = "undo")]
    reason: Option<String>,
    /// End the override now
    #[arg(long, conflicts_with_all = ["lifetime", "reason"])]
    undo: bool,
    /// How long to wait for flux-deps to lift the hold
    #[arg(long, value_name = "DURATION", value_parser = super::duration, default_value = "1m")]
    timeout: Duration,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let place = args.target.place()?;
    ensure!(!args.lifetime.is_zero(), "--for must be longer than 0; --undo ends an override");
    ensure!(args.reason.as_ref().is_none_or(|reason| !reason.trim().is_empty()), "--reason must say something");
    let (object, words) = super::block_on(async {
        let api = args.target.connection.api().await?;
        let object = read(&api, &place).await?;
        match &args.reason {
            Some(reason) => release(&api, &object, reason, args).await,
            None => undo(&api, object).await,
        }
    })?;
    let text = match args.target.output {
        Format::Text => format!("{} {words}\n", object.id()),
        Format::Json => format!("{:#}\n", json!({"object": object.id(), "override": order_on(&object)})),
    };
    print(&printable(&text))?;
    Ok(ExitCode::SUCCESS)
}

async fn release(api: &Api, object: &FluxObject, reason: &str, args: &Args) -> Result<(FluxObject, String)> {
    let (id, place) = (object.id(), object.place());
    ensure!(object.gate.is_some(), "{id} has no extended entries, so flux-deps does not hold it");
    ensure!(!object.deleting, "{id} is being deleted");
    refuse_if_suspended(object)?;
    let until = (Utc::now() + args.lifetime + Duration::from_millis(999)).trunc_subsecs(0);
    let order = Override { until, reason: reason.into(), by: String::new() };
    let mut stored = write(api, &place, json!(json!(order).to_string())).await?;
    let deadline = tokio::time::Instant::now() + args.timeout;
    while stored.is_held() {
        ensure!(Utc::now() < until, "the override of {id} has expired, and it is held");
        ensure!(
            tokio::time::Instant::now() < deadline,
            "the override is stored, but flux-deps has not lifted the hold on {id} yet; see 'flux-deps doctor'"
        );
        tokio::time::sleep(POLL).await;
        stored = read(api, &place).await?;
    }
    refuse_if_suspended(&stored)?;
    if !stored.native.is_empty() {
        remark("Flux still evaluates its native entries, which no override lifts.");
    }
    Ok((stored, format!("is released until {}, whatever its dependencies", timestamp(until))))
}

async fn undo(api: &Api, object: FluxObject) -> Result<(FluxObject, String)> {
    if order_on(&object).is_none() {
        return Ok((object, "has no override".into()));
    }
    Ok((
        write(api, &object.place(), Value::Null).await?,
        "is no longer overridden: its dependencies count again".into(),
    ))
}

fn refuse_if_suspended(object: &FluxObject) -> Result<()> {
    if object.is_suspended_by_a_person() {
        let who = object.gate.as_ref().and_then(|gate| gate.suspended_by.as_deref()).unwrap_or("a person");
        let resume = format!("flux resume {} {} -n {}", object.kind.short_name(), object.name, object.namespace);
        bail!("{} is suspended by {who}, which an override never lifts; run '{resume}' first", object.id());
    }
    Ok(())
}

fn order_on(object: &FluxObject) -> Option<&Override> {
    object.gate.as_ref()?.overridden.as_deref()
}

async fn read(api: &Api, place: &Place) -> Result<FluxObject> {
    parse(place, &api.get(place).await?.with_context(|| not_found(place))?)
}

async fn write(api: &Api, place: &Place, order: Value) -> Result<FluxObject> {
    let patch = json!({"metadata": {"annotations": {marks::OVERRIDE: order}}});
    parse(place, &api.merge(place, intent::OVERRIDE, patch).await.context("cannot write the override")?)
}

fn parse(place: &Place, object: &Value) -> Result<FluxObject> {
    let kind = FluxKind::of(&place.resource.group, &place.resource.kind).expect("a target is of a gated kind");
    Ok(FluxObject::parse(kind, &object.to_string())?)
}
