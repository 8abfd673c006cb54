//! The commands that read or change a cluster.

mod conventions;
mod explaining;
mod following;
mod manual;
mod overriding;
mod plugins;
mod reading;
mod rights;

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use e2e::cluster::items;
use e2e::objects::*;
use e2e::support::{PATIENCE, run};
use e2e::world::World;
use serde_json::{Value, json};

/// flux-deps with these words, in the test's namespace.
fn command(w: &World, words: &str) -> Command {
    let mut command = w.sandbox.command("flux-deps");
    command.args(words.split(' ')).args(["-n", &w.ns]);
    command
}

#[track_caller]
fn output(w: &World, words: &str) -> String {
    run(&mut command(w, words)).unwrap()
}

#[track_caller]
fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&run(command.args(["-o", "json"])).unwrap()).unwrap()
}

/// Its standard error.
#[track_caller]
fn failure(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
fn row(w: &World, name: &str) -> Value {
    named(&json_of(&mut command(w, "status"))["items"], name).clone()
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    items(list).iter().find(|item| item["name"] == name).unwrap_or(&Value::Null)
}

#[track_caller]
fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "{words:?} is not in:\n{text}");
}

/// Holds it for a ConfigMap that does not exist.
fn hold(w: &World, name: &str, config_map: &str) {
    w.apply(name, json!([needs(config_map)]));
    w.await_held(name, "not found");
}

/// An object with one native entry, and the status that Flux gives it while that is unmet.
fn wait_natively(w: &World, name: &str, namespace: &str, dependency: &str) {
    w.apply(name, json!([{"name": dependency, "namespace": namespace}]));
    if w.has_flux() {
        w.await_that(name, |object| condition(object, "Ready")["reason"] == "DependencyNotReady");
    } else {
        let mut status = ready_status("False", "DependencyNotReady", &json!(1));
        status["conditions"][0]["message"] = json!(format!("dependency '{namespace}/{dependency}' is not ready"));
        w.admin.set_status(&w.path(name), status);
    }
}

fn mark_ready(w: &World, name: &str) {
    w.admin.set_status(&w.path(name), ready_status("True", "Succeeded", &w.get(name)["metadata"]["generation"]));
}

/// A command that goes on running, with the lines of both its outputs.
struct Running {
    child: Child,
    lines: mpsc::Receiver<String>,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let outputs: [Box<dyn Read + Send>; 2] =
            [Box::new(child.stdout.take().unwrap()), Box::new(child.stderr.take().unwrap())];
        for (output, sender) in outputs.into_iter().zip([sender.clone(), sender]) {
            std::thread::spawn(move || BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap())));
        }
        Self { child, lines }
    }

    #[track_caller]
    fn await_line(&self, words: &[&str]) -> String {
        let mut passed = Vec::new();
        loop {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else { panic!("no line with {words:?} in {passed:#?}") };
            if words.iter().all(|word| line.contains(word)) {
                return line;
            }
            passed.push(line);
        }
    }

    fn succeeds(mut self) -> bool {
        self.child.wait().unwrap().success()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
