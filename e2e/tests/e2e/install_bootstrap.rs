//! Flux manages itself and flux-deps from Git.

use std::fs;

use anyhow::ensure;
use e2e::cluster::{items, path, text};
use e2e::git::Repository;
use e2e::install_page::{block, follow, shell};
use e2e::objects::*;
use e2e::sandbox::{Options, Sandbox, Temporary};
use e2e::support::{copy_folder, eventually, project, sleep_millis, yaml};
use e2e::world::World;
use serde_json::json;

use crate::removal::assert_nothing_is_left;

/// Runs `flux bootstrap`, and meanwhile does `start` and reports each Deployment as available, as a kubelet would.
fn bootstrap(sandbox: &Sandbox, git: &Repository, start: impl FnOnce()) {
    let url = text(&git.source["spec"]["url"]);
    let script = format!("flux bootstrap git --url={url} --path=cluster --allow-insecure-http --token-auth -p none -s");
    let cluster = sandbox.cluster();
    std::thread::scope(|scope| {
        let command = scope.spawn(|| shell(sandbox, &sandbox.dir, &script));
        start();
        while !command.is_finished() {
            let deployments = cluster.get("/apis/apps/v1/namespaces/flux-system/deployments").unwrap();
            for deployment in items(&deployments["items"]) {
                let status = rolled_out(&deployment["spec"]["replicas"], &deployment["metadata"]["generation"]);
                cluster.set_status(&path(&object("apps/v1", "Deployment", "flux-system", name_of(deployment))), status);
            }
            sleep_millis(500);
        }
        command.join().unwrap().unwrap();
    });
}

real_flux! {
    fn a_fresh_cluster_converges_keeps_the_patch_and_lets_flux_deps_go_in_the_documented_order() {
        let sandbox = Temporary::empty(Options::with_real_flux());
        sandbox.start_control_plane();
        let (cluster, git) = (sandbox.cluster(), Repository::new(&sandbox, "flux-system", "flux-system"));
        let folder = git.folder.join("cluster");
        let root = git.kustomization("flux-system", "./cluster");
        let apps = with(git.kustomization("apps", "./apps"), json!({"spec": {"retryInterval": "1s"}}));
        let app = with(git.kustomization("app", "./app"), json!({"spec": {"targetNamespace": "flux-system"}}));
        git.write("cluster/apps.yaml", std::slice::from_ref(&apps));
        git.write("apps/app.yaml", &[with(app.clone(), json!({"spec": {"dependsOn": [needs("settings")]}}))]);
        copy_folder(&project().join("e2e/fixtures/app"), &git.folder.join("app"));
        git.write("cluster/flux-system/gotk-sync.yaml", &[git.source.clone(), root.clone()]);
        follow(&sandbox, &folder, "--export=component").unwrap();
        let mut kustomization = with(yaml(&block("gotk-sync.yaml")), json!({"patches": sandbox.loopback_patches()}));
        let kustomization_file = folder.join("flux-system/kustomization.yaml");
        fs::write(&kustomization_file, kustomization.to_string()).unwrap();

        git.commit();
        git.accept_pushes();
        sandbox.start_git_server();
        bootstrap(&sandbox, &git, || {
            eventually(|| cluster.get(&path(&root)));
            sandbox.start_flux();
        });
        let w = World { ns: "flux-system".into(), ..World::new(&sandbox, Kind::Kustomization) };
        w.await_that("apps", |apps| ready_message(apps).contains("failed calling webhook"));
        sandbox.start_replica("flux-deps", None);
        w.await_held("app", "settings not found");
        w.provide("settings");
        w.await_that("app", is_ready);
        let report = eventually(|| sandbox.flux_deps(&["doctor"]));
        assert!(report.contains("Kustomization/flux-system/flux-system installs flux-deps"), "{report}");

        let publish = |name: &str| {
            let revision = git.publish();
            w.await_that(name, |object| is_ready(object) && object["status"]["lastAppliedRevision"] == *revision);
        };
        let versions = || {
            let objects = ["mutatingwebhookconfiguration/flux-deps", "crd/kustomizations.kustomize.toolkit.fluxcd.io"];
            objects.map(|object| sandbox.kubectl(&["get", object, "-o", "jsonpath={.metadata.resourceVersion}"]).unwrap())
        };
        let before = versions();
        bootstrap(&sandbox, &git, || ());
        assert_eq!(yaml(&fs::read_to_string(&kustomization_file).unwrap()), kustomization);
        publish("flux-system");
        assert_eq!(versions(), before, "Flux wrote the caBundle or the schema again");
        let refusal = sandbox.flux_deps(&["install"]).unwrap_err().to_string();
        assert!(refusal.contains("would undo this"), "{refusal}");

        git.write("apps/app.yaml", std::slice::from_ref(&app));
        publish("apps");
        let refusal = sandbox.flux_deps(&["uninstall", "--yes"]).unwrap_err().to_string();
        assert!(refusal.contains("flux suspend ks flux-system -n flux-system"), "{refusal}");
        let removal = follow(&sandbox, &folder, "flux suspend kustomization").unwrap();
        assert!(removal.contains("then resume Kustomization/flux-system/flux-system"), "{removal}");
        fs::remove_dir_all(folder.join("flux-system/flux-deps")).unwrap();
        kustomization["components"].take();
        kustomization["patches"].take();
        fs::write(&kustomization_file, kustomization.to_string()).unwrap();
        let revision = git.publish();
        follow(&sandbox, &folder, "flux resume kustomization").unwrap();
        eventually(|| {
            for object in [&root, &apps, &app] {
                let object = cluster.get(&path(object))?;
                ensure!(is_ready(&object) && text(&object["status"]["lastAppliedRevision"]) == revision, "{}", object["status"]);
            }
            Ok(())
        });
        assert_nothing_is_left(&sandbox);
    }
}
