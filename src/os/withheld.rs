//! What must never enter a commit: a new secret, or a new file that is very large.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::files;
use super::git::{Git, ScratchIndex};
use crate::policy::goal::FlagKind;
use crate::policy::secrets;

/// A larger file is mostly a data set or a build, and would swell the repository for good.
pub const MAX_FILE_BYTES: u64 = 20 << 20;
/// How many files and folders are looked at in search of files like `.env`.
const MAX_ENTRIES_SEARCHED: usize = 2000;

#[derive(Debug)]
pub struct Withheld {
    /// From the top of the repository.
    pub path: PathBuf,
    /// `Secret` or `LargeFile`.
    pub kind: FlagKind,
    /// Such as "a private key". It never holds the secret itself.
    pub what: String,
}

/// One version of a file.
struct Blob {
    path: PathBuf,
    hash: String,
    is_new_file: bool,
    size: u64,
}

/// What `tree` holds of such files and `base` does not. Each is a commit or a tree.
pub fn in_tree(git: &Git, base: &str, tree: &str) -> Result<Vec<Withheld>> {
    let changes = git.fields(&["diff-tree", "-r", "-z", base, tree, "--"])?;
    among(git, base, &changes)
}

/// The same for each commit after `base` up to `tip`, since a commit keeps what a later one removes.
pub fn in_history(git: &Git, base: &str, tip: &str) -> Result<Vec<Withheld>> {
    let commits = git.bytes(&["rev-list", tip, &format!("^{base}"), "--"])?;
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let each_commit = [
        "diff-tree",
        "--stdin",
        "--no-commit-id",
        "--root",
        "-m",
        "-r",
        "-z",
    ];
    among(git, base, &git.clone().stdin(commits).fields(&each_commit)?)
}

/// `tree`, with each such file as `base` has it.
pub fn tree_without(git: &Git, base: &str, tree: &str) -> Result<String> {
    let found = in_tree(git, base, tree)?;
    if found.is_empty() {
        return git.tree_of(tree);
    }
    let names = found.iter().map(|file| file.path.as_os_str().as_bytes());
    let index = ScratchIndex::copy_of(git)?;
    index.run(&["read-tree", "--reset", tree])?;
    let from_stdin = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    let reset = [
        "--literal-pathspecs",
        "restore",
        "--staged",
        "--ignore-skip-worktree-bits",
        "--source",
        base,
    ];
    Git::clone(&index)
        .stdin(names.collect::<Vec<_>>().join(&0))
        .run(&[&reset[..], &from_stdin].concat())?;
    index.text(&["write-tree"])
}

/// `commit`, if it and its history since `base` have no such file. Else one commit on `base` with its other files.
pub fn commit_without(git: &Git, base: &str, commit: &str) -> Result<String> {
    if in_history(git, base, commit)?.is_empty() {
        return Ok(commit.into());
    }
    let message = git.text(&[
        "log",
        "--no-show-signature",
        "-n1",
        "--format=%B",
        commit,
        "--",
    ])?;
    let tree = tree_without(git, base, commit)?;
    git.commit_tree(&tree, &[base], &secrets::redact(&message))
}

/// `changes` is what `diff-tree -z` prints.
fn among(git: &Git, base: &str, changes: &[Vec<u8>]) -> Result<Vec<Withheld>> {
    let (large, small): (Vec<_>, Vec<_>) = blobs_of(git, changes)?
        .into_iter()
        .partition(|blob| blob.size > MAX_FILE_BYTES);
    if large.is_empty() && small.is_empty() {
        return Ok(Vec::new());
    }
    let (mut suspects, known) = (Vec::new(), known_values(&[git.dir()]));
    for_each_text(git, &small, |blob, text| {
        let mut findings = secrets::find(&blob.path.to_string_lossy(), text, !blob.is_new_file);
        findings.extend(secrets::find_copies(text, &known));
        suspects.extend(
            findings
                .iter()
                .map(|found| (blob, found.what, found.text.to_owned())),
        );
    })?;
    if large.is_empty() && suspects.is_empty() {
        return Ok(Vec::new());
    }

    // What was only moved or copied is not new, and neither is a large file that the project keeps already.
    let (old_hashes, old_large_files) = survey(git, base)?;
    suspects.retain(|(blob, ..)| !old_hashes.contains(&blob.hash));
    let old_texts = texts_in(git, base, suspects.iter().map(|(.., text)| text.as_str()))?;
    let mut found = Vec::new();
    for (blob, what, text) in suspects {
        if !old_texts.contains(&text) {
            found.push((blob, FlagKind::Secret, what.to_owned()));
        }
    }
    for blob in &large {
        if !old_hashes.contains(&blob.hash) && !old_large_files.contains(&blob.path) {
            let size = format!("{} MiB", blob.size.div_ceil(1 << 20));
            found.push((blob, FlagKind::LargeFile, size));
        }
    }
    let mut named = HashSet::new();
    found.retain(|(blob, ..)| named.insert(&blob.path));
    let withheld = found.into_iter().map(|(blob, kind, what)| Withheld {
        path: blob.path.clone(),
        kind,
        what,
    });
    Ok(withheld.collect())
}

