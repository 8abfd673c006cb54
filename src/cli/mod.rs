//! The command line: a file for each command.

mod check;
mod completion;
pub mod connection;
mod doctor;
mod graph;
mod input;
mod install;
mod lint;
mod output;
mod plugin;
mod release;
mod run;
mod schemas;
mod status;
mod suggest;
mod target;
mod uninstall;
mod wait;
mod why;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};

use crate::api::text::printable;
use crate::readiness::STACK_BYTES;
use crate::repository::Repository;

/// Lets a Flux Kustomization or HelmRelease wait for any Kubernetes object.
#[derive(Parser)]
#[command(name = "flux-deps", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List what is gated or blocked, for how long, and by what
    Status(status::Args),
    /// Follow a release's dependencies down to the root cause, and say what to do
    Why(why::Args),
    /// Draw the dependencies of a cluster or a folder
    Graph(graph::Args),
    /// Wait until a release is no longer held, showing what it waits for
    Wait(wait::Args),
    /// Let a held release through for a while, in an emergency
    Release(release::Args),
    /// Say whether objects in a file are ready, and why. Needs no cluster
    Check(check::Args),
    /// Find cycles and other mistakes in a repository's dependencies. Needs no cluster
    Lint(lint::Args),
    /// Install flux-deps in a cluster, or print its manifests
    Install(install::Args),
    /// Check the installation, and say how to mend it
    Doctor(doctor::Args),
    /// Remove flux-deps from a cluster, leaving nothing held
    Uninstall(uninstall::Args),
    /// Write JSON schemas that accept extended entries, for kubeconform and editors. Needs no cluster
    Schemas(schemas::Args),
    Run(run::Args),
    /// Print a script that completes commands and flags in a shell
    Completion(completion::Args),
    #[command(name = "__complete", hide = true)]
    Suggest(suggest::Args),
}

pub fn main() -> ExitCode {
    let cli = plugin::parse();
    #[cfg(target_env = "gnu")]
    if matches!(cli.command, Command::Run(_)) {
        crate::controller::memory::share_one_heap();
    }
    let command = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(cli));
    command.expect("a thread can be started").join().unwrap_or(ExitCode::FAILURE)
}

fn execute(cli: Cli) -> ExitCode {
    let outcome: anyhow::Result<ExitCode> = match cli.command {
        Command::Status(args) => status::run(&args),
        Command::Why(args) => why::run(&args),
        Command::Graph(args) => graph::run(&args),
        Command::Wait(args) => wait::run(&args),
        Command::Release(args) => release::run(&args),
        Command::Completion(args) => completion::run(&args),
        Command::Suggest(args) => suggest::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Lint(args) => lint::run(&args),
        Command::Install(args) => install::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Uninstall(args) => uninstall::run(&args),
        Command::Schemas(args) => schemas::run(&args),
        Command::Run(args) => run::run(args),
    };
    outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {}", printable(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

/// The thread counts are fixed, so that memory does not grow with the size of the node.
fn block_on<T>(task: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime =
        builder.worker_threads(2).max_blocking_threads(6).thread_stack_size(STACK_BYTES).enable_all().build()?;
    let outcome = runtime.block_on(task);
    runtime.shutdown_background();
    outcome
}

/// Reads a repository on every core, with stacks that can compile expressions.
fn with_repository<T: Send>(paths: &[PathBuf], work: impl FnOnce(&Repository) -> T + Send) -> anyhow::Result<T> {
    let workers = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    workers.install(|| Ok(work(&Repository::read(paths)?)))
}

/// Reads Go's durations, such as `1h30m`, and refuses any so long that adding it to a time could overflow.
fn duration(text: &str) -> anyhow::Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    anyhow::ensure!(duration < Duration::from_secs(100 * 365 * 86_400), "it must be less than 100 years");
    Ok(duration)
}
