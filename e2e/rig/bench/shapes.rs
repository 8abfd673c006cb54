//! Each command and a scrape, as the number of objects grows and on unusual shapes.

use std::path::Path;
use std::time::Instant;

use e2e::objects::*;
use e2e::sandbox::{Options, Temporary};
use e2e::support::{in_parallel, run};
use e2e::world::World;
use serde_json::{Value, json};

use super::report::{Target, median_of_five, millis, ratio};
use super::{is_blocked, last_seen, populate};

/// Flux has nothing to do for held objects, and its start on each would only make the wait longer.
fn fresh() -> (Temporary, World) {
    let sandbox = Temporary::up(Options::default());
    let world = World::new(&sandbox, Kind::Kustomization);
    (sandbox, world)
}

/// Creates the dependents, and times everything that a user calls. The last is the one that `why` is asked about.
fn measure(w: &World, shape: &str, count: usize, entries: impl Fn(usize) -> Value + Sync) -> [f64; 2] {
    let manifest = |index: usize| w.manifest(&format!("app-{index}"), entries(index));
    populate(w, count, manifest, is_blocked);
    let folder = w.sandbox.dir.join("repository");
    std::fs::create_dir_all(&folder).unwrap();
    (0..count).for_each(|index| {
        write(&folder.join(format!("{index}.yaml")), &serde_saphyr::to_string(&manifest(index)).unwrap())
    });
    let stored = w.sandbox.dir.join("stored.yaml");
    write(&stored, &w.sandbox.kubectl(&["get", "ks", "-n", &w.ns, "-o", "yaml"]).unwrap());

    let last = format!("ks/app-{}", count - 1);
    let time = |args: &[&str]| {
        median_of_five(|| {
            // Only `check` may end in 1, which says that the held objects are not ready.
            let output = w.sandbox.command("flux-deps").args(args).output().unwrap();
            assert!(output.status.success() || (args[0] == "check" && !output.stdout.is_empty()), "{output:?}");
        })
    };
    let (status, why, graph) = (time(&["status", "-A"]), time(&["why", &last, "-n", &w.ns]), time(&["graph", "-A"]));
    let (lint, check) = (time(&["lint", folder.to_str().unwrap()]), time(&["check", "-f", stored.to_str().unwrap()]));
    let scrape = median_of_five(|| drop(w.sandbox.metrics_of("flux-deps").unwrap()));
    let watches = w.sandbox.metrics().value("flux_deps_watches", &[]).unwrap();
    println!(
        "{shape:<38} ms: status {status:.0}, why {why:.0}, graph {graph:.0}, lint {lint:.0}, check {check:.0}, scrape {scrape:.1}; \
         {:.1} MiB, {watches} watches, {} sockets",
        w.sandbox.resident_mib("flux-deps"),
        sockets(w)
    );
    [status, why]
}

fn write(file: &Path, text: &str) {
    std::fs::write(file, text).unwrap();
}

fn sockets(w: &World) -> String {
    let descriptors = format!("/proc/{}/fd", w.sandbox.pid("flux-deps").unwrap());
    let listing = run(std::process::Command::new("ls").args(["-l", &descriptors]));
    listing.map_or("unknown".into(), |listing| listing.matches("socket:").count().to_string())
}

pub fn commands() {
    for count in [50, 500, 5000] {
        let (sandbox, w) = fresh();
        let [status, why] =
            measure(&w, &format!("{count} objects"), count, |index| json!([needs(&format!("dep-{}", index / 10))]));
        let flux = median_of_five(|| drop(sandbox.flux(&["get", "ks", "-A"]).unwrap()));
        ratio(&format!("status / flux get ks -A, {count} objects"), status, flux, "ms", Target::AtMost(1.0));
        ratio(&format!("why / flux get ks -A, {count} objects"), why, flux, "ms", Target::AtMost(1.0));
    }
}

/// Measures a shape in which each dependent is released once all of `dependencies` exist.
fn measure_and_release(
    w: &World,
    shape: &str,
    count: usize,
    dependencies: &[Value],
    entries: impl Fn(usize) -> Value + Sync,
) {
    measure(w, shape, count, entries);
    let (changes, start) = (w.admin.watch(&w.kind.collection(&w.ns)), Instant::now());
    in_parallel(dependencies.len(), |index| drop(w.admin.apply(&dependencies[index])));
    let met = Instant::now();
    let end = last_seen(&changes, count, |object| !is_suspended(object));
    let (creating, lag) = (millis(met - start), millis(end.saturating_duration_since(met)));
    let resident = w.sandbox.resident_mib("flux-deps");
    // Now that the dependencies exist, this has to read and judge each.
    let graph = median_of_five(|| drop(w.sandbox.flux_deps(&["graph", "-A"]).unwrap()));
    println!(
        "{:<38} made in {creating:.0} ms, all released {lag:.0} ms later; {resident:.1} MiB; graph {graph:.0} ms",
        ""
    );
}

fn entry_for(object: &Value) -> Value {
    let metadata = &object["metadata"];
    json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "name": metadata["name"], "namespace": metadata["namespace"], "ready": false})
}

pub fn untuned() {
    let (sandbox, w) = fresh();
    let before = |index: usize| {
        index.checked_sub(1).map_or(needs("root"), |before| json!({"name": format!("app-{before}"), "once": true}))
    };
    measure(&w, "a chain of 5,000", 5000, |index| json!([before(index)]));
    drop(sandbox);

    let (sandbox, w) = fresh();
    measure_and_release(&w, "5,000 wait for one", 5000, &[config_map(&w.ns, "a")], |_| json!([needs("a")]));
    drop(sandbox);

    let (sandbox, w) = fresh();
    let parts: Vec<_> = (0..100).map(|index| config_map(&w.ns, &format!("part-{index}"))).collect();
    measure_and_release(&w, "100 entries on each of 50", 50, &parts, |_| parts.iter().map(entry_for).collect());
    drop(sandbox);

    let (sandbox, w) = fresh();
    in_parallel(200, |index| w.admin.install_crd(&crd("example.com", &format!("Kind{index}"), "Namespaced", &["v1"])));
    let things: Vec<_> = (0..200).map(|index| object("example.com/v1", &format!("Kind{index}"), &w.ns, "a")).collect();
    measure_and_release(&w, "200 kinds", 200, &things, |index| json!([entry_for(&things[index])]));
    drop(sandbox);

    let (sandbox, w) = fresh();
    let large =
        |index| with(config_map(&w.ns, &format!("large-{index}")), json!({"data": {"text": "x".repeat(1_000_000)}}));
    let reading =
        |index| json!([with(needs(&format!("large-{index}")), json!({"readyExpr": "dep.data.text.endsWith('x')"}))]);
    measure_and_release(&w, "100 dependencies of 1 MiB", 100, &(0..100).map(large).collect::<Vec<_>>(), reading);
    drop(sandbox);

    for kind in ["ConfigMap", "Secret"] {
        let (_sandbox, w) = fresh();
        in_parallel(500, |index| drop(w.admin.apply(&namespace(&format!("team-{index}")))));
        let spread: Vec<_> = (0..5000)
            .map(|index| object("v1", kind, &format!("team-{}", index % 500), &format!("dep-{index}")))
            .collect();
        measure_and_release(&w, &format!("5,000 {kind}s in 500 namespaces"), 5000, &spread, |index| {
            json!([entry_for(&spread[index])])
        });
    }
}
