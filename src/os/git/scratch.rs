//! A repository for a test, in a temporary folder.

use std::path::PathBuf;

use crate::os::process::Job;

pub struct ScratchRepo {
    /// It holds the repository, and has room beside it.
    _home: tempfile::TempDir,
    pub root: PathBuf,
}

impl ScratchRepo {
    /// Runs `script` in a new repository on the branch `main`, and commits what it leaves.
    pub fn with(script: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().canonicalize().unwrap().join("my project");
        std::fs::create_dir(&root).unwrap();
        let repo = Self { _home: home, root };
        repo.sh("git init -q -b main
            git config user.name Tester; git config user.email tester@example.com
            git config commit.gpgsign false; git config core.hooksPath \"$PWD/.git/hooks\"");
        repo.sh(&format!(
            "{script}\ngit add -A; git commit -q --allow-empty -m Start"
        ));
        repo
    }

    /// The output of a script that must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let outcome = Job::shell(&format!("set -e\n{script}"))
            .dir(&self.root)
            .run();
        assert!(outcome.succeeded(), "{script}: {}", outcome.output);
        outcome.output.trim_end().to_owned()
    }
}
