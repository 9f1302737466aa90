use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// Runs the command in the repository's root.
pub fn run(arguments: &[&str], input: &str) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_probetime"));
    command.args(arguments).current_dir(env!("CARGO_MANIFEST_DIR"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A wrong call ends before it reads.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

pub fn json(arguments: &[&str], input: &str) -> Value {
    let outcome = run(&[&["--format", "json"], arguments].concat(), input);
    serde_json::from_str(&outcome.out).unwrap_or_else(|_| panic!("{arguments:?}: {}", outcome.err))
}
