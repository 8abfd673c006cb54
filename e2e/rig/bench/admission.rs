//! A server-side apply of a gated object, beside the same without extended entries.

use e2e::metrics::Metrics;
use e2e::objects::needs;
use e2e::support::sleep_millis;
use e2e::world::World;
use serde_json::{Value, json};

use super::report::{Target, median, ratio, timed};

pub fn run(w: &World) {
    // What follows a write would otherwise compete with the next one.
    w.sandbox.kill("kustomize-controller");
    for count in [1, 100] {
        let list =
            |entry: fn(&str) -> Value| (0..count).map(|index| entry(&format!("part-{index}"))).collect::<Value>();
        // A hundred entries make the object itself larger, so its baseline has as many native ones.
        let baseline = if count == 1 { "none" } else { "as many native" };
        let lists = [list(needs), if count == 1 { json!([]) } else { list(|name| json!({"name": name})) }];
        for (write, query) in [("creating", ""), ("repeated", ""), ("dry-run", "&dryRun=All")] {
            let mut samples = [Vec::new(), Vec::new()];
            for (index, side) in (0..100).flat_map(|index| [(index, 0), (index, 1)]) {
                let manifest = w.manifest(&format!("app-{count}-{side}-{index}"), lists[side].clone());
                samples[side].push(timed(|| drop(w.flux.apply_as("kustomize-controller", query, &manifest).unwrap())));
                sleep_millis(if write == "creating" { 60 } else { 5 });
            }
            let what = format!("{write} apply with {count} extended entries / {baseline}");
            ratio(&what, median(&samples[0]), median(&samples[1]), "ms", Target::AtMost(1.5));
        }
        if count == 1 {
            profile(w);
        }
    }
}

/// How much of a call of the webhook, as the API server times it, is spent in flux-deps.
fn profile(w: &World) {
    let mean = |metrics: Metrics, name: &str, labels: &[(&str, &str)]| {
        let [sum, count] = ["sum", "count"].map(|part| metrics.value(&format!("{name}_{part}"), labels).unwrap());
        1000.0 * sum / count
    };
    let inside = mean(w.sandbox.metrics(), "flux_deps_admission_duration_seconds", &[]);
    let server = Metrics(w.sandbox.kubectl(&["get", "--raw", "/metrics"]).unwrap());
    let call = mean(server, "apiserver_admission_webhook_admission_duration_seconds", &[("name", "gate.flux-deps.io")]);
    ratio("time in flux-deps / the API server's call of it, mean", inside, call, "ms", Target::None);
}
