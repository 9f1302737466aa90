//! The inputs as they were at a git revision.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::files;
use crate::input::decode;

fn git(folder: &Path, arguments: &[&OsStr]) -> Result<Vec<u8>, String> {
    let output = Command::new("git").arg("-C").arg(folder).arg("--literal-pathspecs").args(arguments).output();
    let output = output.map_err(|error| format!("--base needs git: {error}"))?;
    output.status.success().then_some(output.stdout).ok_or_else(|| format!("git: {}", decode(output.stderr).trim()))
}

/// The name and the text of each file. An input that was not there yet has none.
pub fn read_all(inputs: &[PathBuf], revision: &str) -> Result<Vec<(String, String)>, String> {
    if inputs.is_empty() || inputs.iter().any(|input| input == Path::new("-")) {
        return Err("--base needs files or folders of a repository; for piped input, use --before".to_owned());
    }
    let mut texts = Vec::new();
    for input in inputs {
        let input = if input.is_symlink() {
            input.canonicalize().map_err(|error| format!("{}: {error}", input.display()))?
        } else {
            input.clone()
        };
        let (folder, name) = match input.file_name().filter(|_| !input.is_dir()) {
            Some(name) => (input.parent().unwrap_or(Path::new("")), name),
            None => (input.as_path(), OsStr::new(".")),
        };
        let run = |words: &[&str]| git(folder, &words.iter().map(OsStr::new).collect::<Vec<_>>());
        run(&["rev-parse", "--git-dir"])?;
        let commit = run(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
            .map_err(|_| format!("git knows no commit `{revision}`; in a shallow clone, fetch it first"))?;
        let commit = decode(commit);
        let listing =
            git(folder, &[&["ls-tree", "-r", "-z", commit.trim(), "--"].map(OsStr::new)[..], &[name]].concat())?;
        for (about, path) in decode(listing).split('\0').filter_map(|entry| entry.split_once('\t')) {
            // Links and submodules have other modes.
            let blob = about.strip_prefix("100").and_then(|about| about.rsplit(' ').next());
            if let Some(blob) = blob.filter(|_| !input.is_dir() || files::is_wanted(Path::new(path))) {
                texts.push((
                    format!("{revision}:{}", folder.join(path).display()),
                    decode(run(&["cat-file", "blob", blob])?),
                ));
            }
        }
    }
    Ok(texts)
}
