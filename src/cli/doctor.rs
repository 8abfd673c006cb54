//! `flux-deps doctor`

use std::process::ExitCode;

use anstyle::AnsiColor;
use anyhow::Result;
use serde_json::json;

use super::connection::Connection;
use super::output::{Format, conclude};
use crate::installation::Site;
use crate::installation::doctor::{Check, Status, examine, is_healthy};

const EXAMPLES: &str = "\
Examples:
  # Check the installation in flux-system
  flux-deps doctor

  # For a script, with Flux in another namespace
  flux-deps doctor -n gitops -o json

Changes nothing. Exits with 1 if a check fails; one that your rights do not allow is reported as unknown.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How to print the checks
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    /// Expect no schema patch, where only the annotation flux-deps/wait-for is used
    #[arg(long)]
    skip_schema_patch: bool,
    #[command(flatten)]
    connection: Connection,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    super::block_on(async {
        let site = Site::open(args.connection.api().await?, &args.connection.namespace).await?;
        report(&examine(&site, !args.skip_schema_patch).await, args.output)
    })
}

pub fn report(checks: &[Check], format: Format) -> Result<ExitCode> {
    Ok(conclude(is_healthy(checks), |out| match format {
        Format::Json => writeln!(out, "{:#}", json!({"healthy": is_healthy(checks), "checks": checks})),
        Format::Text => checks.iter().try_for_each(|Check { name, status, message }| {
            let (word, colour) = match status {
                Status::Ok => ("ok", AnsiColor::Green),
                Status::Failed => ("failed", AnsiColor::Red),
                Status::Unknown => ("unknown", AnsiColor::Yellow),
                Status::Skipped => ("skipped", AnsiColor::Yellow),
            };
            let style = colour.on_default();
            writeln!(out, "{style}{word:<8}{style:#} {name:<12} {message}")
        }),
    })?)
}
