//! What must hold before a backlog starts.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::commit::inability_to_commit;
use super::context::listed;
use super::task_source::versioned_name;
use crate::os::files;
use crate::os::git::Git;
use crate::os::work_tree::WorkTree;
use crate::policy::backlog::TaskList;

/// The first that can merge without a work tree.
const MIN_GIT: [u32; 2] = [2, 38];

/// Returns the branch that the tasks land on. Each refusal names its cure. If there is none, `own_files` and
/// codeman's own output are kept out of the commits from now on.
pub fn preflight(dir: &Path, list: &TaskList, own_files: &[PathBuf]) -> Result<String> {
    let Ok(version) = Git::at(dir).text(&["version"]) else {
        bail!("--tasks needs git to commit each task; install git");
    };
    let numbers = version.split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<u32> = numbers.filter_map(|number| number.parse().ok()).collect();
    ensure!(
        numbers[..] >= MIN_GIT[..],
        "--tasks needs git {}.{} or later, and this is {version}; upgrade it",
        MIN_GIT[0],
        MIN_GIT[1]
    );
    Git::at(dir).run(&["rev-parse", "--show-toplevel"]).context(
        "--tasks needs a git repository to commit each task; run `git init`, and commit your files",
    )?;
    let tree = WorkTree::at(dir);
    let git = Git::at(&tree.root);
    for person in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
        ensure!(
            git.run(&["-c", "user.useConfigOnly=true", "var", person])
                .is_ok(),
            "git has no identity to commit with; run `git config user.name \"Your Name\"` and \
             `git config user.email you@example.com`"
        );
    }
    if let Some(command) = git.unfinished_commands()?.first() {
        bail!("a `git {command}` is unfinished; finish it, or run `git {command} --abort`");
    }
    ensure!(
        git.resolve("HEAD")?.is_some(),
        "the repository has no commit yet; run `git add -A` and `git commit --allow-empty -m Start`"
    );
    let branch = git
        .branch()?
        .context("HEAD is on no branch for the tasks to land on; run `git switch -c NAME`")?;
    ensure!(
        git.resolve("refs/heads/codeman")?.is_none(),
        "a branch named codeman blocks the branches codeman/…, on which the tasks work; run `git branch -m codeman NAME`"
    );
    if let Some(cause) = inability_to_commit(&git)? {
        bail!("{cause}; mend that, or run `git config commit.gpgSign false`");
    }
    let mut source = versioned_name(&tree, list.source.as_deref())
        .context("the task file cannot be committed here")?;
    ensure!(
        source.as_deref() != Some(""),
        "the goal files lie at the top of the repository; move them to a folder of their own"
    );

    let mut own_files: Vec<_> = own_files.iter().map(|file| dir.join(file)).collect();
    own_files.extend(files::own_output());
    own_files.push(files::state_dir("")?);
    // A list that is never marked belongs in no commit. If git tracks it, a change to it is like any other.
    if !list.format.can_be_marked()
        && let Some(name) = source.take()
        && git.resolve(&format!("HEAD:{name}"))?.is_none()
    {
        own_files.push(tree.root.join(name));
    }
    let own_names = tree.names_of(&own_files);
    let mut changed = git.changed_files(&[])?;
    for aside in own_names.iter().cloned().chain(source.map(PathBuf::from)) {
        changed.retain(|name| !Path::new(name).starts_with(&aside));
    }
    ensure!(
        changed.is_empty(),
        "the work tree is not clean, so your changes would end up in a task's commit: {}; commit them, or run `git stash -u`",
        listed(&changed)
    );
    for name in own_names {
        tree.exclude_from_commits(&tree.root.join(name))?;
    }
    Ok(branch)
}
