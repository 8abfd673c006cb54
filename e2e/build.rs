//! Lets the test runner list the tests that need Flux's controllers or promtool as skipped, when they are not there.

fn main() {
    println!("cargo::rerun-if-env-changed=FLUX_BIN_DIR");
    if std::env::var_os("FLUX_BIN_DIR").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=real_flux");
    }
    let folder = std::env::var_os("FLUX_BIN_DIR").map(|folder| std::path::Path::new("..").join(folder));
    if let Some(folder) = folder.filter(|folder| folder.join("source-controller").exists()) {
        println!("cargo::rerun-if-changed={}", folder.display());
        let extras = ["notification-controller", "kubeconform", "flux", "flux-operator-data"];
        for extra in extras.iter().filter(|name| folder.join(name).exists()) {
            println!("cargo::rustc-cfg=has_{}", extra.replace('-', "_"));
        }
    }
    // The Makefile looks it up. Reading PATH here would rebuild the tests whenever that differs.
    println!("cargo::rerun-if-env-changed=PROMTOOL");
    if std::env::var_os("PROMTOOL").is_some_and(|program| !program.is_empty()) {
        println!("cargo::rustc-cfg=promtool");
    }
}
