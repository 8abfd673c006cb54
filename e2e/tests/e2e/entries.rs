//! What entries mean.

use e2e::cluster::path;
use e2e::objects::*;
use e2e::world::World;
use serde_json::{Value, json};

fn expression(name: &str, text: &str) -> Value {
    with(needs(name), json!({"readyExpr": text}))
}

#[test]
fn an_existing_crd_releases() {
    let w = World::plain();
    let name = "kustomizations.kustomize.toolkit.fluxcd.io";
    w.apply(
        "app",
        json!([{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "name": name}]),
    );
    w.await_released("app");
}

#[test]
fn each_missing_object_is_named_as_not_found() {
    let w = World::plain();
    w.apply("app", json!([{"kind": "CustomResourceDefinition", "name": "a.b.io"}, needs("settings"), {"kind": "Pod", "name": "db"}]));
    let ns = &w.ns;
    w.await_held(
        "app",
        &format!("CustomResourceDefinition/a.b.io not found; ConfigMap/{ns}/settings not found; Pod/{ns}/db not found"),
    );
}

#[test]
fn a_pod_holds_until_it_is_ready_unless_it_need_only_exist() {
    let w = World::plain();
    let pod = w.admin.apply(&with(
        object("v1", "Pod", &w.ns, "db"),
        json!({"spec": {"containers": [{"name": "db", "image": "db"}]}}),
    ));
    let status = |ready| json!({"phase": "Running", "conditions": [{"type": "Ready", "status": ready}]});
    w.admin.set_status(&path(&pod), status("False"));
    w.apply("app", json!([{"kind": "Pod", "name": "db"}]));
    w.apply("lax", json!([{"kind": "Pod", "name": "db", "ready": false, "readyExpr": "not evaluated ("}]));
    w.await_held("app", &format!("Pod/{}/db not ready: ", w.ns));
    w.await_released("lax");
    w.admin.set_status(&path(&pod), status("True"));
    w.await_released("app");
}

#[test]
fn an_expression_decides_and_an_evaluation_error_means_not_yet() {
    let w = World::plain();
    w.provide("settings");
    for (name, text) in [("has", "has(dep.data)"), ("lacks", "!has(dep.data)"), ("error", "dep.data.mode == 'on'")] {
        w.apply(name, json!([expression("settings", text)]));
    }
    w.await_released("lacks");
    w.await_held("has", "not ready");
    assert!(condition(&w.await_held("error", "not ready"), "Stalled").is_null());
    w.admin.apply(&with(config_map(&w.ns, "settings"), json!({"data": {"mode": "on"}})));
    w.await_released("has");
    w.await_released("error");
    w.await_held("lacks", "not ready");
}

#[test]
fn an_invalid_entry_stalls_its_own_object_until_it_is_mended() {
    let w = World::plain();
    w.provide("settings");
    for (entry, cause) in [
        (expression("settings", "dep.data ==="), "readyExpr: "),
        (expression("settings", "status.phase == 'x'"), "dep.status"),
        (json!({"kind": "configmap", "name": "settings"}), "write ConfigMap"),
        (json!({"apiVersion": "apps", "kind": "Deployment", "name": "settings"}), "apiVersion must be"),
        (json!({"kind": "ConfigMap", "name": "../settings"}), "name must be"),
        (json!({"kind": "Event", "name": "settings"}), "one of v1, events.k8s.io/v1"),
    ] {
        w.apply("app", json!([entry]));
        let stalled = condition(&w.await_held("app", cause), "Stalled").clone();
        assert_eq!(stalled["status"], "True");
        assert!(stalled["message"].as_str().unwrap().contains("settings is an invalid entry"), "{stalled}");
        w.await_gauge("flux_deps_stalled", "app", Some(1.0));
        w.apply("app", json!([needs("settings")]));
        assert!(condition(&w.await_released("app"), "Stalled").is_null());
    }
}

#[test]
fn a_workload_waits_for_its_service_account_and_a_cluster_role() {
    let w = World::plain();
    let role = format!("system:{},a=b", w.ns);
    w.apply("app", json!([
        {"apiVersion": "v1", "kind": "ServiceAccount", "name": "app", "ready": false},
        {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "name": role, "namespace": "ignored", "ready": false},
    ]));
    w.await_held("app", "ServiceAccount/");
    w.admin.apply(&service_account(&w.ns, "app"));
    w.await_held("app", &format!("met: ClusterRole/{role} not found"));
    w.admin.create(&object("rbac.authorization.k8s.io/v1", "ClusterRole", "", &role)).unwrap();
    w.await_released("app");
}

