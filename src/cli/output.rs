//! Results go to standard output, in colour only on a terminal; remarks go to standard error.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;

use crate::api::text::{one_line, printable};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Serialize)]
struct Document<'a, T> {
    #[serde(flatten)]
    body: T,
    unseen: &'a BTreeSet<String>,
}

fn buffered(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = io::BufWriter::new(anstream::stdout().lock());
    write(&mut out)?;
    out.flush()
}

pub fn print(text: &str) -> io::Result<()> {
    buffered(|out| out.write_all(text.as_bytes()))
}

pub fn print_json(body: impl Serialize, unseen: &BTreeSet<String>) -> io::Result<()> {
    print(&printable(&(serde_json::to_string_pretty(&Document { body, unseen })? + "\n")))
}

/// Tells of a change that is under way. A reader that has gone is no reason to leave a cluster half changed.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(io::stdout(), "{}", printable(&line.to_string()));
}

/// Prints a report whose verdict is the exit code. A reader that stops early must not turn a failure into success.
pub fn conclude(passed: bool, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<ExitCode> {
    match buffered(write) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
        _ => Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
    }
}

/// Nobody may be reading, and that is no reason to stop.
pub fn remark(text: &str) {
    let _ = writeln!(io::stderr(), "{}", one_line(text, 4000));
}

pub fn remark_failure(cause: &str) {
    remark(&format!("still trying: {cause}"));
}

pub fn remark_unseen<'a>(unseen: impl IntoIterator<Item = &'a String>) {
    unseen.into_iter().for_each(|note| remark(&format!("not seen: {note}")));
}
