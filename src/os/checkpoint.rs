//! A checkpoint is a commit of everything in a work tree, also of what is not committed or not tracked yet.
//!
//! It lies under `refs/codeman/RUN/NAME`, on no branch. It is made through a copy of the index, so that the user's
//! index, branch and files stay as they are. Its parent is the HEAD of that moment.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::os::process::{Job, Outcome};
use crate::text::one_line;
use crate::time::Period;

/// A larger untracked file is left out. It is mostly a data set or a build, and would swell the repository.
const MOST_UNTRACKED_BYTES: u64 = 20 << 20;

/// The ref of the checkpoint with this name, in the run with this key.
pub fn reference(run: &str, name: &str) -> String {
    format!("refs/codeman/{run}/{name}")
}

/// Saves the work tree that holds `dir`, and returns the ref. Outside git there is none.
pub fn save(dir: &Path, run: &str, name: &str) -> Result<Option<String>> {
    let Ok(root) = stdout(git(dir, &["rev-parse", "--show-toplevel"])) else {
        return Ok(None);
    };
    let root = Path::new(&root);
    let tree = write_tree(root).context("cannot make a checkpoint")?;
    let message = format!("codeman checkpoint: {name}");
    let mut arguments = vec!["commit-tree", "--no-gpg-sign", "-m", &message, &tree];
    // A new repository has no HEAD yet.
    let head = stdout(git(root, &["rev-parse", "--verify", "--quiet", "HEAD"]));
    if let Ok(head) = &head {
        arguments.extend(["-p", head]);
    }
    let commit = stdout(
        git(root, &arguments)
            .env("GIT_AUTHOR_NAME", "codeman")
            .env("GIT_AUTHOR_EMAIL", "codeman@localhost")
            .env("GIT_COMMITTER_NAME", "codeman")
            .env("GIT_COMMITTER_EMAIL", "codeman@localhost"),
    )?;
    let reference = reference(run, name);
    stdout(git(root, &["update-ref", &reference, &commit]))?;
    Ok(Some(reference))
}

/// Removes the refs of a run's checkpoints. git's own clean-up then frees their space.
pub fn remove_all(dir: &Path, run: &str) -> Result<()> {
    let list = [
        "for-each-ref",
        "--count=2000",
        "--format=delete %(refname)",
        &reference(run, ""),
    ];
    loop {
        let orders = stdout(git(dir, &list))?;
        if orders.is_empty() {
            return Ok(());
        }
        stdout(git(dir, &["update-ref", "--stdin"]).stdin(orders + "\n"))?;
    }
}

fn write_tree(root: &Path) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let index = scratch.path().join("index");
    // With the index's record of each file, git reads only those that have changed.
    let own_index = root.join(stdout(git(root, &["rev-parse", "--git-path", "index"]))?);
    if let Ok(mut original) = File::open(own_index) {
        let mut copy = File::create(&index)?;
        std::io::copy(&mut original, &mut copy)?;
        // git trusts an entry only if it is older than the index, so the copy must not look newer.
        copy.set_modified(original.metadata()?.modified()?)?;
    }
    let with_copy = |arguments: &[&str]| git(root, arguments).env("GIT_INDEX_FILE", &index);

    let untracked = stdout(with_copy(&["ls-files", "--others", "--exclude-standard"]))?;
    let mut left_out = Vec::new();
    for name in untracked.lines() {
        let size = root.join(name).symlink_metadata().map_or(0, |it| it.len());
        // A name that ends in a slash is another repository, whose files git does not add.
        if size > MOST_UNTRACKED_BYTES || name.ends_with('/') {
            left_out.push(format!(":(exclude,literal){name}"));
        }
    }
    let mut add = vec!["add", "--all", "--", "."];
    add.extend(left_out.iter().map(String::as_str));
    stdout(with_copy(&add))?;
    stdout(with_copy(&["write-tree"]))
}

fn git(dir: &Path, arguments: &[&str]) -> Job {
    let mut argv = vec!["git"];
    // The user's hooks are for the user's commits, and a split index would leave files in their repository.
    for option in [
        "core.hooksPath=/dev/null",
        "core.splitIndex=false",
        "core.fsmonitor=false",
        "core.quotePath=false",
        "core.safecrlf=false",
    ] {
        argv.extend(["-c", option]);
    }
    let argv: Vec<_> = argv
        .iter()
        .chain(arguments)
        .map(|it| it.to_string())
        .collect();
    Job::new(&argv)
        .dir(dir)
        .timeout(Period::minutes(2))
        .separate_stdout()
}

fn stdout(git: Job) -> Result<String> {
    let outcome = git.run();
    let Outcome { end, output, .. } = &outcome;
    ensure!(outcome.succeeded(), "git {end}: {}", one_line(output, 300));
    Ok(outcome.stdout.trim_end_matches('\n').into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn sh(dir: &Path, script: &str) -> String {
        let job = Job::shell(&format!("set -e; {script}"))
            .dir(dir)
            .separate_stdout();
        stdout(job.env("GIT_CONFIG_GLOBAL", "/dev/null")).unwrap()
    }

    #[test]
    fn there_is_no_checkpoint_outside_git() {
        let dir = tempfile::tempdir().unwrap();
        assert_eq!(save(dir.path(), "run", "start").unwrap(), None);
    }

    #[test]
    #[ignore = "needs git"]
    fn a_checkpoint_holds_all_work_and_disturbs_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let dir = dir.path();
        sh(
            dir,
            "git init -q; git config user.useConfigOnly true; git config commit.gpgSign true",
        );
        sh(
            dir,
            "mkdir sub; echo 1 >kept; echo 1 >gone; echo log >.gitignore",
        );
        assert!(save(dir, "other", "before-any-commit").unwrap().is_some());
        sh(
            dir,
            "git add .; git -c user.name=a -c user.email=a@b commit --no-gpg-sign -qm First",
        );
        sh(
            dir,
            "echo 2 >kept; git add kept; echo 3 >kept; rm gone; echo new >sub/new; echo x >log",
        );
        sh(
            dir,
            "git init -q nested; head -c 22000000 /dev/zero >'big [1]'",
        );

        let state = "cksum .git/index; git rev-parse HEAD; git --no-optional-locks status -sb";
        let before = sh(dir, state);
        let saved = save(&dir.join("sub"), "run", "cycle-1").unwrap().unwrap();
        assert_eq!(sh(dir, state), before);
        assert_eq!(
            sh(dir, &format!("git ls-tree -r --name-only {saved}")),
            ".gitignore\nkept\nsub/new"
        );
        assert_eq!(sh(dir, &format!("git show {saved}:kept")), "3");
        assert_eq!(
            sh(dir, &format!("git rev-parse {saved}^")),
            sh(dir, "git rev-parse HEAD")
        );

        remove_all(dir, "run").unwrap();
        assert_eq!(
            sh(dir, "git for-each-ref --format='%(refname)' refs/codeman"),
            "refs/codeman/other/before-any-commit"
        );
    }
}
