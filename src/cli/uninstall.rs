//! `flux-deps uninstall`

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::connection::Connection;
use super::output::say;
use crate::api::FluxObject;
use crate::installation::Site;
use crate::installation::removal::{Survey, remove, stages};

const EXAMPLES: &str = "\
Examples:
  # See what would be removed
  flux-deps uninstall --dry-run

  # Remove it, once no object has extended entries
  flux-deps uninstall

  # Remove it although objects are gated. Those that are held start at once
  flux-deps uninstall --release --yes

Works while the controller is down, and is safe to interrupt and run again. Run it before `flux uninstall`.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the steps, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Remove the gates that are left, whatever their dependencies. A person's suspension stays
    #[arg(long)]
    release: bool,
    #[command(flatten)]
    connection: Connection,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    super::block_on(uninstall(args)).map(|()| ExitCode::SUCCESS)
}

async fn uninstall(args: &Args) -> Result<()> {
    let site = Site::open(args.connection.api().await?, &args.connection.namespace).await?;
    let survey = Survey::take(&site).await?;
    let steps: Vec<_> = stages(&survey).into_iter().flatten().collect();
    if steps.is_empty() {
        say(format!("Nothing of flux-deps is in the namespace {} or at cluster scope.", site.namespace));
        return Ok(());
    }
    if !args.release && survey.gated().next().is_some() {
        survey.gated().for_each(|object| say(format!("{} is gated ({})", object.id(), state(object))));
        bail!(
            "objects are still gated; remove their extended entries and flux-deps/wait-for from Git, or pass \
             --release to let them start whatever their dependencies"
        );
    }
    if let Some(installer) = survey.installers().find(|installer| !installer.is_suspended_by_a_person()) {
        let FluxObject { kind, name, namespace, .. } = installer;
        bail!(
            "{} applies flux-deps or its schema patch, and would put it back. Run 'flux suspend {} {name} -n \
             {namespace}', run this again, remove flux-deps from Git, and then resume it",
            installer.id(),
            kind.short_name()
        );
    }
    if args.dry_run || !args.yes {
        steps.iter().for_each(|step| say(format!("would {step}")));
    }
    if !args.dry_run {
        ensure!(args.yes || is_confirmed()?, "nothing was removed; answer y, or pass --yes");
        remove(&site, args.release, |step| say(format!("done: {step}"))).await?;
        say("flux-deps is removed.");
    }
    survey.notes().into_iter().for_each(say);
    Ok(())
}

fn state(object: &FluxObject) -> &'static str {
    match (object.is_held(), object.suspended) {
        (true, _) => "held",
        (_, true) => "suspended by a person",
        _ => "released",
    }
}

fn is_confirmed() -> Result<bool> {
    let mut answer = String::new();
    write!(std::io::stderr(), "Remove flux-deps from this cluster? [y/N] ")?;
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
