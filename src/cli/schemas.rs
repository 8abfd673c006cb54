//! `flux-deps schemas`

use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::input;
use super::output::say;
use crate::installation::schemas;

const EXAMPLES: &str = "\
Examples:
  # From the CRDs in the flux CLI
  flux install --export | flux-deps schemas .schemas

  # From those of a cluster
  kubectl get crd -l app.kubernetes.io/part-of=flux -o yaml | flux-deps schemas .schemas

  # Use them
  kubeconform -strict -schema-location '.schemas/{{.ResourceKind}}{{.KindSuffix}}.json' -schema-location default apps";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to write to. Flux's CRDs are read from standard input
    folder: PathBuf,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    ensure!(!std::io::stdin().is_terminal(), "pipe Flux's CRDs in: flux install --export | flux-deps schemas FOLDER");
    for (name, schema) in schemas::from_crds(&input::objects(Path::new("-"))?)? {
        let file = args.folder.join(name);
        let written = fs::create_dir_all(&args.folder).and_then(|()| fs::write(&file, format!("{schema:#}\n")));
        written.with_context(|| format!("cannot write {}", file.display()))?;
        say(file.display());
    }
    Ok(ExitCode::SUCCESS)
}
