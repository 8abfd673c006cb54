//! The shipped manifests. config/ and crds/ are their one source, for every route into a cluster.

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use crate::api::json::items;
use crate::api::{FluxKind, schema_patch};

static CRDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/crds");
static CONFIG: Dir = include_dir!("$CARGO_MANIFEST_DIR/config");

/// The name of the Deployment, its service account and most else.
pub const NAME: &str = "flux-deps";
pub const IMAGE: &str = concat!("flux-deps:", env!("CARGO_PKG_VERSION"));
pub(super) const NAMESPACE_LINE: &str = "namespace: flux-system";

const HEADER: &str = "\
# flux-deps. These objects go with a patch to Flux's CRDs, which `flux-deps install --export=component` prints.
# Save this as manifests.yaml and that as kustomization.yaml in flux-system/flux-deps, and list the folder under
# `components:` in flux-system/kustomization.yaml.
";

/// The name and text of each file that a kustomization.yaml lists, which leaves optional components out.
pub(super) fn files() -> Vec<(String, &'static str)> {
    let listed = |folder: &'static Dir| {
        let text = |name: &str| folder.get_file(name).and_then(|file| file.contents_utf8()).expect("it is embedded");
        let names = parse(text("kustomization.yaml"))[0]["resources"].take();
        items(&names).iter().filter_map(Value::as_str).map(|name| (name.to_owned(), text(name))).collect::<Vec<_>>()
    };
    [listed(&CRDS), listed(&CONFIG)].concat()
}

pub(super) fn parse(yaml: &str) -> Vec<Value> {
    serde_saphyr::from_multiple(yaml).expect("the shipped manifests are YAML")
}

/// Edits the text, so that the comments reach the user's repository.
pub fn yaml(namespace: &str, image: &str) -> String {
    let documents: String = files().iter().map(|(_, text)| format!("---\n{text}")).collect();
    let documents = documents
        .replace(NAMESPACE_LINE, &format!("namespace: {}", scalar(namespace)))
        .replace(&format!("image: {IMAGE}"), &format!("image: {}", scalar(image)));
    format!("{HEADER}{documents}")
}

fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && serde_saphyr::from_str::<Value>(text).is_ok_and(|read| read == text);
    if is_plain { text.into() } else { json!(text).to_string() }
}

pub fn objects(namespace: &str, image: &str) -> Vec<Value> {
    parse(&yaml(namespace, image)).into_iter().filter(Value::is_object).collect()
}

/// The schema patch, as a kustomization.yaml and a FluxInstance both take it.
pub fn patches() -> String {
    let patch = |kind: FluxKind| {
        let operations: String = schema_patch::operations(kind)
            .iter()
            .map(|step| {
                let (op, path) = (step["op"].as_str().unwrap_or_default(), step["path"].as_str().unwrap_or_default());
                format!("      - op: {op}\n        path: {path}\n        value: {}\n", step["value"])
            })
            .collect();
        let name = kind.crd_name();
        format!("  - target:\n      kind: CustomResourceDefinition\n      name: {name}\n    patch: |\n{operations}")
    };
    format!("patches:\n{}", FluxKind::ALL.map(patch).concat())
}

/// The kustomization.yaml that goes beside the manifests.
pub fn component() -> String {
    format!(
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources:\n  - manifests.yaml\n{}",
        patches()
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generated::assert_current;

    #[test]
    fn no_object_keeps_the_default_namespace_or_image() {
        let objects = objects("gitops", "example.com/flux-deps@sha256:0a");
        let deployment = objects.iter().find(|object| object["kind"] == "Deployment").unwrap();
        assert_eq!(deployment["spec"]["template"]["spec"]["containers"][0]["image"], "example.com/flux-deps@sha256:0a");
        assert!(!json!(objects).to_string().contains("\"flux-system\""));
    }

    #[test]
    fn a_namespace_that_looks_like_another_type_stays_a_string() {
        for namespace in ["123", "no", "null", "true"] {
            assert!(yaml(namespace, IMAGE).contains(&format!("namespace: \"{namespace}\"")), "{namespace}");
        }
    }

    #[test]
    fn the_component_carries_the_whole_schema_patch() {
        let component = parse(&component()).remove(0);
        for (index, kind) in FluxKind::ALL.into_iter().enumerate() {
            let operations = parse(component["patches"][index]["patch"].as_str().unwrap()).remove(0);
            assert_eq!(operations, json!(schema_patch::operations(kind)));
        }
    }

    #[test]
    fn the_manual_shows_the_current_patch_for_a_flux_instance() {
        assert_current("docs/install.md", |page| {
            let (before, rest) = page.split_once("  kustomize:\n").unwrap();
            let patches: String = patches().lines().map(|line| format!("    {line}\n")).collect();
            format!("{before}  kustomize:\n{patches}{}", &rest[rest.find("```").unwrap()..])
        });
    }
}
