//! The examples in docs/readiness.md.

use e2e::cluster::path;
use e2e::install_page::shell;
use e2e::manual::{blocks_in, page};
use e2e::objects::*;
use e2e::sandbox::{Options, Temporary};
use e2e::support::yaml;
use e2e::world::World;
use serde_json::{Value, json};

fn with_kind(sandbox: &Temporary, group: &str, kind: &str) -> World {
    let w = World::new(sandbox, Kind::Kustomization);
    w.admin.install_crd(&crd(group, kind, "Namespaced", &["v1"]));
    w
}

#[test]
fn check_prints_what_the_page_shows() {
    let sandbox = Temporary::up(Options::default());
    let w = with_kind(&sandbox, "cert-manager.io", "Certificate");
    w.admin.apply(&namespace("apps"));
    let certificate = w.admin.apply(&object("cert-manager.io/v1", "Certificate", "apps", "web"));
    let mut issued = ready_status("True", "Ready", &json!(1));
    issued["conditions"][0]["message"] = json!("Certificate is up to date");
    w.admin.set_status(&path(&certificate), issued);
    let pod = json!({"spec": {"restartPolicy": "Never", "containers": [{"name": "job", "image": "job"}]}});
    let job = w.admin.apply(&with(object("batch/v1", "Job", "apps", "migrate"), json!({"spec": {"template": pod}})));
    w.admin.set_status(&path(&job), json!({"active": 1}));

    let page = page("docs/readiness.md");
    let (line, shown) = blocks_in(&page, "console").next().unwrap().split_once('\n').unwrap();
    let script = format!("{} || echo \"exit $?\"", line.strip_prefix("$ ").unwrap());
    assert_eq!(shell(&sandbox, &sandbox.dir, &script).unwrap(), format!("{shown}exit 1\n"));
}

#[test]
fn the_rule_and_each_expression_hold_until_the_object_is_as_they_ask() {
    let sandbox = Temporary::up(Options::default());
    let w = with_kind(&sandbox, "example.com", "Widget");
    let page = page("docs/readiness.md");
    let [rule, expressions] = blocks_in(&page, "yaml").collect::<Vec<_>>()[..] else { panic!("a new example") };
    w.admin.apply(&yaml(rule));
    let version = |version: &str| json!({"metadata": {"labels": {"app/version": version}}});
    let widget = with(object("example.com/v1", "Widget", &w.ns, "a"), json!({"spec": {"shards": 3}}));
    let widget = path(&w.admin.apply(&with(widget, version("1"))));
    w.admin.set_status(&widget, json!({"phase": "Serving", "shards": 2, "readyInstances": 1}));

    let entry = |more: Value| json!([with(json!({"kind": "Widget", "name": "a"}), more)]);
    w.apply("by-rule", entry(json!({})));
    w.await_held("by-rule", "not ready: 2 of 3 shards are up");
    let names: Vec<_> = (0..expressions.lines().count()).map(|index| format!("by-expression-{index}")).collect();
    for (name, line) in names.iter().zip(expressions.lines()) {
        w.apply_with(name, entry(yaml(line)), version("2"));
        w.await_held(name, "not ready: readyExpr");
    }
    w.admin.set_status(&widget, json!({"phase": "Broken"}));
    w.await_held("by-rule", "not ready: failed");

    w.admin.merge(&widget, &version("2")).unwrap();
    let synced = json!([{"type": "Synced", "status": "True"}]);
    w.admin.set_status(&widget, json!({"phase": "Serving", "shards": 3, "readyInstances": 2, "conditions": synced}));
    names.iter().map(String::as_str).chain(["by-rule"]).for_each(|name| drop(w.await_released(name)));
}
