//! What is posted to Flux's notification-controller.

use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use anyhow::ensure;
use chrono::{DateTime, Utc};
use e2e::cluster::{path, text};
use e2e::objects::*;
use e2e::sandbox::{Options, Temporary, flux_bin_dir};
use e2e::support::{eventually, free_port, serve};
use e2e::world::World;
use serde_json::{Value, json};

/// Keeps what is posted to a loopback port.
struct Receiver {
    port: u16,
    events: Arc<Mutex<Vec<Value>>>,
}

impl Receiver {
    fn start() -> Self {
        let (port, events) = (free_port(), Arc::<Mutex<Vec<Value>>>::default());
        let kept = events.clone();
        let keep = async move |body: String| kept.lock().unwrap().push(serde_json::from_str(&body).unwrap());
        serve(port, axum::Router::new().route("/", axum::routing::post(keep)));
        Self { port, events }
    }

    /// Waits until all that it got about a dependent, each as `severity reason`, is this.
    #[track_caller]
    fn await_about(&self, name: &str, expected: &[&str]) -> Vec<Value> {
        eventually(|| {
            let mut events = self.events.lock().unwrap().clone();
            events.retain(|event| event["involvedObject"]["name"] == name);
            let brief = |event: &Value| format!("{} {}", text(&event["severity"]), text(&event["reason"]));
            ensure!(events.iter().map(brief).eq(expected.iter().copied()), "{events:#?}");
            Ok(events)
        })
    }
}

const OVERDUE: &str = "error DependencyNotReady";
const CLEARED: &str = "info DependenciesMet";

fn notifying(port: u16, grace: &str) -> Temporary {
    let flux_deps_flags = vec![format!("--events-addr=http://127.0.0.1:{port}/"), format!("--notify-after={grace}")];
    Temporary::up(Options { flux_deps_flags, ..Options::default() })
}

/// A new leader presumes that whatever was due at the Lease's last renewal has been sent.
fn restart_after_a_renewal(w: &World) {
    let now = Utc::now();
    eventually(|| {
        let lease =
            w.admin.get("/apis/coordination.k8s.io/v1/namespaces/flux-system/leases/flux-deps-leader-election")?;
        ensure!(text(&lease["spec"]["renewTime"]).parse::<DateTime<Utc>>()? > now, "not renewed yet");
        Ok(())
    });
    w.sandbox.kill("flux-deps");
    w.sandbox.start_flux_deps();
    w.settle();
}

#[test]
fn a_short_wait_is_not_told_and_a_failure_or_a_deadlock_is_told_once_and_cleared() {
    let receiver = Receiver::start();
    let sandbox = notifying(receiver.port, "1h");
    let w = World::new(&sandbox, Kind::Kustomization);
    w.apply("short", json!([needs("settings")]));
    w.await_held("short", "not found");
    w.provide("settings");
    w.await_released("short");

    let containers = json!({"spec": {"containers": [{"name": "db", "image": "db"}]}});
    let pod = path(&w.admin.apply(&with(object("v1", "Pod", &w.ns, "db"), containers)));
    w.admin.set_status(&pod, json!({"phase": "Failed"}));
    w.apply("failed", json!([{"kind": "Pod", "name": "db"}]));
    w.apply("loop", json!([{"kind": "HelmRelease", "name": "chart"}]));
    let chart = |waits_for| json!([{"kind": "Kustomization", "name": waits_for}]);
    w.admin.apply(&Kind::HelmRelease.dependent(&w.ns, "chart", chart("loop")));
    w.admin.apply(&Kind::HelmRelease.dependent(&w.ns, "behind-failed", chart("failed")));
    w.admin.apply(&Kind::HelmRelease.dependent(&w.ns, "behind-loop", chart("loop")));
    let alarms = [("failed", "error DependencyFailed"), ("loop", "error DependencyDeadlock")];
    for (name, alarm) in alarms {
        receiver.await_about(name, &[alarm]);
    }

    restart_after_a_renewal(&w);
    for (name, alarm) in alarms {
        w.apply(name, json!([needs("settings")]));
        receiver.await_about(name, &[alarm, CLEARED]);
    }
    // Messages come in order, so any about these would be here by now.
    for name in ["short", "behind-failed", "behind-loop"] {
        receiver.await_about(name, &[]);
    }
}

