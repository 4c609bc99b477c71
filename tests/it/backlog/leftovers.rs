//! What an agent leaves behind, shells or a worktree of its own, costs no later task.

// The scripts read `/proc`.
#![cfg(target_os = "linux")]

use super::Project;
use crate::support::acme::Acme;

/// `stay NAME` notes its pid in `~/NAME.pid`, and stays for a minute or so.
const STAY: &str = "echo $$ >~/$1.pid; exec sleep 100";
/// `alive NAME...` prints those that are. A container may never collect a zombie.
const ALIVE: &str = r#"for name; do if grep -qs '^State:.[RSD]' /proc/$(cat ~/$name.pid)/status; then echo $name; fi; done"#;

/// The agent starts a helper in the middle of its first task, when the file `~/go` appears.
const AGENT_WITH_HELPER: &str = "
(until test -e ~/go; do sleep 0.05; done; setsid -w stay helper; true) </dev/null >/dev/null 2>&1 &
exec plain-acme";

fn leave_shells(project: &Project) {
    ["setsid", "nohup"]
        .iter()
        .for_each(|tool| project.allow(tool));
    project.script("stay", STAY);
    project.script("alive", ALIVE);
    let leave = |names: [&str; 3]| {
        let [plain, nohup, setsid] = names;
        format!(
            "exec >/dev/null 2>&1; touch ~/go; stay {plain} & nohup stay {nohup} & setsid sh -c 'env -i HOME=$HOME PATH=$PATH stay {setsid} & wait' &\n\
             for name in {plain} {nohup} {setsid}; do until test -s ~/$name.pid; do sleep 0.05; done; done\n"
        )
    };
    project.write(
        "home/do-one",
        leave(["a", "b", "c"]) + "touch one; alive a b c >~/during",
    );
    project.write(
        "home/do-parked",
        leave(["d", "e", "f"]) + "alive a b c >~/after",
    );
    project.write("home/do-last", "alive d e f >>~/after; touch last");
}

#[test]
fn a_tasks_shells_end_with_it_and_the_agents_helpers_and_a_persons_processes_stay() {
    let project = Project::with(&["one", "parked", "last"]);
    leave_shells(&project);
    std::fs::rename(project.path("bin/acme"), project.path("bin/plain-acme")).unwrap();
    project.script("acme", AGENT_WITH_HELPER);
    project.script(
        "person",
        "until test -e ~/go; do sleep 0.05; done; exec stay person",
    );
    let _person = crate::support::background::Background::start(&mut project.command("person"));
    project.sh(
        "echo '; until test -s ~/helper.pid -a -s ~/person.pid; do sleep 0.05; done' >>~/do-one
         echo '; alive helper person >~/stayed' >>~/do-last",
    );
    let answer = project.run(&[]);
    assert_eq!(project.statuses(), "done failed done", "{answer:?}");
    assert_eq!(
        project.sh("cat ~/during ~/after ~/stayed"),
        "a|b|c|helper|person"
    );
}

#[test]
#[ignore = "needs tmux"]
fn in_tmux_too_a_tasks_shells_end_with_it() {
    let project = Project::around(Acme::in_tmux(), &["one", "parked", "last"]);
    leave_shells(&project);
    let run = "run --tasks TODO.md --set verifier=off --set max_stalled_turns=2 --tmux agent";
    let answer = project.codeman(&Vec::from_iter(run.split(' ')), "");
    assert_eq!(project.statuses(), "done failed done", "{answer:?}");
    assert_eq!(project.sh("cat ~/during ~/after"), "a|b|c");
}

#[test]
fn a_worktree_that_the_agent_makes_in_the_project_is_kept_and_stops_no_task() {
    let project = Project::with(&["one", "two"]);
    let turn = "git worktree add -q --detach inner/own; echo draft >inner/own/draft; touch one";
    project.write("home/do-one", turn);
    let answer = project.run(&[]);
    assert_eq!(project.statuses(), "done done", "{answer:?}");
    assert!(
        format!("{answer:?}").contains("inner/own is kept"),
        "{answer:?}"
    );
    assert_eq!(
        project.sh("git ls-files inner; git status --porcelain; cat inner/own/draft"),
        "draft"
    );
}
