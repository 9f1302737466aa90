//! The inputs as they were at a git revision.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::files;
use crate::input::decode;

struct Git<'a> {
    folder: &'a Path,
}

impl Git<'_> {
    fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let output = Command::new("git").arg("-C").arg(self.folder).arg("--literal-pathspecs").args(arguments).output();
        let output = output.map_err(|error| format!("--base needs git: {error}"))?;
        output
            .status
            .success()
            .then(|| decode(output.stdout))
            .ok_or_else(|| format!("git: {}", decode(output.stderr).trim()))
    }

    /// As in `git diff`, `main...` is where the present branch left `main`.
    fn commit(&self, revision: &str) -> Result<String, String> {
        self.run(&["rev-parse", "--git-dir"])?;
        let name = revision.trim_end_matches("...");
        let commit = self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        let commit = commit.map_err(|_| format!("git knows no commit `{name}`; in a shallow clone, fetch it first"))?;
        let fork = || {
            self.run(&["merge-base", commit.trim(), "HEAD"])
                .map_err(|_| format!("git finds no commit that HEAD shares with `{name}`; fetch more history"))
        };
        Ok(if name == revision { commit.trim().to_owned() } else { fork()?.trim().to_owned() })
    }

    /// The path and the blob of each file under `name`.
    fn files(&self, commit: &str, name: &str) -> Result<Vec<(String, String)>, String> {
        let listing = self.run(&["ls-tree", "-r", "-z", commit, "--", name])?;
        let file = |entry: &str| {
            let (about, path) = entry.split_once('\t')?;
            // Links and submodules have other modes.
            Some((path.to_owned(), about.strip_prefix("100")?.rsplit(' ').next()?.to_owned()))
        };
        Ok(listing.split('\0').filter_map(file).collect())
    }

    /// The present path and the earlier blob of each file that has since been moved to `name`, or into it.
    fn moved_in(&self, commit: &str, name: &str) -> Result<Vec<(String, String)>, String> {
        let here = self.run(&["rev-parse", "--show-prefix"])?.trim_end_matches('\n').to_owned();
        let is_inside = |path: &str| Path::new(path).starts_with(Path::new(&here).join(name));
        let moves = self.run(&["diff-index", "-M", "--diff-filter=R", "-z", commit])?;
        let fields: Vec<_> = moves.split('\0').collect();
        let entries = fields.chunks_exact(3).filter(|entry| !is_inside(entry[1]) && is_inside(entry[2]));
        let file =
            |entry: &[&str]| Some((entry[2].strip_prefix(&here)?.to_owned(), entry[0].split(' ').nth(2)?.to_owned()));
        Ok(entries.filter_map(file).collect())
    }
}

/// The name and the text of each file. An input that was not there yet has none.
pub fn read_all(inputs: &[PathBuf], revision: &str) -> Result<Vec<(String, String)>, String> {
    if inputs.is_empty() || inputs.iter().any(|input| input == Path::new("-")) {
        return Err("--base needs files or folders of a repository; for piped input, use --before".to_owned());
    }
    let mut texts = Vec::new();
    for input in inputs {
        // The change may have deleted it, and its folder too.
        let folder = input.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
        let name = input.strip_prefix(folder).unwrap_or(input).to_string_lossy();
        let git = Git { folder };
        let commit = git.commit(revision)?;
        let mut found = git.files(&commit, if name.is_empty() { "." } else { &name })?;
        if found.is_empty() || input.is_dir() {
            found.extend(git.moved_in(&commit, &name)?);
        }
        found.retain(|(path, _)| folder.join(path) == *input || files::is_wanted(Path::new(path)));
        if found.is_empty() && !input.exists() {
            return Err(format!("{}: no such file or folder, now or at `{revision}`", input.display()));
        }
        for (path, blob) in found {
            texts.push((format!("{revision}:{}", folder.join(path).display()), git.run(&["cat-file", "blob", &blob])?));
        }
    }
    Ok(texts)
}
