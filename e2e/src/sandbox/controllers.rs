//! flux-deps and Flux's controllers, each under its own service account.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use serde_json::json;

use super::Sandbox;
use crate::cluster::{path, text};
use crate::git::Repository;
use crate::metrics::Metrics;
use crate::objects::{Kind, is_held, is_ready};
use crate::support::{copy_folder, eventually, http_get, project};

pub const FLUX_CONTROLLERS: [&str; 3] = ["source-controller", "kustomize-controller", "helm-controller"];

impl Sandbox {
    pub(super) fn controller(&self, program: &str, process: &str, kubeconfig: Option<&Path>) -> Command {
        let mut command = self.command(program);
        command
            .env("KUBECONFIG", kubeconfig.map_or_else(|| self.account_kubeconfig("flux-system", program), Into::into));
        command.env("RUNTIME_NAMESPACE", "flux-system");
        if program == "flux-deps" {
            command.arg("run");
        }
        for endpoint in ["metrics", "health"] {
            command.arg(format!("--{endpoint}-addr=127.0.0.1:{}", self.port(&format!("{process}-{endpoint}"))));
        }
        command
    }

    pub(super) fn await_readyz(&self, process: &str) {
        let port = self.port(&format!("{process}-health"));
        self.await_ready(process, || http_get(port, "/readyz"));
    }

    /// The process names of the replicas.
    pub fn replicas(&self) -> Vec<&'static str> {
        if self.options.two_replicas { vec!["flux-deps", "flux-deps-2"] } else { vec!["flux-deps"] }
    }

    pub fn webhook_port(&self, replica: &str) -> u16 {
        if self.options.two_replicas { self.port(&format!("{replica}-webhook")) } else { self.port("service") }
    }

    pub fn spawn_replica(&self, replica: &str, kubeconfig: Option<&Path>) {
        let mut command = self.controller("flux-deps", replica, kubeconfig);
        command.args(["--enable-leader-election", &format!("--webhook-addr=127.0.0.1:{}", self.webhook_port(replica))]);
        self.spawn(replica, command.args(&self.options.flux_deps_flags));
    }

    pub fn start_replica(&self, replica: &str, kubeconfig: Option<&Path>) {
        self.spawn_replica(replica, kubeconfig);
        self.await_readyz(replica);
    }

    pub fn start_flux_deps(&self) {
        self.replicas().iter().for_each(|replica| self.start_replica(replica, None));
        fs::write(
            self.dir.join("metrics-url"),
            format!("http://127.0.0.1:{}/metrics\n", self.port("flux-deps-metrics")),
        )
        .unwrap();
        let cluster = self.cluster();
        for kind in Kind::ALL {
            let gated = kind.dependent("flux-system", "probe", json!([{"kind": "Secret", "name": "probe"}]));
            self.await_ready("flux-deps", || {
                ensure!(is_held(&cluster.apply_as("e2e", "&dryRun=All", &gated)?), "the webhook holds nothing");
                let anchor = cluster.get(&kind.path("flux-system", "flux-deps-anchor"))?;
                ensure!(is_ready(&anchor), "the anchor is not Ready");
                Ok(())
            });
        }
        self.leader();
    }

    pub fn metrics_of(&self, replica: &str) -> anyhow::Result<Metrics> {
        Ok(Metrics(http_get(self.port(&format!("{replica}-metrics")), "/metrics")?))
    }

    pub fn leader(&self) -> &'static str {
        let leads = |replica: &&str| {
            self.metrics_of(replica).is_ok_and(|metrics| metrics.value("flux_deps_leader", &[]) == Some(1.0))
        };
        eventually(|| self.replicas().into_iter().find(leads).ok_or_else(|| anyhow::anyhow!("no replica leads")))
    }

    pub fn metrics(&self) -> Metrics {
        if self.options.existing.is_some() {
            return eventually(|| self.metrics_of_leading_pod());
        }
        eventually(|| self.metrics_of(self.leader()))
    }

    pub fn start_flux_controller(&self, name: &str, kubeconfig: Option<&Path>, flags: &[&str]) {
        let mut command = self.controller(name, name, kubeconfig);
        command.env("TMPDIR", self.dir.join("tmp")).args(flags);
        if name == "source-controller" {
            let address = format!("127.0.0.1:{}", self.port("storage"));
            command.args([format!("--storage-addr={address}"), format!("--storage-adv-addr={address}")]);
            command.arg(format!("--storage-path={}", self.dir.join("artifacts").display()));
        } else if name != "notification-controller" {
            command.args(&self.options.flux_flags);
        }
        self.spawn(name, &mut command);
        self.await_readyz(name);
    }

    pub fn start_git_server(&self) {
        fs::create_dir_all(self.dir.join("git")).unwrap();
        self.spawn(
            "git",
            self.command("rig").arg("git-server").arg(self.dir.join("git")).arg(self.port("git").to_string()),
        );
        self.await_ready("git", || Ok(std::net::TcpStream::connect(("127.0.0.1", self.port("git")))?));
    }

    /// Flux's controllers, and a Git server with the repository `fixtures`.
    pub fn start_flux(&self) {
        ["tmp", "artifacts"].iter().for_each(|folder| fs::create_dir_all(self.dir.join(folder)).unwrap());
        self.start_git_server();
        FLUX_CONTROLLERS.iter().for_each(|name| self.start_flux_controller(name, None, &[]));
        self.publish_fixtures();
    }

    pub(super) fn publish_fixtures(&self) {
        let fixtures = Repository::new(self, "flux-system", "fixtures");
        let source = self.cluster().find(&path(&fixtures.source)).unwrap_or_default();
        if source["spec"]["url"] != fixtures.source["spec"]["url"]
            || text(&source["status"]["artifact"]["revision"]).is_empty()
        {
            copy_folder(&project().join("e2e/fixtures"), &fixtures.folder);
            fixtures.publish();
        }
    }
}
