//! `flux-deps graph`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::connection::Connection;
use super::output::{print, remark_unseen};
use super::target::{self, Namespaces};
use crate::explain::{Case, drawing};
use crate::graph::render::{Format, render};
use crate::repository::Drawing;
use crate::survey::{self, Scope};

const EXAMPLES: &str = "\
Examples:
  # The cluster as Mermaid, which GitHub draws in Markdown
  flux-deps graph -A

  # One release and all that blocks it, as a picture
  flux-deps graph ks/web -n apps -o dot | dot -Tsvg > web.svg

  # A repository, with no cluster
  flux-deps graph ./clusters/production";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders or files to draw instead of the cluster (- is standard input); or one release, as ks/NAME or hr/NAME
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    namespaces: Namespaces,
    /// The language to draw in
    #[arg(short, long, alias = "format", value_enum, default_value_t)]
    output: Format,
    #[command(flatten)]
    connection: Connection,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let names_a_kind = |text: &&str| text.split_once('/').and_then(|(kind, _)| target::kind_named(kind)).is_some();
    let release = args.paths.first().filter(|path| args.paths.len() == 1 && !path.exists());
    let text = match release.and_then(|path| path.to_str()).filter(names_a_kind) {
        Some(text) => of_cluster(args, Scope::One(target::parse(text, &args.connection.namespace)?))?,
        None if args.paths.is_empty() => {
            of_cluster(args, Scope::Everything(args.namespaces.chosen(&args.connection)?))?
        }
        None => of_files(args)?,
    };
    print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn of_cluster(args: &Args, scope: Scope) -> Result<String> {
    let snapshot = super::block_on(async { Ok(survey::take(&args.connection.api().await?, &scope).await?) })?;
    remark_unseen(&snapshot.unseen);
    if let Scope::One(place) = &scope {
        ensure!(!snapshot.selected.is_empty(), target::not_found(place));
    }
    Ok(drawing::draw(&Case::new(&snapshot), args.output))
}

fn of_files(args: &Args) -> Result<String> {
    let drawing = super::with_repository(&args.paths, Drawing::new)?;
    Ok(render(&drawing.graph, |id| drawing.state(id), args.output))
}