#[test]
fn an_overdue_wait_is_told_once_through_a_restart_and_then_cleared() {
    let receiver = Receiver::start();
    let sandbox = notifying(receiver.port, "2s");
    let w = World::new(&sandbox, Kind::HelmRelease);
    let uid = &w.apply("app", json!([needs("settings")]))["metadata"]["uid"];
    let event = &receiver.await_about("app", &[OVERDUE])[0];
    let involved = json!({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "namespace": w.ns, "name": "app", "uid": uid});
    assert_eq!((&event["involvedObject"], text(&event["reportingController"])), (&involved, "flux-deps"));
    assert!(text(&event["message"]).ends_with(&format!("ConfigMap/{}/settings not found", w.ns)), "{event}");
    assert!(text(&event["timestamp"]).parse::<DateTime<Utc>>().is_ok(), "{event}");

    restart_after_a_renewal(&w);
    w.provide("settings");
    receiver.await_about("app", &[OVERDUE, CLEARED]);
}

#[test]
fn a_receiver_that_never_answers_keeps_nothing_from_being_released() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let sandbox = notifying(silent.local_addr().unwrap().port(), "1s");
    let w = World::new(&sandbox, Kind::Kustomization);
    // Their posts take many times longer to time out than a test waits.
    let names: Vec<_> = (0..30).map(|index| format!("app-{index}")).collect();
    names.iter().for_each(|name| drop(w.apply(name, json!([needs("settings")]))));
    eventually(|| {
        let errors = sandbox.metrics().value("flux_deps_errors_total", &[("operation", "notify")]);
        ensure!(errors > Some(0.0), "no post has failed yet");
        Ok(())
    });
    w.provide("settings");
    names.iter().for_each(|name| drop(w.await_released(name)));
}

#[test]
#[cfg_attr(not(has_notification_controller), ignore = "needs notification-controller in FLUX_BIN_DIR")]
fn notification_controller_forwards_a_wait_and_its_end_to_the_provider_of_an_alert() {
    const NAME: &str = "notification-controller";
    let (provider, events_port) = (Receiver::start(), free_port());
    let sandbox = notifying(events_port, "1s");
    let w = World::new(&sandbox, Kind::Kustomization);
    let sources = Kind::ALL.map(|kind| json!({"kind": kind.name(), "name": "*"}));
    for (kind, spec) in [
        ("Provider", json!({"type": "generic", "address": format!("http://127.0.0.1:{}/", provider.port)})),
        ("Alert", json!({"providerRef": {"name": "on-call"}, "eventSources": sources})),
    ] {
        w.admin.apply(&with(
            object("notification.toolkit.fluxcd.io/v1beta3", kind, &w.ns, "on-call"),
            json!({"spec": spec}),
        ));
    }
    sandbox.link(NAME, &flux_bin_dir().unwrap().join(NAME));
    let addresses =
        [format!("--events-addr=127.0.0.1:{events_port}"), format!("--receiverAddr=127.0.0.1:{}", free_port())];
    sandbox.start_flux_controller(NAME, None, &[&addresses[0], &addresses[1]]);

    for kind in Kind::ALL {
        w.admin.apply(&kind.dependent(&w.ns, kind.short(), json!([needs(kind.short())])));
        let event = &provider.await_about(kind.short(), &[OVERDUE])[0];
        assert!(text(&event["message"]).starts_with("Held by flux-deps"), "{event}");
        w.provide(kind.short());
        provider.await_about(kind.short(), &[OVERDUE, CLEARED]);
    }
}
