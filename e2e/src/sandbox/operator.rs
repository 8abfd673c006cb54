//! flux-operator, from `FLUX_BIN_DIR`.

use serde_json::json;

use super::{Sandbox, flux_bin_dir};
use crate::objects::{grant, service_account};

impl Sandbox {
    /// It runs as its chart has it: under a service account of Flux's namespace that may do anything.
    pub fn start_flux_operator(&self) {
        let folder = flux_bin_dir().expect("set FLUX_BIN_DIR to a folder with flux-operator");
        self.apply_manifests(&["-f"], &folder.join("flux-operator-crds"));
        let cluster = self.cluster();
        cluster.apply(&service_account("flux-system", "flux-operator"));
        let anything = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]);
        for object in grant("", "flux-operator", ("flux-system", "flux-operator"), anything) {
            cluster.apply(&object);
        }

        self.link("flux-operator", &folder.join("flux-operator"));
        let mut command = self.controller("flux-operator", "flux-operator", None);
        command.env("GODEBUG", "fips140=on").args(["--enable-leader-election=false", "--web-server-port=0"]);
        command.arg("--storage-path").arg(folder.join("flux-operator-data"));
        self.spawn("flux-operator", &mut command);
        self.await_readyz("flux-operator");
    }
}
