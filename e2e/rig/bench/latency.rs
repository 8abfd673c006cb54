//! From a dependency being met to Flux's ConfigMap appearing on a watch.

use std::time::{Duration, Instant};

use e2e::cluster::{collection_path, path};
use e2e::objects::*;
use e2e::sandbox::flux_bin_dir;
use e2e::support::sleep_millis;
use e2e::world::World;
use serde_json::{Value, json};

use super::report::{Target, median, millis, ratio, worst};
use super::{first_seen, is_blocked, last_seen, restart_kustomize_controller};

const SAMPLES: usize = 30;

pub fn run(w: &World) {
    let [bare, gated, woken] = at_once(w);
    for (name, of) in [("median", median as fn(&[f64]) -> f64), ("worst", worst)] {
        ratio(&format!("extended entry / bare resume, {name}"), of(&gated), of(&bare), "ms", Target::AtMost(1.25));
        ratio(&format!("native entry, woken / bare resume, {name}"), of(&woken), of(&bare), "ms", Target::AtMost(1.5));
    }
    w.sandbox.kill("flux-deps");
    let compare = |peer: &str, samples: &[f64], seconds: u64| {
        let target = || if seconds == 5 { Target::AtLeast(10.0) } else { Target::None };
        ratio(
            &format!("{peer} polling at {seconds} s / extended entry, median"),
            median(samples),
            median(&gated),
            "ms",
            target(),
        );
        ratio(
            &format!("{peer} polling at {seconds} s / extended entry, worst"),
            worst(samples),
            worst(&gated),
            "ms",
            target(),
        );
    };
    for seconds in [30, 5, 1] {
        restart_kustomize_controller(w, seconds);
        compare("Flux", &polled(w, &format!("poll-{seconds}"), seconds, block_natively, meet_natively), seconds);
    }
    if ["flux-operator", "flux-operator-crds"].iter().all(|name| flux_bin_dir().unwrap().join(name).exists()) {
        w.sandbox.start_flux_operator();
        compare("flux-operator", &polled(w, "set", 5, block_resource_set, |w, name| w.provide(name)), 5);
    } else {
        println!("flux-operator is skipped: FLUX_BIN_DIR lacks flux-operator or flux-operator-crds/");
    }
}

/// The dependency is suspended and on another source, so that it is met exactly when its status is written.
fn block_natively(w: &World, name: &str) {
    let base = format!("{name}-base");
    w.apply_with(&base, json!([]), json!({"spec": {"suspend": true, "sourceRef": {"name": "absent"}}}));
    w.apply(name, json!([{"name": base}]));
    w.await_that(name, is_blocked);
}

fn meet_natively(w: &World, name: &str) {
    w.admin.set_status(&w.path(&format!("{name}-base")), ready_status("True", "Succeeded", &json!(1)));
}

/// The three ways that involve no polling, taking turns so that each meets the same conditions.
fn at_once(w: &World) -> [Vec<f64>; 3] {
    let name = |way: usize, index: usize| format!("way-{way}-{index}");
    for index in 0..=SAMPLES {
        w.apply_with(&name(0, index), json!([]), json!({"spec": {"suspend": true}}));
        w.hold(&name(1, index));
        block_natively(w, &name(2, index));
    }
    let (applied, mut samples) = (w.admin.watch(&collection_path(&config_map(&w.ns, ""))), [const { Vec::new() }; 3]);
    for (index, way) in (0..=SAMPLES).flat_map(|index| (0..3).map(move |way| (index, (way + index) % 3))) {
        sleep_millis(700);
        let (name, start) = (name(way, index), Instant::now());
        match way {
            0 => drop(w.admin.merge(&w.path(&name), &json!({"spec": {"suspend": false}})).unwrap()),
            1 => w.provide(&format!("{name}-dep")),
            _ => meet_natively(w, &name),
        }
        let end = last_seen(&applied, 1, |object| name_of(object) == format!("{name}-applied"));
        // The first round warms up.
        samples[way].extend((index > 0).then(|| millis(end - start)));
    }
    samples
}

/// Each dependency is met at a later point of its dependent's poll period than the one before.
fn polled(w: &World, prefix: &str, seconds: u64, block: fn(&World, &str), meet: fn(&World, &str)) -> Vec<f64> {
    let applied = w.admin.watch(&collection_path(&config_map(&w.ns, "")));
    let sample = |index: usize| {
        let name = format!("{prefix}-{index}");
        sleep_millis(600 * index as u64);
        block(w, &name);
        std::thread::sleep(Duration::from_secs(seconds).mul_f64((index as f64 + 0.5) / SAMPLES as f64));
        let start = Instant::now();
        meet(w, &name);
        (format!("{name}-applied"), start)
    };
    let starts: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..SAMPLES).map(|index| scope.spawn(move || sample(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let ends = first_seen(&applied, SAMPLES, |object| {
        name_of(object).starts_with(prefix) && name_of(object).ends_with("-applied")
    });
    starts.iter().map(|(name, start)| millis(ends[name] - *start)).collect()
}

fn block_resource_set(w: &World, name: &str) {
    let spec = json!({"dependsOn": [with(needs(name), json!({"namespace": w.ns}))], "resources": [config_map(&w.ns, &format!("{name}-applied"))]});
    let set: Value =
        w.admin.apply(&with(object("fluxcd.controlplane.io/v1", "ResourceSet", &w.ns, name), json!({"spec": spec})));
    e2e::support::until(|| Ok(is_blocked(&w.admin.get(&path(&set))?)));
}
