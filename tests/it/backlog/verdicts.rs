//! What the verifier is shown, and what its answer decides.

use super::Project;
use crate::support::assert_in_order;

impl Project {
    /// The verifier keeps its prompts in `~/judged`. It answers with each of these in turn, and then with the last.
    fn with_verdicts(self, verdicts: &[&str]) -> Self {
        self.write("home/verdicts", verdicts.join("\n") + "\n");
        self.allow("sed");
        self.script(
            "judge",
            "cat >>~/judged; sed -n 1p ~/verdicts; test $(grep -c . ~/verdicts) = 1 || { sed 1d ~/verdicts >~/rest; cat ~/rest >~/verdicts; }",
        );
        self
    }

    fn with_hook(self, name: &str, script: &str) -> Self {
        self.script(name, script);
        self.sh("git config core.hooksPath ../bin");
        self
    }
}

const JUDGE: [&str; 2] = ["--set", "verifier=judge"];
const CONVENTIONAL: &str = "grep -q '^feat: ' \"$1\" || { echo 'the type is missing'; exit 1; }";

#[test]
fn the_verifier_sees_the_change_and_never_the_notes() {
    let project = Project::with(&["one", "two"]).with_verdicts(&["PASS"]);
    project.write(
        "home/do-one",
        "echo fresh words >one; echo 'Build with make quick.' >>CODEMAN_NOTES.md",
    );
    let answer = project.run(&JUDGE);
    project.assert_left(&["Do one", "Do two"], "main", &answer);
    let judged = project.read("home/judged");
    assert_in_order(&judged, &["Do one", "+fresh words", "Do two", "+made"]);
    assert!(!judged.contains("make quick"), "{judged}");
    let prompts = project.prompts();
    let second = prompts.iter().find(|prompt| prompt.contains("Do two"));
    assert_in_order(second.unwrap(), &["Do one", "make quick"]);
    assert_eq!(
        project.sh("git ls-files; git log -1 --format='%(trailers:only)'"),
        "TODO.md|one|shared|two|Codeman-Task: 2|Codeman-Agent: acme"
    );
}

#[test]
fn flagged_work_lands_only_if_the_verifier_names_the_flag() {
    for (accepted, status) in [("\"secret\"", "held"), ("\"no_change\"", "done")] {
        let verdict =
            format!(r#"{{"verdict": "pass", "details": "So.", "accepted": [{accepted}]}}"#);
        let project = Project::with(&["shared"]).with_verdicts(&[&verdict]);
        project.write("home/do-shared", "true");
        let answer = project.run(&JUDGE);
        assert_eq!(project.statuses(), status, "{answer:?}");
        let task = &project.codeman(&["tasks", "--json"], "").json_lines()[0];
        assert_eq!(task["flags"][0]["kind"], "no_change");
        assert!(project.read("home/judged").contains("no_change"));
    }
}

#[test]
fn a_refused_message_is_worded_again_and_the_work_is_not_redone() {
    let verdicts = ["Add one", "feat: add one"].map(|message| {
        format!(r#"{{"verdict": "pass", "details": "So.", "commit_message": "{message}"}}"#)
    });
    let project = Project::with(&["one"])
        .with_verdicts(&[&verdicts[0], &verdicts[1]])
        .with_hook("commit-msg", CONVENTIONAL);
    let answer = project.run(&JUDGE);
    project.assert_left(&["feat: add one"], "main", &answer);
    assert!(project.read("home/judged").contains("the type is missing"));
    assert!(!project.prompts().concat().contains("the type is missing"));
}

#[test]
fn without_a_verifier_a_title_that_the_hook_refuses_is_found_at_the_start() {
    let project = Project::with(&["one"]).with_hook("commit-msg", CONVENTIONAL);
    let answer = project.run(&[]);
    assert_in_order(
        &format!("{answer:?}"),
        &["refuses the title of task 1", "the type is missing"],
    );
    assert_eq!(project.prompts(), [""; 0]);
}

#[test]
fn a_hook_that_only_reformats_costs_no_turn() {
    let reformat = "test ! -e one || grep -q tidy one || { echo tidy >one; exit 1; }";
    let project = Project::with(&["one"]).with_hook("pre-commit", reformat);
    let answer = project.run(&[]);
    project.assert_left(&["Do one"], "main", &answer);
    assert_eq!(project.sh("git show main:one"), "tidy");
    assert_eq!(project.prompts().len(), 1);
}
