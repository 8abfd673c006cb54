//! `flux-deps wait`

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::time::{Instant, timeout_at};

use super::output::{Format, print, print_json, remark, remark_failure, remark_unseen};
use super::target::{Target, not_found};
use crate::api::Place;
use crate::cluster::{Api, ApiError};
use crate::explain::why::explain;
use crate::explain::{Case, Snapshot, tree};
use crate::survey::follow::Follower;
use crate::survey::{self, Scope};

/// The first look may outlast a shorter timeout, so that `--timeout 0` looks once.
const FIRST_LOOK: Duration = Duration::from_secs(10);

const EXAMPLES: &str = "\
Exits with 0 when the wait is over, and with 1 when the time is up.

Examples:
  # Until no dependency holds it
  flux-deps wait ks/web -n apps --timeout 10m

  # Until Flux has also applied it
  flux-deps wait hr/api -n apps --for ready";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Goal {
    /// No dependency and no suspension holds it
    Released,
    /// It is released, and Flux reports it Ready
    Ready,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to wait for
    #[arg(long = "for", value_name = "STATE", value_enum, ignore_case = true, default_value = "released")]
    goal: Goal,
    /// How long to wait; 0 looks once
    #[arg(long, value_name = "DURATION", value_parser = super::duration, default_value = "5m")]
    timeout: Duration,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let place = args.target.place()?;
    let snapshot = super::block_on(async { wait(&args.target.connection.api().await?, &place, args).await })?;
    let case = Case::new(&snapshot);
    let lacking = lacking(&snapshot, &place, args.goal);
    // The exit code is the answer, so a closed pipe must not decide it.
    let _ = case.selected().next().map(|subject| explain(&case, subject)).map(|explanation| match args.target.output {
        Format::Text => print(&tree::render(&explanation, snapshot.now)),
        Format::Json => print_json(&explanation, &snapshot.unseen),
    });
    match lacking {
        Some(causes) => bail!("timed out after {}: {}", humantime::format_duration(args.timeout), causes.join("; ")),
        None => Ok(ExitCode::SUCCESS),
    }
}

/// Returns the last snapshot, whether or not the goal was reached.
async fn wait(api: &Api, place: &Place, args: &Args) -> Result<Snapshot> {
    let (scope, began) = (Scope::One(place.clone()), Instant::now());
    let deadline = began + args.timeout;
    let first = timeout_at(deadline.max(began + FIRST_LOOK), survey::take(api, &scope)).await;
    let mut snapshot = first.unwrap_or_else(|_| Err(ApiError::other("the API server did not answer in time")))?;
    remark_unseen(&snapshot.unseen);
    let (mut follower, mut told) = (Follower::new(api, &scope), Vec::new());
    while let Some(causes) = lacking(&snapshot, place, args.goal) {
        causes.iter().filter(|cause| !told.contains(*cause)).for_each(|cause| remark(&format!("waiting: {cause}")));
        told = causes;
        let Ok(next) = timeout_at(deadline, follower.next(remark_failure)).await else { break };
        remark_unseen(next.unseen.difference(&snapshot.unseen));
        snapshot = next;
    }
    Ok(snapshot)
}

/// What it still waits for, or None when the goal is reached. A pipeline may start before the object exists.
fn lacking(snapshot: &Snapshot, place: &Place, goal: Goal) -> Option<Vec<String>> {
    let case = Case::new(snapshot);
    let Some(subject) = case.selected().next() else { return Some(vec![not_found(place)]) };
    let explanation = explain(&case, subject);
    let is_reached = explanation.is_released(subject) && (goal == Goal::Released || subject.object.is_ready());
    (!is_reached).then(|| explanation.root_causes.into_iter().map(|cause| cause.message).collect())
}
