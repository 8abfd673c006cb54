//! P2 and P6 while flux-deps, or a part of its installation, is gone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::ensure;
use e2e::cluster::{code, path, text};
use e2e::git::Repository;
use e2e::objects::*;
use e2e::proxy::{Faults, Proxy};
use e2e::sandbox::{Options, Temporary};
use e2e::support::{eventually, sleep_millis, until, within};
use e2e::world::World;
use serde_json::{Value, json};

const WEBHOOK: &str = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/flux-deps";
const SECRET: &str = "/api/v1/namespaces/flux-system/secrets/flux-deps-webhook-tls";

fn two_replicas(flags: &[&str]) -> Temporary {
    Temporary::up(Options {
        two_replicas: true,
        flux_deps_flags: flags.iter().map(|flag| flag.to_string()).collect(),
        ..Options::default()
    })
}

fn await_health(w: &World, check: &str, healthy: f64) {
    w.await_metric("flux_deps_installation_healthy", &[("check", check)], Some(healthy));
}

/// Fails if any write that needs the webhook fails while `disturb` runs.
fn assert_admission_never_fails(w: &World, disturb: impl FnOnce() + Send) {
    let (done, manifest) = (AtomicBool::new(false), w.manifest("probe", json!([needs("a")])));
    std::thread::scope(|scope| {
        let disturbance = scope.spawn(disturb);
        while !done.swap(disturbance.is_finished(), Ordering::Relaxed) {
            assert!(is_held(&w.admin.apply_as("e2e", "&dryRun=All", &manifest).unwrap()));
            sleep_millis(20);
        }
    });
}

#[test]
fn while_it_is_down_only_gates_wait_and_a_restart_loses_nothing() {
    let sandbox = Temporary::up(Options::with_real_flux_if_there());
    let worlds = Kind::ALL.map(|kind| World::new(&sandbox, kind));
    for w in &worlds {
        ["released", "suspended", "lost"].iter().for_each(|name| drop(w.release(name)));
        ["held", "met"].iter().for_each(|name| drop(w.hold(name)));
        w.await_event("held", "Held by flux-deps");
        w.provide("once-dep");
        w.apply("once", json!([with(needs("once-dep"), json!({"once": true})), needs("met-dep")]));
        w.await_that("once", |object| object["metadata"]["annotations"]["flux-deps/met-once"].is_string());
    }
    sandbox.kill("flux-deps");
    for w in &worlds {
        let ungated = w.apply("ungated", json!([{"name": "released"}]));
        assert_eq!(ungated["spec"]["dependsOn"], json!([{"name": "released"}]));
        w.await_released("ungated");
        w.admin.merge(&w.path("released"), &request_reconcile()).unwrap();
        w.await_that("released", |object| !w.has_flux() || object["status"]["lastHandledReconcileAt"].is_string());
        w.suspend("suspended");
        assert_eq!(code(&w.try_apply(&w.manifest("new", json!([needs("a")]))).unwrap_err()), Some(500));
        assert_eq!(
            code(&w.admin.merge(&w.path("suspended"), &json!({"spec": {"suspend": false}})).unwrap_err()),
            Some(500)
        );
        w.provide("met-dep");
        w.withdraw("lost-dep");
        w.withdraw("once-dep");
    }
    let versions = || worlds.each_ref().map(|w| w.get("held")["metadata"]["resourceVersion"].clone());
    let before = versions();
    sandbox.up();
    for w in &worlds {
        w.await_released("met");
        w.await_released("once");
        w.await_held("lost", "not found");
        w.settle();
        assert!(is_suspended(&w.get("suspended")));
        assert_eq!(w.events("held").len(), 1);
    }
    assert_eq!(versions(), before);
    assert!(sandbox.log("flux-deps").lines().all(|line| {
        let entry: Value = serde_json::from_str(line).unwrap();
        ["level", "ts", "msg"].iter().all(|field| entry[field].is_string())
    }));
}

#[test]
fn the_other_replica_takes_over_after_a_kill_and_at_once_after_a_signal() {
    let sandbox = two_replicas(&[]);
    let w = World::new(&sandbox, Kind::Kustomization);
    let lease = "/apis/coordination.k8s.io/v1/namespaces/flux-system/leases";
    w.hold("first");
    let killed = sandbox.leader();
    sandbox.kill(killed);
    w.provide("first-dep");
    w.await_released("first");
    let duration =
        w.admin.get(&format!("{lease}/flux-deps-leader-election")).unwrap()["spec"]["leaseDurationSeconds"].as_u64();
    assert!(duration < Some(15), "a failover has to fit into 20 s");

    sandbox.start_replica(killed, None);
    w.hold("second");
    let (stopped, leases) = (sandbox.leader(), w.admin.watch(lease));
    assert_admission_never_fails(&w, || {
        sandbox.signal(stopped, "TERM");
        sandbox.await_exit(stopped);
    });
    assert!(leases.try_iter().any(|seen| seen.object["spec"]["holderIdentity"] == ""), "the lease was left to expire");
    w.provide("second-dep");
    w.await_released("second");
}

