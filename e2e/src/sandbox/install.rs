//! Installs Flux's manifests and the shipped component, as `flux bootstrap` would find them in a repository.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::Sandbox;
use crate::cluster::text;
use crate::support::{copy_folder, eventually, project, run};

impl Sandbox {
    /// kustomize patches that send the API server's calls to a process on loopback. The name in the certificate stays
    /// that of the Service.
    pub fn loopback_patches(&self) -> Vec<Value> {
        let port = |hook| json!({"op": "add", "path": format!("/webhooks/{hook}/clientConfig/service/port"), "value": self.port("service")});
        let external =
            json!([{"op": "replace", "path": "/spec", "value": {"type": "ExternalName", "externalName": "localhost"}}]);
        vec![
            patch("Service", "flux-deps", external),
            patch("MutatingWebhookConfiguration", "flux-deps", json!([port(0), port(1)])),
        ]
    }

    /// The same for objects that something else is installing, once they are there.
    pub fn send_webhook_to_loopback(&self) {
        let external = json!({"spec": {"type": "ExternalName", "externalName": "localhost"}});
        eventually(|| self.cluster().merge("/api/v1/namespaces/flux-system/services/flux-deps", &external));
        let ports = self.loopback_patches().remove(1);
        let patch = ["patch", "mutatingwebhookconfiguration/flux-deps", "--type=json", "-p", text(&ports["patch"])];
        eventually(|| self.kubectl(&patch));
    }

    /// Applies Flux's manifests as they come.
    pub fn install_flux_alone(&self) {
        let file = self.dir.join("flux.yaml");
        fs::write(&file, self.flux(&["install", "--export"]).unwrap()).unwrap();
        self.apply_manifests(&["--field-manager=flux", "-f"], &file);
    }

    /// Writes a `flux-system` folder.
    pub fn write_flux_system(&self, folder: &Path) {
        copy_folder(&project().join("config"), &folder.join("flux-deps/config"));
        copy_folder(&project().join("crds"), &folder.join("flux-deps/crds"));
        fs::write(folder.join("gotk-components.yaml"), self.flux(&["install", "--export"]).unwrap()).unwrap();
        let mut patches = self.loopback_patches();
        for flag in &self.options.flux_flags {
            let add = json!([{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": flag}]);
            patches.push(patch("Deployment", "(kustomize|helm)-controller", add));
        }
        let kustomization =
            json!({"resources": ["gotk-components.yaml"], "components": ["flux-deps/config"], "patches": patches});
        fs::write(folder.join("kustomization.yaml"), serde_saphyr::to_string(&kustomization).unwrap()).unwrap();
    }

    pub fn install(&self) {
        let folder = self.dir.join("flux-system");
        self.write_flux_system(&folder);
        self.apply_manifests(&["--force-conflicts", "-k"], &folder);
    }

    /// Returns once their CRDs are served. The last flag is the one that takes the path.
    pub(super) fn apply_manifests(&self, flags: &[&str], path: &Path) {
        run(self.command("kubectl").args(["apply", "--server-side"]).args(flags).arg(path)).unwrap();
        self.kubectl(&["wait", "--for=condition=Established", "crd", "--all"]).unwrap();
    }
}

fn patch(kind: &str, name: &str, operations: Value) -> Value {
    json!({"target": {"kind": kind, "name": name}, "patch": operations.to_string()})
}
