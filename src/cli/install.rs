//! `flux-deps install`

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::connection::Connection;
use super::doctor;
use super::output::{Format, print, say};
use crate::api::id::is_label;
use crate::installation::doctor::{examine, is_healthy};
use crate::installation::{Site, apply, manifests};

const EXAMPLES: &str = "\
Examples:
  # Install beside a Flux that `flux install` put there, and check the result
  flux-deps install --image \"$IMAGE\"

  # Add it to a bootstrap repository, then list flux-deps under `components:` in flux-system/kustomization.yaml
  mkdir -p flux-system/flux-deps
  flux-deps install --export --image \"$IMAGE\" > flux-system/flux-deps/manifests.yaml
  flux-deps install --export=component > flux-system/flux-deps/kustomization.yaml

  # Print the schema patch for spec.kustomize of a FluxInstance
  flux-deps install --export=patches

The namespace must be Flux's. Running it again changes only what differs.";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Export {
    /// The objects of flux-deps
    Manifests,
    /// A kustomization.yaml for manifests.yaml, with the patch to Flux's CRDs
    Component,
    /// That patch alone
    Patches,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print instead of installing. Needs no cluster
    #[arg(long, value_name = "WHAT", value_enum, num_args = 0..=1, require_equals = true, default_missing_value = "manifests")]
    export: Option<Export>,
    /// The controller's image, which you build and push
    #[arg(long, default_value = manifests::IMAGE, value_parser = image)]
    image: String,
    /// Leave Flux's CRDs alone. Entries then go in the annotation flux-deps/wait-for
    #[arg(long, conflicts_with = "export")]
    skip_schema_patch: bool,
    /// How long to wait for the checks of `doctor` to pass
    #[arg(long, default_value = "2m", value_parser = super::duration)]
    timeout: Duration,
    #[command(flatten)]
    connection: Connection,
}

fn image(text: &str) -> Result<String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-/:@[]".contains(c);
    ensure!(!text.is_empty() && text.chars().all(is_allowed), "an image is written REGISTRY/NAME:TAG");
    Ok(text.into())
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let namespace = &args.connection.namespace;
    ensure!(is_label(namespace), "--namespace must be 1 to 63 lower-case letters, digits and '-'");
    let text = match args.export {
        None => return super::block_on(install(args)),
        Some(Export::Manifests) => manifests::yaml(namespace, &args.image),
        Some(Export::Component) => manifests::component(),
        Some(Export::Patches) => manifests::patches(),
    };
    print(&text)?;
    Ok(ExitCode::SUCCESS)
}

async fn install(args: &Args) -> Result<ExitCode> {
    let site = Site::open(args.connection.api().await?, &args.connection.namespace).await?;
    apply::install(&site, &args.image, !args.skip_schema_patch, say).await?;
    say(format!("Waiting up to {} for {} to run", humantime::format_duration(args.timeout), args.image));
    let deadline = Instant::now() + args.timeout;
    loop {
        let checks = examine(&site, !args.skip_schema_patch).await;
        if is_healthy(&checks) || Instant::now() >= deadline {
            return doctor::report(&checks, Format::Text);
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
