//! The examples that need only files: those in docs/lint.md, and the component in docs/alerts.md.

use std::fs;
use std::path::Path;

use e2e::install_page::shell;
use e2e::manual::{blocks_in, page};
use e2e::sandbox::{Options, Temporary};
use e2e::support::{copy_folder, project};

const WAITS_FOR_ITS_OWN_SECRET: &str = "\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: web
  namespace: shop
spec:
  interval: 1h
  prune: true
  path: ./apps/web
  sourceRef:
    kind: GitRepository
    name: flux-system
  dependsOn:
    - {apiVersion: v1, kind: Secret, name: db}
";

fn write(root: &Path, file: &str, text: &str) {
    fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
    fs::write(root.join(file), text).unwrap();
}

#[test]
fn lint_reads_a_repository_in_each_way_and_prints_the_cycle_that_the_page_shows() {
    let (tools, page) = (Temporary::empty(Options::default()), page("docs/lint.md"));
    let sound = tools.dir.join("sound");
    write(&sound, "kubernetes/apps/media/ks.yaml", WAITS_FOR_ITS_OWN_SECRET);
    write(&sound, "kubernetes/apps/media/kustomization.yaml", "resources: [ks.yaml]");
    write(&sound, "clusters/production/kustomization.yaml", "resources: [../../kubernetes/apps/media]");
    for line in blocks_in(&page, "sh").flat_map(str::lines) {
        assert_eq!(shell(&tools, &sound, line).unwrap(), "1 Flux object checked: 0 errors, 0 warnings\n");
    }

    let cyclic = tools.dir.join("cyclic");
    write(&cyclic, "apps/web.yaml", WAITS_FOR_ITS_OWN_SECRET);
    write(&cyclic, "apps/web/secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}}");
    let shown = blocks_in(&page, "text").next().unwrap();
    assert_eq!(shell(&tools, &cyclic, "flux-deps lint . || echo $?").unwrap(), format!("{shown}1\n"));
}

#[test]
fn the_monitoring_component_builds_from_where_the_page_puts_it() {
    let tools = Temporary::empty(Options::default());
    copy_folder(&project().join("config"), &tools.dir.join("flux-system/flux-deps/config"));
    write(&tools.dir, "monitoring/kustomization.yaml", blocks_in(&page("docs/alerts.md"), "yaml").next().unwrap());
    let kinds = shell(&tools, &tools.dir, "kustomize build monitoring | grep ^kind: | sort").unwrap();
    assert_eq!(kinds, "kind: ConfigMap\nkind: PodMonitor\nkind: PrometheusRule\n");
}