#[test]
fn a_cluster_issuer_is_awaited_from_before_its_crd_exists() {
    let w = World::plain();
    w.apply("app", json!([{"apiVersion": "cert-manager.io/v1", "kind": "ClusterIssuer", "name": "acme"}]));
    w.await_held("app", "acme not found: the kind is not installed");
    w.await_gauge("flux_deps_blocked", "app", Some(1.0));
    w.admin.install_crd(&crd("cert-manager.io", "ClusterIssuer", "Cluster", &["v1"]));
    w.await_held("app", "ClusterIssuer/acme not found");
    let issuer = w.admin.apply(&object("cert-manager.io/v1", "ClusterIssuer", "", "acme"));
    w.await_held("app", "ClusterIssuer/acme not ready");
    w.admin.set_status(&path(&issuer), ready_status("True", "Registered", &json!(1)));
    w.await_released("app");

    w.await_gauge("flux_deps_blocked", "app", Some(0.0));
    w.await_event("app", "DependenciesMet");
    let reasons: Vec<_> = w.events("app").iter().map(|event| event.split(':').next().unwrap().to_owned()).collect();
    assert_eq!(reasons, ["DependencyNotReady", "DependenciesMet"]);
    w.admin.delete(&w.path("app")).unwrap();
    w.await_gauge("flux_deps_blocked", "app", None);
}

#[test]
fn a_dependency_may_be_in_a_namespace_that_does_not_exist_yet() {
    let w = World::plain();
    let later = format!("{}-later", w.ns);
    w.apply("app", json!([{"kind": "Secret", "name": "db", "namespace": later}]));
    w.await_held("app", &format!("Secret/{later}/db not found"));
    w.admin.apply(&namespace(&later));
    w.admin.apply(&object("v1", "Secret", &later, "db"));
    w.await_released("app");
}

#[test]
fn an_object_that_is_being_deleted_satisfies_nothing() {
    let w = World::plain();
    w.admin.apply(&with(config_map(&w.ns, "going"), json!({"metadata": {"finalizers": ["example.com/keep"]}})));
    w.withdraw("going");
    w.apply("app", json!([with(needs("going"), json!({"ready": false}))]));
    w.await_held("app", "it is being deleted");
}

#[test]
fn many_objects_of_a_kind_are_followed_whether_they_share_a_watch_or_not() {
    let w = World::plain();
    for kind in ["ServiceAccount", "Secret"] {
        let names: Vec<_> = (0..120).map(|index| format!("part-{index}")).collect();
        w.apply("app", names.iter().map(|name| json!({"kind": kind, "name": name})).collect());
        assert_eq!(ready_message(&w.await_held("app", kind)).matches("not found").count(), 120);
        names.iter().for_each(|name| drop(w.admin.apply(&object("v1", kind, &w.ns, name))));
        w.await_released("app");
    }
}

#[test]
fn once_outlives_the_job_and_ends_when_the_entry_changes() {
    let w = World::plain();
    let template = json!({"spec": {"restartPolicy": "Never", "containers": [{"name": "job", "image": "job"}]}});
    let job =
        w.admin.apply(&with(object("batch/v1", "Job", &w.ns, "migrate"), json!({"spec": {"template": template}})));
    let entry = json!({"kind": "Job", "name": "migrate", "once": true});
    w.apply("app", json!([entry, needs("settings")]));
    w.await_held("app", "migrate not ready");
    w.admin.set_status(&path(&job), w.admin.completed_job());
    w.await_held("app", "met: ConfigMap");
    w.admin.delete(&format!("{}?propagationPolicy=Background", path(&job))).unwrap();
    w.provide("settings");
    w.await_released("app");

    w.apply("app", json!([with(entry.clone(), json!({"name": "migrate-2"}))]));
    w.await_held("app", "migrate-2 not found");
    w.apply("app", json!([entry]));
    w.await_held("app", "migrate not found");
}

#[test]
fn a_readiness_rule_takes_effect_at_once_and_a_broken_one_holds_only_its_kind() {
    let w = World::plain();
    w.admin.install_crd(&crd("rules.example.com", "Widget", "Namespaced", &["v1"]));
    let widget = w.admin.apply(&object("rules.example.com/v1", "Widget", &w.ns, "a"));
    w.provide("settings");
    w.apply("app", json!([{"kind": "Widget", "name": "a"}]));
    w.apply("other", json!([needs("settings")]));
    w.await_held("app", "ready: false");

    let rule = |current: &str| {
        let spec = json!({"apiVersion": "rules.example.com/v1", "kind": "Widget", "current": current, "failed": "status.mood == 'sad'"});
        w.admin.apply(&with(object("flux-deps.io/v1alpha1", "ReadinessRule", "", "widgets"), json!({"spec": spec})))
    };
    let await_status = |rule: &Value, status: &str| {
        e2e::support::eventually(|| {
            let stored = w.admin.get(&path(rule))?;
            anyhow::ensure!(condition(&stored, "Ready")["status"] == status, "{stored}");
            assert_eq!(stored["status"]["observedGeneration"], rule["metadata"]["generation"]);
            Ok(())
        })
    };
    w.admin.set_status(&path(&widget), json!({"mood": "sad"}));
    await_status(&rule("status.mood == 'glad'"), "True");
    w.await_held("app", "not ready: failed");
    w.await_metric("flux_deps_dependency_unmet", &[("namespace", &w.ns), ("reason", "Failed")], Some(1.0));
    w.admin.set_status(&path(&widget), json!({"mood": "glad"}));
    w.await_released("app");

    await_status(&rule("status.mood =="), "False");
    w.await_held("app", "widgets");
    assert!(!is_suspended(&w.get("other")));
    w.admin.delete(&path(&rule("true"))).unwrap();
    w.await_released("app");
}
