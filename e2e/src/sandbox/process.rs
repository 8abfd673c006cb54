//! Background processes that outlive whoever started them, each with a pid file and a log in the sandbox's folder.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::ensure;

use super::Sandbox;
use crate::support::{eventually, run};

impl Sandbox {
    /// A program from the sandbox's `bin`, which can reach no cluster but the sandbox.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.dir.join("bin").join(program));
        command.env("KUBECONFIG", self.dir.join("kubeconfig")).env("KUBECACHEDIR", self.dir.join("cache"));
        command.env_remove("KUBERNETES_SERVICE_HOST").env_remove("FLUX_SYSTEM_NAMESPACE").stdin(Stdio::null());
        // The caller's proxy could not reach this machine's loopback.
        command.env("NO_PROXY", "*");
        command
    }

    /// The process, if it is alive and is ours: a pid may have been used again, or belong to a zombie.
    pub fn pid(&self, name: &str) -> Option<String> {
        let pid = fs::read_to_string(self.dir.join(format!("{name}.pid"))).ok()?.trim().to_owned();
        let line = run(Command::new("ps").args(["-ww", "-o", "args=", "-p", &pid])).ok()?;
        line.contains(self.dir.join("bin").to_str()?).then_some(pid)
    }

    /// Does nothing if it is running.
    pub fn spawn(&self, name: &str, command: &mut Command) {
        if self.pid(name).is_some() {
            return;
        }
        // A process that was killed loses its name before its last thread lets go of its ports.
        for port in [name.to_owned(), format!("{name}-health")] {
            if self.dir.join("ports").join(&port).exists() {
                eventually(|| Ok(std::net::TcpListener::bind(("127.0.0.1", self.port(&port)))?));
            }
        }
        let log = File::options().create(true).append(true).open(self.dir.join(format!("{name}.log"))).unwrap();
        let mut child = command.stdout(log.try_clone().unwrap()).stderr(log).process_group(0).spawn().unwrap();
        fs::write(self.dir.join(format!("{name}.pid")), format!("{}\n", child.id())).unwrap();
        std::thread::spawn(move || child.wait());
    }

    pub fn signal(&self, name: &str, signal: &str) {
        if let Some(pid) = self.pid(name) {
            // It may have ended meanwhile.
            let _ = run(Command::new("sh").args(["-c", &format!("kill -{signal} {pid}")]));
        }
    }

    pub fn await_exit(&self, name: &str) {
        eventually(|| {
            ensure!(self.pid(name).is_none(), "{name} still runs");
            Ok(())
        });
    }

    pub fn kill(&self, name: &str) {
        self.signal(name, "KILL");
        self.await_exit(name);
    }

    pub fn log(&self, name: &str) -> String {
        fs::read_to_string(self.dir.join(format!("{name}.log"))).unwrap_or_default()
    }

    /// Waits for `ready`, and gives up at once, with the log, if the process has ended.
    pub fn await_ready<T>(&self, name: &str, mut ready: impl FnMut() -> anyhow::Result<T>) -> T {
        eventually(|| {
            ready().inspect_err(|_| assert!(self.pid(name).is_some(), "{name} has ended:\n{}", self.log(name)))
        })
    }

    pub fn resident_mib(&self, name: &str) -> f64 {
        let kib = run(Command::new("ps").args(["-o", "rss=", "-p", &self.pid(name).unwrap()])).unwrap();
        kib.trim().parse::<f64>().unwrap() / 1024.0
    }

    /// Stops every process of the sandbox.
    pub fn down(&self) {
        let files = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let names: Vec<_> =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".pid")?.to_owned())).collect();
        names.iter().for_each(|name| self.kill(name));
    }
}
