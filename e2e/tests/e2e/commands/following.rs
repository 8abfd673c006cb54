//! `wait` and `status --watch`.

use e2e::sandbox::{Options, Temporary};
use e2e::support::eventually;

use super::*;

for_each_kind! {
    fn wait_shows_what_is_left_and_ends_on_release(w: &World) {
        let wait = Running::start(&mut command(w, &format!("wait {}/web", w.kind.short())));
        wait.await_line(&["waiting", "/web not found"]);
        w.apply("web", json!([needs("settings")]));
        wait.await_line(&["waiting", "/settings not found"]);
        w.provide("settings");
        assert!(wait.succeeds());
        assert!(!is_suspended(&w.get("web")));
        if !w.has_flux() {
            let ready = format!("wait {}/web --for ready --timeout 0", w.kind.short());
            assert_says(&failure(&mut command(w, &ready)), "no dependency holds it");
            mark_ready(w, "web");
        }
        output(w, &format!("wait {}/web --for ready", w.kind.short()));
        assert_eq!(w.is_applied("web"), w.has_flux());
    }
}

#[test]
fn wait_fails_with_the_cause_when_the_time_is_up() {
    let w = World::plain();
    hold(&w, "web", "settings");
    let error = failure(&mut command(&w, "wait ks/web --timeout 1s"));
    assert_says(&error, &format!("error: timed out after 1s: ConfigMap/{}/settings not found", w.ns));
}

#[test]
fn wait_does_not_end_before_flux_has_noticed_an_unmet_native_entry() {
    let w = World::plain();
    w.apply("web", json!([{"name": "infra"}]));
    assert_says(&failure(&mut command(&w, "wait ks/web --timeout 0")), "/infra not found");
}

#[test]
fn wait_and_watch_outlast_a_restart_of_the_api_server() {
    let sandbox = Temporary::up(Options::default());
    let w = World::new(&sandbox, Kind::Kustomization);
    hold(&w, "web", "settings");
    let [wait, watch] = ["wait ks/web", "status -w"].map(|words| Running::start(&mut command(&w, words)));
    for command in [&wait, &watch] {
        command.await_line(&["/settings not found"]);
    }
    sandbox.kill("kube-apiserver");
    for command in [&wait, &watch] {
        command.await_line(&["still trying"]);
    }
    sandbox.start_control_plane();
    eventually(|| w.admin.create(&config_map(&w.ns, "settings")));
    watch.await_line(&["ks/web ", " released "]);
    assert!(wait.succeeds());
}

#[test]
fn watch_prints_each_change_of_a_rollout() {
    let w = World::plain();
    hold(&w, "web", "settings");
    let (table, json) =
        (Running::start(&mut command(&w, "status -w")), Running::start(&mut command(&w, "status -w -o json")));
    let expect = |name: &str, state: &str| {
        table.await_line(&[&format!("ks/{name} "), &format!(" {state} ")]);
        let line = json.await_line(&[&format!(r#""name":"{name}","state":"{state}""#)]);
        assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["kind"], "Kustomization");
    };
    expect("web", "held");
    w.provide("settings");
    expect("web", "released");
    wait_natively(&w, "api", &w.ns, "web");
    expect("api", "waiting");
    mark_ready(&w, "api");
    expect("api", "released");
    w.admin.delete(&w.path("web")).unwrap();
    expect("web", "deleted");
}
