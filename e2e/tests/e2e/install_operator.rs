//! flux-operator installs and upgrades Flux, after the chart, and one parent applies every app.

use anyhow::ensure;
use e2e::cluster::{path, text};
use e2e::git::Repository;
use e2e::install_page::{block, follow, shell};
use e2e::objects::*;
use e2e::sandbox::{Options, Temporary};
use e2e::support::{copy_folder, eventually, project, yaml};
use e2e::world::World;
use serde_json::{Value, json};

use crate::removal::assert_nothing_is_left;

#[test]
#[cfg_attr(not(has_flux_operator_data), ignore = "needs flux-operator and its manifests in FLUX_BIN_DIR")]
fn a_flux_instance_brings_the_patch_keeps_holds_through_an_upgrade_and_lets_flux_deps_go() {
    let sandbox = Temporary::empty(Options::with_real_flux());
    sandbox.start_control_plane();
    follow(&sandbox, project(), "helm upgrade").unwrap();
    sandbox.send_webhook_to_loopback();
    sandbox.start_replica("flux-deps", None);

    let (cluster, git) = (sandbox.cluster(), Repository::new(&sandbox, "flux-system", "flux-system"));
    let app = |name: &str, entries: Value| {
        with(git.kustomization(name, "./app"), json!({"spec": {"targetNamespace": "default", "dependsOn": entries}}))
    };
    let publish_apps = |entries: Value| {
        git.write("apps/apps.yaml", &["held", "paused"].map(|name| app(name, entries.clone())));
        git.commit()
    };
    copy_folder(&project().join("e2e/fixtures/app"), &git.folder.join("app"));
    publish_apps(json!([needs("settings")]));
    sandbox.start_git_server();

    sandbox.start_flux_operator();
    let sync =
        json!({"kind": "GitRepository", "url": git.source["spec"]["url"], "ref": "refs/heads/main", "path": "apps"});
    // No kubelet runs Flux's Deployments, so there is nothing to wait for.
    let instance = with(yaml(&block("kind: FluxInstance")), json!({"spec": {"sync": sync, "wait": false}}));
    let await_instance = |holds: &dyn Fn(&Value) -> bool| {
        eventually(|| {
            let now = cluster.get(&path(&instance))?;
            ensure!(holds(&now), "{}", now["status"]["conditions"]);
            Ok(())
        })
    };
    let await_flux = |version: &str| {
        let runs = |now: &Value| text(&now["status"]["lastAppliedRevision"]).starts_with(version);
        await_instance(&|now| condition(now, "Ready")["status"] == "True" && runs(now));
    };
    cluster.apply(&instance);
    await_flux("v2.8.");
    sandbox.start_flux();
    let w = World { ns: "flux-system".into(), ..World::new(&sandbox, Kind::Kustomization) };
    w.await_held("held", "settings not found");
    w.await_held("paused", "settings not found");
    w.suspend("paused");
    eventually(|| sandbox.flux_deps(&["doctor"]));

    // A minor upgrade sends every object the same empty patch as `flux suspend`.
    cluster.merge(&path(&instance), &json!({"spec": {"distribution": {"version": "2.9.x"}}})).unwrap();
    await_flux("v2.9.");
    assert!(sandbox.log("flux-operator").contains("CRD migrated kustomizations"));
    eventually(|| sandbox.flux_deps(&["doctor"]));
    assert!(is_held(&w.get("held")));
    w.provide("settings");
    w.await_that("held", is_ready);
    assert!(is_suspended(&w.get("paused")) && !is_held(&w.get("paused")));

    let revision = publish_apps(json!([]));
    sandbox.flux(&["reconcile", "source", "git", "flux-system"]).unwrap();
    w.await_that("flux-system", |root| root["status"]["lastAppliedRevision"] == *format!("refs/heads/{revision}"));
    cluster.merge(&path(&instance), &json!({"spec": {"kustomize": null}})).unwrap();
    await_instance(&|now| ready_message(now).contains("would drop the flux-deps schema patch"));
    sandbox.flux_deps(&["uninstall", "--yes"]).unwrap();
    shell(&sandbox, &sandbox.dir, "helm uninstall flux-deps -n flux-system").unwrap();
    await_flux("v2.9.");
    assert!(is_suspended(&w.get("paused")));
    assert_nothing_is_left(&sandbox);
}