/// The new version of each ordinary file.
fn blobs_of(git: &Git, changes: &[Vec<u8>]) -> Result<Vec<Blob>> {
    let mut blobs = Vec::new();
    for [change, name] in changes.as_chunks().0 {
        if let [_, "100644" | "100755", _, hash, status] = String::from_utf8_lossy(change)
            .split(' ')
            .collect::<Vec<_>>()[..]
        {
            blobs.push(Blob {
                path: OsStr::from_bytes(name).into(),
                hash: hash.into(),
                is_new_file: status == "A",
                size: 0,
            });
        }
    }
    if !blobs.is_empty() {
        let sizes = asking_for(git, &blobs).text(&["cat-file", "--batch-check=%(objectsize)"])?;
        for (blob, size) in blobs.iter_mut().zip(sizes.lines()) {
            blob.size = size.parse().with_context(|| format!("git says: {size}"))?;
        }
    }
    Ok(blobs)
}

fn asking_for(git: &Git, blobs: &[Blob]) -> Git {
    let lines = blobs.iter().map(|blob| format!("{}\n", blob.hash));
    git.clone().stdin(lines.collect::<String>())
}

/// Reads many files with each call of git, and at most twice `MAX_FILE_BYTES`.
fn for_each_text<'a>(
    git: &Git,
    mut blobs: &'a [Blob],
    mut look_at: impl FnMut(&'a Blob, &str),
) -> Result<()> {
    while !blobs.is_empty() {
        let (mut count, mut bytes) = (0, 0);
        while count < blobs.len() && bytes <= MAX_FILE_BYTES {
            bytes += blobs[count].size;
            count += 1;
        }
        let batch;
        (batch, blobs) = blobs.split_at(count);
        let output = asking_for(git, batch).bytes(&["cat-file", "--batch=-"])?;
        let mut start = 0;
        for blob in batch {
            // Each file stands between the line `-` and one more line end.
            let content = start + 2..start + 2 + blob.size as usize;
            start = content.end + 1;
            let content = output.get(content).context("git has cut a file short")?;
            look_at(blob, &String::from_utf8_lossy(content));
        }
    }
    Ok(())
}

/// The hash of each file in a tree, and the paths of the large ones.
fn survey(git: &Git, tree: &str) -> Result<(HashSet<String>, HashSet<PathBuf>)> {
    let (mut hashes, mut large) = (HashSet::new(), HashSet::new());
    for entry in git.fields(&["ls-tree", "-r", "-l", "-z", "--full-tree", tree])? {
        let entry = String::from_utf8_lossy(&entry);
        let (facts, path) = entry.split_once('\t').unwrap_or_default();
        if let [_, _, hash, size] = facts.split_whitespace().collect::<Vec<_>>()[..] {
            hashes.insert(hash.to_owned());
            if size.parse().is_ok_and(|size: u64| size > MAX_FILE_BYTES) {
                large.insert(path.into());
            }
        }
    }
    Ok((hashes, large))
}

/// Those of the texts that some file of the tree holds. They go through stdin, where no other process can see them.
fn texts_in<'a>(
    git: &Git,
    tree: &str,
    texts: impl Iterator<Item = &'a str>,
) -> Result<HashSet<String>> {
    let texts: Vec<_> = texts
        .filter(|text| !text.is_empty() && !text.contains('\0'))
        .collect();
    if texts.is_empty() {
        return Ok(HashSet::new());
    }
    let grep =
        "grep -I -o -h -F --no-line-number --no-column --no-color --no-recurse-submodules -f -";
    let grep: Vec<_> = grep.split(' ').chain([tree, "--"]).collect();
    let (_, matches) = git.clone().stdin(texts.join("\n")).attempt(&grep)?;
    Ok(String::from_utf8_lossy(&matches)
        .lines()
        .map(String::from)
        .collect())
}

