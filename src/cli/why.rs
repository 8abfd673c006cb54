//! `flux-deps why`

use std::process::ExitCode;

use anyhow::{Context, Result};

use super::output::{Format, print, print_json, remark_unseen};
use super::target::{Target, not_found};
use crate::explain::why::explain;
use crate::explain::{Case, tree};
use crate::survey::{self, Scope};

const EXAMPLES: &str = "\
Examples:
  # Why is this Kustomization not applied?
  flux-deps why ks/web -n apps

  # The same for a HelmRelease, for a script
  flux-deps why hr/api -n apps -o json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let place = args.target.place()?;
    let scope = Scope::One(place.clone());
    let snapshot = super::block_on(async { Ok(survey::take(&args.target.connection.api().await?, &scope).await?) })?;
    let case = Case::new(&snapshot);
    remark_unseen(&snapshot.unseen);
    let explanation = explain(&case, case.selected().next().with_context(|| not_found(&place))?);
    match args.target.output {
        Format::Text => print(&tree::render(&explanation, snapshot.now))?,
        Format::Json => print_json(&explanation, &snapshot.unseen)?,
    }
    Ok(ExitCode::SUCCESS)
}
