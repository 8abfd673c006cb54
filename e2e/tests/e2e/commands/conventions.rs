//! Behaving as `flux` and `kubectl` do.

use std::fs;
use std::io::Write;
use std::net::{TcpListener, TcpStream};

use super::*;

#[test]
fn the_cluster_is_chosen_by_flag_variable_and_context() {
    let w = World::plain();
    hold(&w, "web", "settings");
    let folder = tempfile::tempdir().unwrap();
    let (real, first) = (w.sandbox.dir.join("kubeconfig"), folder.path().join("first"));
    fs::write(&first, "{apiVersion: v1, kind: Config, current-context: other}").unwrap();
    let merged = std::env::join_paths([&first, &real]).unwrap();
    let status = || command(&w, "status");

    assert_says(&run(status().env("KUBECONFIG", &first).arg("--kubeconfig").arg(&real)).unwrap(), "ks/web");
    assert_says(&run(status().env("KUBECONFIG", &merged).args(["--context", "sandbox"])).unwrap(), "ks/web");
    assert_says(&failure(status().env("KUBECONFIG", &merged)), "other");
    assert_says(&failure(status().args(["--context", "typo"])), "typo");
    assert_says(
        &run(w.sandbox.command("flux-deps").arg("status").env("FLUX_SYSTEM_NAMESPACE", &w.ns)).unwrap(),
        "ks/web",
    );
}

/// A proxy that opens a tunnel to the sandbox's API server, whatever is asked for, and reports each request.
fn tunnel(w: &World) -> (String, mpsc::Receiver<String>) {
    let (listener, port) = (TcpListener::bind("127.0.0.1:0").unwrap(), w.sandbox.port("kube-apiserver"));
    let (url, (asked, requests)) = (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&client).lines().map_while(Result::ok).take_while(|l| !l.is_empty()).collect();
            let _ = asked.send(head.join(" "));
            let _ = client.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            }
        }
    });
    (url, requests)
}

#[test]
fn a_proxy_is_used_unless_the_cluster_is_exempt() {
    let w = World::plain();
    hold(&w, "web", "settings");
    let (url, requests) = tunnel(&w);
    let status = |exempt| run(command(&w, "status").env("HTTPS_PROXY", &url).env("NO_PROXY", exempt)).unwrap();
    assert_says(&status("127.0.0.1"), "ks/web");
    assert!(requests.try_recv().is_err());
    assert_says(&status("example.com"), "ks/web");
    assert_says(&requests.try_recv().unwrap(), "CONNECT 127.0.0.1:");
}

#[test]
fn colour_is_for_terminals() {
    let w = World::plain();
    hold(&w, "web", "settings");
    for words in ["status", "why kustomization web"] {
        let has_colour = |command: &mut Command| run(command).unwrap().contains('\x1b');
        assert!(!has_colour(command(&w, words).env_remove("CLICOLOR_FORCE")));
        assert!(has_colour(command(&w, words).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")));
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_does_not_end_a_wait_well() {
    let w = World::plain();
    hold(&w, "web", "settings");
    let into_closed_pipe = |mut command: Command| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        command.stdout(writer).output().unwrap()
    };
    let mut completion = w.sandbox.command("flux-deps");
    completion.args(["completion", "bash"]);
    let commands = ["status", "status -w", "status -o json", "why ks/web", "graph"].map(|words| command(&w, words));
    for output in commands.into_iter().chain([completion]).map(into_closed_pipe) {
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    assert_eq!(into_closed_pipe(command(&w, "wait ks/web --timeout 0")).status.code(), Some(1));
}

#[test]
fn each_command_has_examples_in_its_help() {
    let w = World::plain();
    for name in ["status", "why", "graph", "wait", "release", "completion"] {
        let help = w.sandbox.flux_deps(&[name, "--help"]).unwrap();
        assert_says(help.split_once("Examples:").unwrap().1, &format!("flux-deps {name} "));
    }
}

#[test]
fn bash_completes_a_flag() {
    let w = World::plain();
    let script = w.sandbox.flux_deps(&["completion", "bash"]).unwrap();
    let press_tab = r#"COMP_WORDS=(flux-deps status --wa) COMP_CWORD=2
        $(complete -p flux-deps | sed 's/.*-F \([^ ]*\).*/\1/') flux-deps --wa status; echo "${COMPREPLY[@]}""#;
    assert_eq!(run(Command::new("bash").args(["-c", &(script + press_tab)])).unwrap(), "--watch\n");
}
