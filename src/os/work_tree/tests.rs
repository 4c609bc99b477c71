use super::WorkTree;
use crate::os::git::scratch::ScratchRepo;

fn tree_of(repo: &ScratchRepo) -> WorkTree {
    WorkTree::at(&repo.root)
        .ignoring([repo.root.join("notes/HANDOFF.md")])
        .not_counting([repo.root.join("CLAUDE.md")])
}

#[test]
fn the_hand_off_and_the_memory_file_are_not_progress() {
    let repo = ScratchRepo::with(
        "echo a >a; echo rules >AGENTS.md; ln -s AGENTS.md CLAUDE.md; git config log.follow true",
    );
    repo.sh("git worktree add -q inside");
    let tree = tree_of(&repo);
    let before = tree.progress().unwrap();
    for script in [
        "mkdir notes; echo 1 >notes/HANDOFF.md",
        "git add notes; git commit -qm 'Hand off'",
        "echo 2 >notes/HANDOFF.md; git commit -qa --amend -m Again",
        "rm notes/HANDOFF.md",
        "echo more >>CLAUDE.md",
        "git commit -qam Memory",
        "cd inside; mkdir notes; echo 3 >notes/HANDOFF.md; git add -A; git commit -qm 'Hand off'",
        "git update-ref refs/codeman/x $(git commit-tree -m x -p HEAD $(git mktree </dev/null))",
    ] {
        repo.sh(script);
        assert_eq!(tree.progress().unwrap(), before, "{script}");
    }
    let before = tree.fingerprint();
    repo.sh("echo planted >>CLAUDE.md");
    assert_ne!(tree.fingerprint(), before);
}

#[test]
fn work_anywhere_in_the_repository_is_progress() {
    let library = ScratchRepo::with("echo l >l");
    let repo = ScratchRepo::with(&format!(
        "echo a >a; git -c protocol.file.allow=always submodule add -q '{}' lib
        git config -f .gitmodules submodule.lib.ignore all",
        library.root.display()
    ));
    repo.sh("git worktree add -q --detach ../linked");
    let tree = tree_of(&repo);
    for (script, is_in_this_tree) in [
        (
            "git switch -qc side; echo b >b; git add b; git commit -qm b; git switch -q main",
            false,
        ),
        ("echo c >../linked/c", false),
        ("cd ../linked; git add c; git commit -qm c", false),
        ("git merge -q side", true),
        ("git commit -q --allow-empty -m Empty", true),
        ("echo 2 >b; git commit -qa --amend -m b", true),
        ("echo 2 >lib/l", true),
        ("echo 3 >lib/l", true),
    ] {
        let (progress, fingerprint) = (tree.progress().unwrap(), tree.fingerprint().unwrap());
        repo.sh(script);
        assert_ne!(tree.progress().unwrap(), progress, "{script}");
        assert_eq!(
            tree.fingerprint().unwrap() != fingerprint,
            is_in_this_tree,
            "{script}"
        );
    }
}

#[test]
fn a_repository_without_a_commit_has_progress() {
    let repo = ScratchRepo::with("");
    repo.sh("git update-ref -d HEAD");
    let before = tree_of(&repo).progress().unwrap();
    repo.sh("echo a >a");
    assert_ne!(tree_of(&repo).progress().unwrap(), before);
}

#[test]
fn only_an_untracked_hand_off_is_excluded_and_only_once() {
    let repo = ScratchRepo::with("echo old >tracked.md; printf mine >.git/info/exclude");
    let tree = WorkTree::at(&repo.root);
    for name in [
        "tracked.md",
        "new/hand [off].md",
        "new/hand [off].md",
        "../outside.md",
    ] {
        tree.exclude_from_commits(&repo.root.join(name)).unwrap();
    }
    repo.sh("mkdir new; touch 'new/hand [off].md' mine; echo new >tracked.md; git add -A");
    assert_eq!(repo.sh("git status --porcelain"), "M  tracked.md");
    assert_eq!(repo.sh("grep -c . .git/info/exclude"), "2");
}
