//! The manifests in the README, the reference, the recipes and the page on security, applied as they are written.

use e2e::cluster::{path, text};
use e2e::manual::{blocks_in, page};
use e2e::objects::*;
use e2e::sandbox::{Options, Temporary};
use e2e::support::yaml;
use e2e::world::{WITHOUT_FLUX, World};
use serde_json::{Value, json};

/// Every object that an entry in those pages names, with a status in which it is ready.
fn dependencies(w: &World) -> Vec<(Value, Value)> {
    let ns = &w.ns;
    let ready = || ready_status("True", "Succeeded", &json!(1));
    let conditions =
        |types: &[&str]| types.iter().map(|type_| json!({"type": type_, "status": "True"})).collect::<Value>();
    let pod = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    let job = with(pod.clone(), json!({"spec": {"restartPolicy": "Never"}}));
    vec![
        (Kind::HelmRelease.dependent("cert-manager", "cert-manager", Value::Null), ready()),
        (crd("cert-manager.io", "Certificate", "Namespaced", &["v1"]), Value::Null),
        (object("cert-manager.io/v1", "ClusterIssuer", "", "letsencrypt"), ready()),
        (object("v1", "Secret", ns, "db"), Value::Null),
        (config_map("flux-system", "change-freeze"), Value::Null),
        (
            object("pkg.crossplane.io/v1", "Provider", "", "provider-aws-s3"),
            json!({"conditions": conditions(&["Installed", "Healthy"])}),
        ),
        (
            object("external-secrets.io/v1", "ExternalSecret", ns, "db"),
            json!({"syncedResourceVersion": "1-abc", "conditions": [{"type": "Ready", "status": "True", "reason": "SecretSynced"}]}),
        ),
        (
            with(object("batch/v1", "Job", ns, "migrate-v42"), json!({"spec": {"template": job}})),
            w.admin.completed_job(),
        ),
        (
            with(
                object("apps/v1", "Deployment", "network", "gateway"),
                json!({"spec": {"selector": {"matchLabels": {"a": "b"}}, "template": pod}}),
            ),
            rolled_out(&json!(1), &json!(1)),
        ),
    ]
}

#[test]
fn each_example_holds_until_what_it_names_is_ready() {
    let sandbox = Temporary::up(Options::default());
    let w = World::new(&sandbox, Kind::Kustomization);
    let pages = ["README.md", "docs/reference.md", "docs/recipes.md"].map(page).concat();
    let examples: Vec<_> =
        blocks_in(&pages, "yaml").enumerate().map(|(index, text)| (format!("example-{index}"), yaml(text))).collect();
    assert_eq!(examples.len(), 9);
    for (name, example) in &examples {
        w.apply_with(name, json!([]), example.clone());
        w.await_held(name, "not found");
    }

    ["cert-manager", "network", "team-a"].iter().for_each(|name| drop(w.admin.apply(&namespace(name))));
    let tenant = with(examples[1].1.clone(), json!({"spec": {"serviceAccountName": "deployer"}}));
    let mut tenant = with(w.kind.dependent("team-a", "app", Value::Null), tenant);
    tenant["spec"]["dependsOn"] = json!([tenant["spec"]["dependsOn"][1]]);
    let team = World { ns: "team-a".into(), ..World::new(&sandbox, w.kind) };
    team.try_apply(&tenant).unwrap();

    w.admin.install_crd(&crd("cert-manager.io", "ClusterIssuer", "Cluster", &["v1"]));
    w.admin.install_crd(&crd("pkg.crossplane.io", "Provider", "Cluster", &["v1"]));
    w.admin.install_crd(&crd("external-secrets.io", "ExternalSecret", "Namespaced", &["v1"]));
    for (dependency, status) in dependencies(&w) {
        w.admin.apply(&dependency);
        if !status.is_null() {
            w.admin.set_status(&path(&dependency), status);
        }
    }
    examples.iter().for_each(|(name, _)| drop(w.await_released(name)));

    w.admin.apply(&with(config_map("flux-system", "change-freeze"), json!({"data": {"frozen": "true"}})));
    let (frozen, _) =
        examples.iter().find(|(_, example)| text(&example["spec"]["dependsOn"][0]["name"]) == "change-freeze").unwrap();
    w.await_held(frozen, "change-freeze not ready");

    team.await_held("app", "forbidden");
    blocks_in(&page("docs/security.md"), "yaml")
        .flat_map(|text| text.split("---\n"))
        .for_each(|text| drop(w.admin.apply(&yaml(text))));
    team.await_released("app");
}

#[test]
fn the_reference_lists_exactly_the_controllers_flags() {
    let flags = |text: &str| {
        let words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
        let flags =
            words.filter(|word| word.starts_with("--") && word.ends_with(char::is_alphabetic) && *word != "--help");
        flags.map(String::from).collect::<std::collections::BTreeSet<_>>()
    };
    let reference = page("docs/reference.md");
    let (_, table) = reference.split_once("## The controller's flags").unwrap();
    assert_eq!(flags(table), flags(&WITHOUT_FLUX.flux_deps(&["run", "--help"]).unwrap()));
}