/// The passwords in files like `.env`, in these folders and near their tops, for `secrets::redact_with`.
pub fn known_values(folders: &[impl AsRef<Path>]) -> Vec<String> {
    let mut waiting: VecDeque<PathBuf> = folders.iter().map(|dir| dir.as_ref().into()).collect();
    let (mut values, mut seen) = (Vec::new(), 0);
    while seen < MAX_ENTRIES_SEARCHED
        && let Some(folder) = waiting.pop_front()
    {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        for entry in entries.take(MAX_ENTRIES_SEARCHED) {
            seen += 1;
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if ![".git", "node_modules", "target"].contains(&name.as_str()) {
                    waiting.push_back(entry.path());
                }
            } else if secrets::holds_credentials(&name) && entry.path().is_file() {
                let text = files::read_text(&entry.path()).unwrap_or_default();
                values.extend(secrets::values_in(&text));
            }
        }
    }
    values
}

/// The start of the name of each folder to which this run has moved such files.
pub fn shelf_prefix(run_key: &str) -> String {
    format!("{run_key}-withheld-")
}

/// Those folders: in git's own folder of the project at `dir`, and in the state folder for a run with worktrees.
pub fn shelves(dir: &Path, state_dir: &Path, run_key: &str) -> Vec<PathBuf> {
    let places = [
        Git::at(dir).own_file("codeman").ok(),
        Some(state_dir.join("kept")),
    ];
    let entries = places
        .into_iter()
        .flatten()
        .flat_map(|place| place.read_dir());
    let mut shelves = Vec::new();
    for entry in entries.flatten().flatten() {
        if entry
            .file_name()
            .as_bytes()
            .starts_with(shelf_prefix(run_key).as_bytes())
        {
            shelves.push(entry.path());
        }
    }
    shelves.sort();
    shelves
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::git::Snapshot;
    use crate::os::git::scratch::ScratchRepo;

    /// Prints a made-up token, which ends in its argument.
    const TOKEN: &str = "token() { printf 'ghp_%s%s\\n' $(seq -s a 20) $1; }";

    fn paths(found: Result<Vec<Withheld>>) -> Vec<String> {
        let found = found.unwrap();
        found
            .iter()
            .map(|file| file.path.display().to_string())
            .collect()
    }

    #[test]
    fn only_what_a_change_adds_is_withheld() {
        let repo = ScratchRepo::with(&format!(
            "{TOKEN}; token old >edited; token old >grown; echo A=1 >.env.example; truncate -s 21M big"
        ));
        repo.sh(&format!(
            "{TOKEN}; git config grep.lineNumber true; echo more >>edited; token new >>grown; echo x >>big
            {{ echo copy; token old; }} >copy; cp .env.example .env; mkdir api; echo B=2 >api/.env
            truncate -s 22M 'new [1]'; truncate -s 20M fits; : >empty; ln -s api/.env .env.local"
        ));
        let git = Git::at(&repo.root);
        let tree = Snapshot::take(&git).unwrap().tree;
        assert_eq!(
            paths(in_tree(&git, "HEAD", &tree)),
            ["api/.env", "grown", "new [1]"]
        );
        let cleaned = tree_without(&git, "HEAD", &tree).unwrap();
        assert_eq!(
            repo.sh(&format!("git diff --name-only HEAD {cleaned} | xargs")),
            ".env .env.local big copy edited empty fits"
        );
    }

    #[test]
    fn a_generated_password_may_not_be_copied_out_of_an_ignored_file() {
        let repo = ScratchRepo::with("echo .env >.gitignore");
        repo.sh("made=$(seq -s z 9); printf 'API_KEY=%s\\nDB_PASS=local-123\\n' $made >.env
            echo \"call('$made')\" >client.py; echo local-123 >compose.yml; git add -A; git commit -qm Own");
        assert_eq!(
            paths(in_tree(&Git::at(&repo.root), "HEAD^", "HEAD")),
            ["client.py"]
        );
    }

    #[test]
    fn a_history_that_once_held_a_secret_becomes_one_commit_without_it() {
        let repo = ScratchRepo::with("");
        let (git, base) = (Git::at(&repo.root), repo.sh("git rev-parse HEAD"));
        let clean = repo.sh("touch a; git add a; git commit -qm A; git rev-parse HEAD");
        assert_eq!(commit_without(&git, &base, &clean).unwrap(), clean);
        repo.sh("echo A=1 >.env; git add .env; git commit -qm Oops; git rm -q .env; git commit -qm Mended");
        assert_eq!(paths(in_history(&git, &base, "HEAD")), [".env"]);
        let folded = commit_without(&git, &base, "HEAD").unwrap();
        assert_eq!(
            repo.sh(&format!("git log --format=%s --name-only {folded} | xargs")),
            "Mended a Start"
        );
    }
}
