//! `flux-deps lint`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::output::conclude;
use crate::lint::output::{self, Format};
use crate::lint::{self, Severity};

const EXAMPLES: &str = "\
Examples:
  # Check a repository
  flux-deps lint .

  # Check one folder; the rest of the repository is read as context
  flux-deps lint kubernetes/apps/media

  # Check rendered manifests
  kustomize build clusters/production | flux-deps lint -

  # Annotate a pull request from GitHub Actions
  flux-deps lint -o github .

Exits with 1 if there are errors. Warnings alone do not fail it.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders or files to check; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let report = super::with_repository(&args.paths, lint::check)?;
    Ok(conclude(report.count(Severity::Error) == 0, |mut out| output::write(&report, args.output, &mut out))?)
}
