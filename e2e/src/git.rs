//! Git repositories, and a server for them on loopback.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{StatusCode, request};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::cluster::{Cluster, path, text};
use crate::objects::request_reconcile;
use crate::sandbox::Sandbox;
use crate::support::{eventually, run};

/// Serves the repositories in `root` through `git http-backend`.
pub fn server(root: PathBuf) -> axum::Router {
    let handle = async |State(root): State<PathBuf>, parts: request::Parts, body: Bytes| {
        let answer = backend(root, parts, body).await;
        answer.unwrap_or_else(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response())
    };
    axum::Router::new().fallback(handle).with_state(root)
}

async fn backend(root: PathBuf, parts: request::Parts, body: Bytes) -> Result<Response> {
    let header = |name: &str| parts.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let mut git = tokio::process::Command::new("git");
    git.arg("http-backend").env("GIT_PROJECT_ROOT", root).stdin(Stdio::piped()).stdout(Stdio::piped()).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REQUEST_METHOD", parts.method.as_str()),
        ("PATH_INFO", parts.uri.path()),
        ("QUERY_STRING", parts.uri.query().unwrap_or_default()),
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
    ]);
    let mut child = git.spawn()?;
    child.stdin.take().context("no input")?.write_all(&body).await?;
    let mut output = child.wait_with_output().await?.stdout;
    let body = output.split_off(output.windows(4).position(|bytes| bytes == b"\r\n\r\n").context("no header")? + 4);
    let mut response = Response::builder();
    for (name, value) in String::from_utf8(output)?.lines().filter_map(|line| line.split_once(": ")) {
        response = if name == "Status" { response.status(&value[..3]) } else { response.header(name, value) };
    }
    Ok(response.body(Body::from(body))?)
}

/// A work tree that the sandbox serves, and the GitRepository for it.
pub struct Repository {
    pub folder: PathBuf,
    pub source: Value,
    cluster: Cluster,
}

impl Repository {
    pub fn new(sandbox: &Sandbox, namespace: &str, name: &str) -> Self {
        let url = format!("http://{}/{namespace}-{name}/.git", sandbox.git_address());
        let source = json!({
            "apiVersion": "source.toolkit.fluxcd.io/v1",
            "kind": "GitRepository",
            "metadata": {"name": name, "namespace": namespace},
            "spec": {"url": url, "interval": "1h", "ref": {"branch": "main"}},
        });
        let repository =
            Self { folder: sandbox.dir.join(format!("git/{namespace}-{name}")), source, cluster: sandbox.cluster() };
        fs::create_dir_all(&repository.folder).unwrap();
        repository.git(&["init", "--quiet", "--initial-branch=main"]);
        repository
    }

    fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE")
            .current_dir(&self.folder);
        run(git.args(["-c", "user.name=e2e", "-c", "user.email=e2e@example.com"]).args(args)).unwrap()
    }

    pub fn write(&self, file: &str, objects: &[Value]) {
        let file = self.folder.join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, objects.iter().map(|object| format!("---\n{object}\n")).collect::<String>()).unwrap();
    }

    pub fn accept_pushes(&self) {
        self.git(&["config", "http.receivepack", "true"]);
        self.git(&["config", "receive.denyCurrentBranch", "updateInstead"]);
    }

    /// Returns the revision.
    pub fn commit(&self) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=change"]);
        format!("main@sha1:{}", self.git(&["rev-parse", "HEAD"]).trim())
    }

    /// Commits, and returns the revision once source-controller serves it.
    pub fn publish(&self) -> String {
        let revision = self.commit();
        self.cluster.apply(&self.source);
        self.cluster.merge(&path(&self.source), &request_reconcile()).unwrap();
        eventually(|| {
            let source = self.cluster.get(&path(&self.source))?;
            ensure!(text(&source["status"]["artifact"]["revision"]) == revision, "{}", source["status"]);
            Ok(())
        });
        revision
    }

    /// A Kustomization, beside the GitRepository, that applies one of its folders.
    pub fn kustomization(&self, name: &str, folder: &str) -> Value {
        let source = &self.source["metadata"];
        json!({
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
            "kind": "Kustomization",
            "metadata": {"name": name, "namespace": source["namespace"]},
            "spec": {
                "interval": "1h",
                "prune": true,
                "path": folder,
                "sourceRef": {"kind": "GitRepository", "name": source["name"], "namespace": source["namespace"]},
            },
        })
    }
}
