use std::io::Write;

use flux_deps::api::FluxKind;
use flux_deps::graph::Edge;
use flux_deps::graph::render::NodeState;
use flux_deps::repository::{Drawing, Repository};

use crate::repo::*;

fn pair() -> String {
    ks("a/one", "dependsOn: [{name: two}]") + &ks("a/two", "dependsOn: [{name: one}]")
}

fn printed(repo: &Repo, args: &[&str]) -> String {
    String::from_utf8(repo.run(args, "").stdout).unwrap()
}

#[test]
fn text_has_each_line_of_a_cycle_and_no_colour_in_a_pipe() {
    let expected = "\
ks.yaml:7: error: dependency cycle: Kustomization/a/one waits for Kustomization/a/two, which waits for Kustomization/a/one [cycle]
  ks.yaml:14: Kustomization/a/two waits for Kustomization/a/one
2 Flux objects checked: 1 error, 0 warnings
";
    assert_eq!(printed(&Repo::new().with("ks.yaml", pair()), &["."]), expected);
}

#[test]
fn annotations_are_escaped_as_github_reads_them() {
    let text = printed(&Repo::new().with("a,b%.yaml", pair()), &["-o", "github", "."]);
    assert!(text.starts_with("::error file=a%2Cb%25.yaml,line=7,title=flux-deps cycle::dependency cycle: "), "{text}");
    assert!(text.contains("%0Aa,b%25.yaml:14: "), "{text}");
}

#[test]
fn control_characters_in_a_manifest_are_not_printed() {
    let repo = Repo::new().with("ks.yaml", ks("a/x", r#"dependsOn: [{name: a, "\e[2J\n::error::b": 1}]"#));
    let text = printed(&repo, &["-o", "github", "."]);
    assert!(text.contains("unknown field '[2J ::error::b'"), "{text}");
}

#[test]
fn files_saved_on_windows_keep_their_lines() {
    let text = format!("\u{feff}{}", pair().replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        Repo::new().with("ks.yaml", bytes).lint().only("ks.yaml:7 error cycle");
    }
}

#[test]
fn anchors_and_lists_of_objects_are_read() {
    let item = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: &app web}, \
                spec: {dependsOn: [{name: *app}]}}";
    lint_text(&format!("kind: List\nitems:\n- {item}")).only("<stdin>:3 error cycle");
}

#[test]
fn a_path_that_does_not_exist_fails_and_is_named() {
    let output = Repo::new().run(&["nowhere"], "");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().starts_with("error: cannot read nowhere: "));
}

#[test]
fn a_closed_pipe_is_quiet_and_hides_no_error() {
    let mut child = Repo::new().command(&["-"]).current_dir("/").spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(pair().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn the_graph_of_a_folder_shows_entries_their_appliers_and_cycles() {
    let repo = Repo::new()
        .with("ks.yaml", pair() + &ks("a/web", "dependsOn: [{kind: Secret, name: db}]") + &ks("a/db", "path: ./db"))
        .with("db/secret.yaml", secret("a/db"));
    let drawing = Drawing::new(&Repository::read(&[repo.path().into()]).unwrap());
    let edges: Vec<_> = drawing.graph.edges().map(|(from, to, edge)| (&*from.name, &*to.name, edge)).collect();
    let expected = [
        ("db", "db", Edge::AppliedBy),
        ("one", "two", Edge::Native),
        ("two", "one", Edge::Native),
        ("web", "db", Edge::Extended),
    ];
    assert_eq!(edges, expected);
    let state = |name: &str| drawing.state(&FluxKind::Kustomization.id("a", name));
    assert_eq!([state("one"), state("web")], [NodeState::Deadlocked, NodeState::Unknown]);
}
