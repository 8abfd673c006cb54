//! The files that users take: the export, the chart, the schemas and the name references. No cluster is started.

use std::fs;

use e2e::cluster::{path, text};
use e2e::install_page::{block, follow, shell};
use e2e::objects::*;
use e2e::sandbox::{Options, Temporary, flux_bin_dir};
use e2e::support::{copy_folder, project};
use serde_json::{Value, json};

/// The objects that a script prints, in a fixed order.
fn printed(tools: &Temporary, script: &str) -> Vec<Value> {
    let mut objects: Vec<Value> = serde_saphyr::from_multiple(&shell(tools, &tools.dir, script).unwrap()).unwrap();
    objects.retain(Value::is_object);
    objects.sort_by_key(path);
    objects
}

fn with_chart() -> Temporary {
    let tools = Temporary::empty(Options::default());
    copy_folder(&project().join("charts/flux-deps"), &tools.dir.join("chart"));
    tools
}

#[test]
fn the_export_and_the_chart_equal_what_kustomize_makes_of_config() {
    let tools = with_chart();
    ["config", "crds"].iter().for_each(|folder| copy_folder(&project().join(folder), &tools.dir.join(folder)));
    let built = printed(&tools, "echo 'components: [config]' > kustomization.yaml; kustomize build .");
    assert!(built.iter().any(|object| object["kind"] == "Deployment"));
    // kustomize changes the white space in folded text, so each output goes through it.
    let normal = |command: &str| {
        let script =
            format!("{command} > all.yaml; echo 'resources: [all.yaml]' > kustomization.yaml; kustomize build .");
        printed(&tools, &script)
    };
    assert_eq!(normal("flux-deps install --export"), built);
    assert_eq!(normal("helm template flux-deps ./chart -n flux-system"), built);
    assert_eq!(
        normal("helm template flux-deps ./chart -n 123 --set image=$IMAGE"),
        normal("flux-deps install --export --namespace 123 --image $IMAGE")
    );
}

#[test]
fn the_chart_passes_lint_takes_its_values_and_refuses_others() {
    let tools = with_chart();
    shell(&tools, &tools.dir, "helm lint --strict ./chart").unwrap();
    let objects =
        printed(&tools, "helm template ./chart --set 'extraArgs={--notify-after=1m},tolerations[0].operator=Exists'");
    let pod = &objects.iter().find(|object| object["kind"] == "Deployment").unwrap()["spec"]["template"]["spec"];
    assert_eq!(pod["containers"][0]["args"].as_array().unwrap().last().unwrap(), "--notify-after=1m");
    assert_eq!(pod["tolerations"], json!([{"operator": "Exists"}]));
    for value in ["replica=1", "replicas=0"] {
        let refusal = shell(&tools, &tools.dir, &format!("helm template ./chart --set {value}")).unwrap_err();
        assert!(refusal.to_string().contains("specifications of the schema"), "{refusal}");
    }
}

#[test]
fn the_schemas_accept_extended_entries_and_refuse_misspelt_fields() {
    let tools = Temporary::empty(Options::default());
    follow(&tools, &tools.dir, "flux-deps schemas").unwrap();
    let (made, shipped, chart) = (tools.dir.join(".schemas"), project().join("schemas"), tools.dir.join("validator"));
    fs::create_dir(&chart).unwrap();
    fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: validator, version: 1.0.0}").unwrap();
    for (kind, file) in Kind::ALL.into_iter().zip(["kustomization-kustomize-v1.json", "helmrelease-helm-v2.json"]) {
        // Helm checks a chart's values with a full JSON Schema validator.
        let validate = |folder: &std::path::Path, manifest: &Value| {
            fs::copy(folder.join(file), chart.join("values.schema.json")).unwrap();
            fs::write(chart.join("values.yaml"), manifest.to_string()).unwrap();
            shell(&tools, &chart, "helm template .").map_err(|error| error.to_string())
        };
        let sound = kind.dependent("ns", "app", json!([with(needs("a"), json!({"ready": false, "once": true}))]));
        let misspelt = kind.dependent("ns", "app", json!([{"name": "a", "redy": false}]));
        for folder in [&made, &shipped] {
            validate(folder, &sound).unwrap();
            assert!(validate(folder, &misspelt).unwrap_err().contains("'redy' not allowed"));
        }
        assert!(
            validate(&made, &with(sound, json!({"spec": {"intervl": "1h"}})))
                .unwrap_err()
                .contains("'intervl' not allowed")
        );
    }
}

#[test]
#[cfg_attr(not(has_kubeconform), ignore = "needs kubeconform in FLUX_BIN_DIR")]
fn kubeconform_finds_the_schemas() {
    let tools = Temporary::empty(Options::default());
    tools.link("kubeconform", &flux_bin_dir().unwrap().join("kubeconform"));
    follow(&tools, &tools.dir, "flux-deps schemas").unwrap();
    fs::create_dir(tools.dir.join("apps")).unwrap();
    // Without the default location, which is on the internet, so that only these schemas can answer.
    let script = block("kubeconform").replace("-schema-location default", "");
    for kind in Kind::ALL {
        let validate = |entry: Value| {
            fs::write(tools.dir.join("apps/app.yaml"), kind.dependent("ns", "app", json!([entry])).to_string())
                .unwrap();
            shell(&tools, &tools.dir, &script).map_err(|error| error.to_string())
        };
        validate(needs("a")).unwrap();
        assert!(validate(json!({"name": "a", "redy": false})).unwrap_err().contains("'redy' not allowed"));
    }
}

#[test]
fn an_entry_follows_a_generated_name_in_its_own_namespace() {
    let tools = Temporary::empty(Options::default());
    fs::copy(project().join("schemas/name-reference.yaml"), tools.dir.join("name-reference.yaml")).unwrap();
    let more = "namespace: shop\nsecretGenerator: [{name: web-keys, literals: [a=b]}]\n";
    fs::write(tools.dir.join("kustomization.yaml"), block("configMapGenerator") + more).unwrap();
    let elsewhere = with(needs("web-settings"), json!({"namespace": "other"}));
    let entries = json!([needs("web-settings"), {"kind": "Secret", "name": "web-keys"}, {"name": "infra"}, elsewhere]);
    for kind in Kind::ALL {
        fs::write(tools.dir.join("release.yaml"), kind.dependent("shop", "web", entries.clone()).to_string()).unwrap();
        let objects = printed(&tools, "kustomize build .");
        let of_kind = |kind: &str| objects.iter().find(|object| object["kind"] == kind).unwrap();
        let entries = &of_kind(&kind.name())["spec"]["dependsOn"];
        assert!(name_of(of_kind("ConfigMap")).starts_with("web-settings-"));
        let names = [0, 1, 2, 3].map(|index| text(&entries[index]["name"]));
        assert_eq!(names, [name_of(of_kind("ConfigMap")), name_of(of_kind("Secret")), "infra", "web-settings"]);
    }
}
