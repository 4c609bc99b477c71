//! A worktree is like the project, and nothing that exists only there is lost with it.

use super::{LIST, Workshop};
use crate::os::git::scratch::ScratchRepo;
use crate::policy::goal::FlagKind;

const ONE_TASK: &str = "echo '- [ ] One' >TODO.md";
const AS_TESTER: &str = "git -c user.name=T -c user.email=t@example.com -c commit.gpgSign=false";

fn add_submodule(repo: &ScratchRepo, name: &str) -> String {
    let git = "git -c protocol.file.allow=always submodule -q";
    format!(
        "{git} add '{}' {name}; {git} update --init --recursive",
        repo.root.display()
    )
}

#[test]
fn hooks_in_an_ignored_folder_run_in_a_worktree() {
    let husky = "mkdir -p .husky/_; echo '*' >.husky/_/.gitignore; git config core.hooksPath .husky/_
        printf '#!/bin/sh\\n! git diff --cached | grep FORBIDDEN\\n' >.husky/_/pre-commit; chmod +x .husky/_/pre-commit";
    let mut shop = Workshop::new(2, LIST, husky);
    shop.succeed(0, "echo FORBIDDEN >one");
    shop.succeed(1, "touch two");
    shop.expect_landed("Two: two");
}

#[test]
fn nested_submodules_are_filled_and_their_commits_reach_the_project() {
    let inner = ScratchRepo::with("echo deep >deep");
    let library = ScratchRepo::with(&add_submodule(&inner, "inner"));
    let mut shop = Workshop::new(
        2,
        &format!("{ONE_TASK}; {}", add_submodule(&library, "lib")),
        "",
    );
    assert_eq!(shop.agent(0, "cat lib/inner/deep"), "deep");
    let commit = format!("git add -A; {AS_TESTER} commit -qm New");
    shop.succeed(
        0,
        &format!("cd lib/inner; echo new >new; {commit}; cd ..; {commit}"),
    );
    shop.expect_landed("One: lib");
    shop.expect_clean_on_main();
    shop.expect("cat lib/inner/new; ls ../state/worktrees", "new");
}

#[test]
fn work_in_a_submodule_is_sent_back_or_parked_there() {
    let library = ScratchRepo::with("echo l >l");
    for jobs in [1, 2] {
        let mut shop = Workshop::new(
            jobs,
            &format!("{ONE_TASK}; {}", add_submodule(&library, "lib")),
            "",
        );
        shop.succeed(0, "echo new >lib/l");
        shop.expect_said("submodule lib");
        shop.bench.session.orders.stop_after_turn = true;
        shop.bench.interrupt(0);
        shop.do_chores();
        shop.expect_clean_on_main();
        shop.expect(
            "cat lib/l; git -C lib show codeman/1-one:l; git worktree list | wc -l",
            "l|new|1",
        );
    }
}

#[test]
fn a_new_ignored_file_is_kept_and_flagged_if_it_looks_like_source_but_build_output_is_neither() {
    let committed = format!("{ONE_TASK}; printf 'lib/\\nnode_modules/\\n*.txt\\n' >.gitignore");
    let mut shop = Workshop::new(2, &committed, "");
    shop.succeed(
        0,
        "mkdir -p src/lib node_modules; touch one src/lib/util.sh node_modules/a.js notes.txt",
    );
    let flags = &shop.bench.rows()[0].record.flags;
    assert_eq!(
        (flags[0].kind, &flags[0].paths[..]),
        (FlagKind::IgnoredFile, &["src/lib/util.sh".to_owned()][..])
    );
    shop.expect(
        "cd ../state/kept/*; find . -type f | sort",
        "./notes.txt|./src/lib/util.sh",
    );
}
