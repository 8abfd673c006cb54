//! A control plane, Flux and flux-deps as plain processes on loopback, with all their state in one folder.

mod control_plane;
pub mod controllers;
pub mod existing;
mod install;
mod operator;
mod process;

use std::fs;
use std::ops::Deref;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use anyhow::Result;

use crate::support::{free_port, project, run};

const TOOLS: [&str; 8] =
    ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "flux", "kustomize", "helm", "prometheus"];

#[derive(Clone, Default)]
pub struct Options {
    /// Run Flux's controllers, from `FLUX_BIN_DIR`.
    pub real_flux: bool,
    /// Two replicas behind a balancer, which lives in the calling process.
    pub two_replicas: bool,
    /// For kustomize-controller and helm-controller, both as processes and in their Deployments.
    pub flux_flags: Vec<String>,
    pub flux_deps_flags: Vec<String>,
    /// A cluster that already runs Flux and flux-deps, in place of the sandbox's processes.
    pub existing: Option<existing::Existing>,
}

#[derive(Clone)]
pub struct Sandbox {
    pub dir: PathBuf,
    pub options: Options,
}

/// Where Flux's controllers are, if anywhere.
pub fn flux_bin_dir() -> Option<PathBuf> {
    std::env::var_os("FLUX_BIN_DIR").filter(|folder| !folder.is_empty()).map(|folder| project().join(folder))
}

impl Options {
    pub fn with_real_flux() -> Self {
        Self { real_flux: true, ..Self::default() }
    }

    pub fn with_real_flux_if_there() -> Self {
        Self { real_flux: flux_bin_dir().is_some(), ..Self::default() }
    }
}

impl Sandbox {
    /// Starts nothing.
    pub fn at(dir: &Path, options: Options) -> Self {
        fs::create_dir_all(dir).unwrap();
        Self { dir: dir.canonicalize().unwrap(), options }
    }

    /// Starts whatever is not running, and returns when all of it is ready.
    pub fn up(&self) {
        self.link_programs();
        if let Some(existing) = &self.options.existing {
            return self.attach(existing);
        }
        self.start_control_plane();
        if !self.dir.join("metrics-url").exists() {
            self.install();
        }
        if self.options.two_replicas {
            crate::balancer::start(self);
        }
        self.start_flux_deps();
        if self.options.real_flux {
            self.start_flux();
        }
    }

    fn link_programs(&self) {
        // Tests and the rig are both two levels below Cargo's folder for their profile.
        let profile = std::env::current_exe().unwrap().canonicalize().unwrap().ancestors().nth(2).unwrap().to_owned();
        let flux_deps =
            std::env::var_os("FLUX_DEPS_BIN").map_or_else(|| profile.with_file_name("release/flux-deps"), Into::into);
        let mut programs = vec![("flux-deps", flux_deps), ("rig", profile.join("examples/rig"))];
        programs.extend(TOOLS.map(|tool| (tool, project().join(".tools/bin").join(tool))));
        if self.options.real_flux && self.options.existing.is_none() {
            let folder = flux_bin_dir().expect("set FLUX_BIN_DIR to a folder with Flux's controllers");
            programs.extend(controllers::FLUX_CONTROLLERS.map(|name| (name, folder.join(name))));
        }
        programs.iter().for_each(|(name, program)| self.link(name, program));
    }

    pub fn link(&self, name: &str, program: &Path) {
        let program = program.canonicalize().unwrap_or_else(|_| {
            panic!("{} is missing; `make build` makes all but Flux's controllers", program.display())
        });
        let link = self.dir.join("bin").join(name);
        if link.read_link().ok().as_ref() != Some(&program) {
            fs::create_dir_all(self.dir.join("bin")).unwrap();
            let _ = fs::remove_file(&link);
            std::os::unix::fs::symlink(program, link).unwrap();
        }
    }

    /// The loopback port that goes by this name, chosen on first use.
    pub fn port(&self, name: &str) -> u16 {
        let file = self.dir.join("ports").join(name);
        if !file.exists() {
            fs::create_dir_all(self.dir.join("ports")).unwrap();
            fs::write(&file, free_port().to_string()).unwrap();
        }
        fs::read_to_string(file).unwrap().parse().unwrap()
    }

    pub fn kubectl(&self, args: &[&str]) -> Result<String> {
        run(self.command("kubectl").args(args))
    }

    pub fn flux(&self, args: &[&str]) -> Result<String> {
        run(self.command("flux").args(args).arg("--cache-dir").arg(self.dir.join("cache")))
    }

    pub fn flux_deps(&self, args: &[&str]) -> Result<String> {
        run(self.command("flux-deps").args(args))
    }
}

/// A sandbox that is stopped and removed when this is dropped, or when the process ends in any way.
pub struct Temporary {
    sandbox: Sandbox,
    watchdog: Child,
}

impl Temporary {
    pub fn up(options: Options) -> Self {
        let temporary = Self::empty(options);
        temporary.up();
        temporary
    }

    /// Starts nothing.
    pub fn empty(options: Options) -> Self {
        let sandbox = Sandbox::at(&tempfile::Builder::new().prefix("flux-deps-").tempdir().unwrap().keep(), options);
        sandbox.link_programs();
        let mut watchdog = sandbox.command("rig");
        watchdog.arg("watchdog").arg(&sandbox.dir).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self { watchdog: watchdog.process_group(0).spawn().unwrap(), sandbox }
    }
}

impl Deref for Temporary {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for replica in self.replicas() {
                let log = self.log(replica);
                let lines: Vec<_> = log.lines().collect();
                eprintln!("The end of the log of {replica}:\n{}", lines[lines.len().saturating_sub(25)..].join("\n"));
            }
        }
        // Waiting closes its standard input, on which it cleans up.
        let _ = self.watchdog.wait();
    }
}
