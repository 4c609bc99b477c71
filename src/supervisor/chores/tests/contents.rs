//! Secrets and large files, which no ref may reach and nothing may lose.

use super::{LIST, Workshop};

/// Prints how many of the objects that any ref reaches are too large, or hold the password.
const LEAKS: &str = "git rev-list --all --objects --no-object-names >../objects
    git cat-file --batch-check='%(objectsize)' <../objects | awk '$1 > 1000000' | wc -l | xargs
    git cat-file --batch <../objects | grep -ac ripe-plum || true";

#[test]
fn parked_work_keeps_all_but_its_secrets_and_large_files_which_are_moved_aside() {
    for jobs in [1, 2] {
        let mut shop = Workshop::new(jobs, &format!("{LIST}; echo PORT=1 >app.env"), "");
        shop.fail(
            0,
            "echo 1 >one; echo A=ripe-plum >.env; git add -A; git commit -qm Own
            echo PASSWORD=ripe-plum >>app.env; git add app.env; echo B=2 >>app.env; truncate -s 21M dump",
        );
        shop.succeed(jobs - 1, "touch two");
        shop.expect(LEAKS, "0|0");
        shop.expect(
            "git diff --name-only main...codeman/1-one; cat app.env",
            "one|PORT=1",
        );
        shop.expect_landed("Two: two");
        shop.expect(
            "cd \"$(find .. -name '*-withheld-*')\"; LC_ALL=C ls -A; cat .env",
            ".env|app.env|dump|A=ripe-plum",
        );
        shop.expect_said("secrets and large files were moved to");
    }
}

#[test]
fn a_secret_that_the_agent_committed_and_then_ignored_stays_on_disk_and_off_every_ref() {
    let mut shop = Workshop::new(1, LIST, "");
    let sent_back = super::Judgement::fail("secrets cannot be committed");
    shop.end_turn(
        0,
        "echo A=ripe-plum >.env; touch one; git add -A; git commit -qm Own",
        sent_back,
    );
    shop.expect(LEAKS, "0|0");
    shop.succeed(0, "echo .env >.gitignore");
    shop.expect(LEAKS, "0|0");
    shop.expect_landed("One: .gitignore one");
    shop.expect("cat .env", "A=ripe-plum");
}

#[test]
fn a_secret_in_a_submodule_is_not_parked_there() {
    let library = super::ScratchRepo::with("echo l >l");
    let add = format!(
        "{LIST}; git -c protocol.file.allow=always submodule add -q '{}' lib",
        library.root.display()
    );
    let mut shop = Workshop::new(1, &add, "");
    shop.agent(0, "echo new >lib/l; echo A=ripe-plum >lib/.env");
    while shop.bench.rows()[0].record.ended.is_none() {
        shop.fail(0, "");
    }
    shop.expect("git -C lib ls-tree --name-only codeman/1-one", "l");
    shop.expect("cat .git/codeman/*-withheld-*/lib/.env", "A=ripe-plum");
}
