//! `flux-deps status`

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use super::connection::Connection;
use super::output::{Format, print, print_json, remark, remark_failure, remark_unseen};
use super::target::Namespaces;
use crate::api::text::printable;
use crate::cluster::Api;
use crate::explain::status::{Row, changes, rows};
use crate::explain::table::Table;
use crate::explain::{Case, Snapshot};
use crate::survey::follow::Follower;
use crate::survey::{self, Scope};

const EXAMPLES: &str = "\
Examples:
  # What is gated or blocked in one namespace, and by what
  flux-deps status -n apps

  # Follow a rollout across the cluster
  flux-deps status -A --watch

  # For a script
  flux-deps status -A -o json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    namespaces: Namespaces,
    /// Go on to print each row that changes
    #[arg(short, long)]
    watch: bool,
    /// How to print it. With --watch, json is one object to a line
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    #[command(flatten)]
    connection: Connection,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let namespace = args.namespaces.chosen(&args.connection)?;
    let scope = Scope::Blocked(namespace.clone());
    super::block_on(async {
        let api = args.connection.api().await?;
        let snapshot = survey::take(&api, &scope).await.map_err(|error| match error.is_forbidden() {
            true => anyhow!("{error}; name a namespace that you may read with -n"),
            false => error.into(),
        })?;
        let rows = rows(&Case::new(&snapshot));
        remark_unseen(&snapshot.unseen);
        if rows.is_empty() && args.output == Format::Text {
            let place = if args.namespaces.all { "any namespace".into() } else { format!("namespace {namespace}") };
            remark(&format!("Nothing is gated or blocked in {place}."));
        }
        let mut table = Table::new(args.namespaces.all);
        match args.output {
            _ if args.watch => follow(&api, &scope, args.output, table, (snapshot, rows)).await?,
            Format::Text => print(&table.render(&rows, snapshot.now))?,
            Format::Json => print_json(BTreeMap::from([("items", rows)]), &snapshot.unseen)?,
        }
        Ok(ExitCode::SUCCESS)
    })
}

/// Ends only when its output is closed.
async fn follow(api: &Api, scope: &Scope, format: Format, mut table: Table, first: (Snapshot, Vec<Row>)) -> Result<()> {
    let mut show = |rows: &[Row], snapshot: &Snapshot| match format {
        Format::Text => print(&table.render(rows, snapshot.now)),
        Format::Json => rows.iter().try_for_each(|row| print(&printable(&(serde_json::to_string(row)? + "\n")))),
    };
    let (mut last, mut shown) = first;
    show(&shown, &last)?;
    let mut follower = Follower::new(api, scope);
    loop {
        let snapshot = follower.next(remark_failure).await;
        remark_unseen(snapshot.unseen.difference(&last.unseen));
        let case = Case::new(&snapshot);
        let current = rows(&case);
        show(&changes(&shown, &current, &case), &snapshot)?;
        (last, shown) = (snapshot, current);
    }
}