#[test]
fn a_leader_that_is_cut_off_stops_before_the_other_starts() {
    let sandbox = two_replicas(&[]);
    let (w, proxy, cut_off) =
        (World::new(&sandbox, Kind::Kustomization), Proxy::start(&sandbox, "flux-deps"), sandbox.leader());
    let other = sandbox.replicas().into_iter().find(|replica| *replica != cut_off).unwrap();
    sandbox.kill(cut_off);
    sandbox.start_replica(cut_off, Some(&proxy.kubeconfig));
    assert_eq!(sandbox.leader(), cut_off);
    proxy.set(Faults { partitioned: true, ..Faults::default() });
    let leads = |replica| sandbox.metrics_of(replica).unwrap().value("flux_deps_leader", &[]) == Some(1.0);
    until(|| Ok(leads(other)));
    assert!(!leads(cut_off));
    proxy.set(Faults::default());
    proxy.take_requests();
    w.release("app");
    let writes: Vec<_> = proxy.take_requests().into_iter().filter(|request| !request.starts_with("GET")).collect();
    assert!(writes.is_empty(), "{writes:?}");
}

#[test]
fn the_certificate_is_renewed_and_mended_with_no_failed_request() {
    let sandbox = two_replicas(&["--certificate-lifetime=21s"]);
    let w = World::new(&sandbox, Kind::Kustomization);
    let certificate = || eventually(|| w.admin.get(SECRET))["data"]["tls.crt"].clone();
    assert_admission_never_fails(&w, || {
        for _renewal in 0..2 {
            let old = certificate();
            until(|| Ok(certificate() != old));
        }
        sleep_millis(4000);
        w.admin.delete(SECRET).unwrap();
        certificate();
    });
    let wipe = json!([{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]);
    w.admin.send("PATCH", WEBHOOK, "application/json-patch+json", &wipe).unwrap();
    w.admin.merge(SECRET, &json!({"data": {"tls.crt": "Z2FyYmFnZQ=="}})).unwrap();
    until(|| Ok(w.admin.get(WEBHOOK)?["webhooks"][0]["clientConfig"]["caBundle"].is_string()));
    until(|| Ok(certificate() != "Z2FyYmFnZQ=="));
    eventually(|| w.try_apply(&w.manifest("app", json!([needs("a")]))));
    await_health(&w, "certificate", 1.0);
}

#[test]
fn a_deleted_or_resumed_anchor_is_mended() {
    let sandbox = Temporary::up(Options::with_real_flux_if_there());
    for kind in Kind::ALL {
        let (w, anchor) = (World::new(&sandbox, kind), kind.path("flux-system", "flux-deps-anchor"));
        let await_mended = |old: &Value| {
            within(Duration::from_secs(30), || {
                let now = w.admin.get(&anchor)?;
                let moved_on =
                    now["metadata"]["uid"] != old["metadata"]["uid"] || old["metadata"]["deletionTimestamp"].is_null();
                ensure!(moved_on && is_suspended(&now) && is_ready(&now), "{now}");
                Ok(())
            })
        };
        await_mended(&w.admin.merge(&anchor, &json!({"spec": {"suspend": false}})).unwrap());
        await_mended(&w.admin.delete(&anchor).unwrap());
        w.release("app");
        await_health(&w, "anchor", 1.0);
    }
}

#[test]
fn without_the_webhook_nothing_slips_through_and_nothing_is_deleted() {
    let sandbox = Temporary::up(Options::with_real_flux_if_there());
    let w = World::new(&sandbox, Kind::Kustomization);
    w.hold("held");
    let parent = w.has_flux().then(|| {
        let repository = Repository::new(&sandbox, &w.ns, "repo");
        repository.write("apps/all.yaml", &[w.manifest("child", json!([needs("a")]))]);
        repository.publish();
        w.provide("a");
        let parent = w.admin.apply(&with(repository.kustomization("parent", "apps"), json!({"spec": {"force": true}})));
        (parent, w.await_released("child")["metadata"]["uid"].clone())
    });
    w.admin.delete(WEBHOOK).unwrap();
    await_health(&w, "webhook", 0.0);

    let forbidden = |result: anyhow::Result<Value>| {
        let error = result.unwrap_err();
        assert!(code(&error) == Some(403) && !format!("{error:#}").contains("immutable"), "{error:#}");
    };
    until(|| Ok(w.admin.apply_as("e2e", "&dryRun=All", &w.manifest("new", json!([needs("a")]))).is_err()));
    forbidden(w.try_apply(&w.manifest("new", json!([needs("a")]))));
    forbidden(w.try_apply(&with(
        w.manifest("new", json!([])),
        json!({"metadata": {"annotations": {"flux-deps/wait-for": "[]"}}}),
    )));
    forbidden(w.admin.merge(&w.path("held"), &json!({"spec": {"suspend": false}})));
    if let Some((parent, uid)) = parent {
        w.admin.merge(&path(&parent), &request_reconcile()).unwrap();
        w.await_that("parent", |object| ready_message(object).contains("webhook did not see"));
        assert!(w.get("child")["metadata"]["uid"] == uid && w.is_applied("child"));
    }

    let binding = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/flux-deps-gate";
    w.admin.delete(binding).unwrap();
    eventually(|| w.try_apply(&w.manifest("stray", json!([needs("b")]))));
    w.provide("held-dep");
    sleep_millis(1000);
    assert!(is_held(&w.get("held")));
    sandbox.install();
    w.await_held("stray", "/b not found");
    w.await_released("held");
    await_health(&w, "webhook", 1.0);
}

#[test]
fn an_upgrade_that_drops_the_schema_patch_is_refused_and_gates_outlive_it() {
    let sandbox = Temporary::up(Options::with_real_flux_if_there());
    let w = World::new(&sandbox, Kind::Kustomization);
    w.hold("app");
    await_health(&w, "schema", 1.0);
    let stock = sandbox.dir.join("flux-system/gotk-components.yaml");
    let upgrade = || sandbox.kubectl(&["apply", "--server-side", "--force-conflicts", "-f", stock.to_str().unwrap()]);
    assert!(
        format!("{:#}", upgrade().unwrap_err())
            .contains("keep the flux-deps component in flux-system/kustomization.yaml")
    );

    w.admin.delete("/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/flux-deps-schema").unwrap();
    eventually(upgrade);
    await_health(&w, "schema", 0.0);
    assert!(sandbox.log("flux-deps").contains("lacks the schema patch"));
    assert!(text(&w.get("app")["metadata"]["annotations"]["flux-deps/depends-on"]).contains("app-dep"));
    w.provide("app-dep");
    w.await_released("app");
}

#[test]
fn a_cluster_may_lack_helm_releases_and_gain_them_later() {
    let sandbox = Temporary::up(Options::default());
    sandbox.kubectl(&["delete", "crd", "helmreleases.helm.toolkit.fluxcd.io"]).unwrap();
    sandbox.kill("flux-deps");
    sandbox.start_replica("flux-deps", None);
    let w = World::new(&sandbox, Kind::Kustomization);
    w.release("app");
    await_health(&w, "anchor", 1.0);
    sandbox.install();
    let w = World::new(&sandbox, Kind::HelmRelease);
    w.release("app");
    until(|| Ok(is_ready(&w.admin.get(&w.kind.path("flux-system", "flux-deps-anchor"))?)));
}

#[test]
fn a_shard_handles_only_the_objects_with_its_label() {
    let selecting = |selector: &str| Options {
        flux_deps_flags: vec![format!("--watch-label-selector={selector}")],
        ..Options::default()
    };
    let sandbox = Temporary::up(selecting("!sharding.fluxcd.io/key"));
    let w = World::new(&sandbox, Kind::Kustomization);
    w.provide("a");
    w.apply_with("sharded", json!([needs("a")]), json!({"metadata": {"labels": {"sharding.fluxcd.io/key": "one"}}}));
    w.settle();
    assert!(is_held(&w.get("sharded")));
    let shard = Options { two_replicas: true, ..selecting("sharding.fluxcd.io/key=one") };
    e2e::sandbox::Sandbox::at(&sandbox.dir, shard).start_replica("flux-deps-2", None);
    w.await_released("sharded");
    w.release("unsharded");
    assert_eq!(sandbox.metrics_of("flux-deps-2").unwrap().series("flux_deps_blocked", &[]).count(), 1);
}
