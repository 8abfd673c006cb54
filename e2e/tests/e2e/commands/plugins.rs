//! `kubectl deps` and `flux deps`.

use e2e::install_page::shell;
use e2e::manual::{blocks_in, page};
use e2e::sandbox::flux_bin_dir;

use super::*;

#[test]
fn kubectl_runs_and_completes_it() {
    let w = World::plain();
    hold(&w, "web", "settings");
    let folder = tempfile::tempdir().unwrap();
    for name in ["kubectl-deps", "kubectl_complete-deps"] {
        std::os::unix::fs::symlink(w.sandbox.dir.join("bin/flux-deps"), folder.path().join(name)).unwrap();
    }
    let kubectl = |words: &[&str]| run(w.sandbox.command("kubectl").env("PATH", folder.path()).args(words)).unwrap();
    assert_says(&kubectl(&["deps", "why", "ks/web", "-n", &w.ns]), "settings not found");
    assert_says(&kubectl(&["deps", "why", "--help"]), "Usage: kubectl deps why");
    assert_eq!(kubectl(&["__complete", "deps", "why", "-n", &w.ns, "ks/"]), "ks/web\n:4\n");
}

#[test]
#[cfg_attr(not(has_flux), ignore = "needs the flux CLI, 2.9 or later, in FLUX_BIN_DIR")]
fn flux_runs_and_completes_it() {
    let w = World::plain();
    hold(&w, "web", "settings");
    let (home, page) = (w.sandbox.dir.join("home"), page("docs/commands.md"));
    let link = blocks_in(&page, "sh").find(|block| block.contains(".fluxcd/plugins")).unwrap();
    shell(&w.sandbox, &home, link).unwrap();
    w.sandbox.link("flux-with-plugins", &flux_bin_dir().unwrap().join("flux"));
    let flux = |words: &str| shell(&w.sandbox, &home, &format!("flux-with-plugins {words}"));
    assert_says(&flux(&format!("deps why ks/web -n {}", w.ns)).unwrap(), "settings not found");
    assert_says(&flux(&format!("-n {} deps status", w.ns)).unwrap(), "ks/web");
    assert!(flux(&format!("deps wait ks/web -n {} --timeout 0", w.ns)).is_err());
    assert_eq!(flux(&format!("__complete deps why -n {} ks/", w.ns)).unwrap(), "ks/web\n:4\n");
}

/// The CLI that the sandbox has is older than plugins, so these are the calls that Flux 2.9 makes.
#[test]
fn it_answers_the_calls_that_flux_makes_to_a_plugin() {
    let w = World::plain();
    hold(&w, "web", "settings");
    let call = |words: &[&str]| w.sandbox.flux_deps(words).unwrap();
    assert_says(&call(&["-n", &w.ns, "--context=sandbox", "status"]), "ks/web");
    assert_eq!(call(&["__complete", "wh"]), "why\n:4\n");
    assert_eq!(call(&["__complete", "why", ""]), "ks/\nhr/\n:6\n");
    assert_eq!(call(&["__complete", "-n", &w.ns, "release", "ks/w"]), "ks/web\n:4\n");
    assert_eq!(call(&["__complete", "status", "--wa"]), "--watch\n:4\n");
    assert_eq!(call(&["__complete", "graph", "-o", ""]), "mermaid\ndot\njson\n:4\n");
    assert_eq!(call(&["__complete", "graph", ""]), ":0\n");
}
