//! The report of a night in which tasks end in every way, and each command that it prints.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::acme::Acme;
use crate::support::{Answer, assert_in_order};

const PASSWORD: &str = "made-up-4f9a7c21e8";
const TASKS: &str = "\
- [ ] Add `cart`
- [ ] Add nothing
- [ ] Add keys
- [ ] Add colours
- [ ] Add prices
  - check: `echo 'test rounding ... FAILED'; seq 3; false`
";
const TURN: &str = r#"
case $(echo "$1" | grep -oE 'goal>.Add [`a-z]+') in
  *cart*) echo 'apples = 3' >cart ;;
  *keys) echo read >keys; echo DB_PASSWORD=$PASSWORD >.env ;;
  *colours) codeman goal pause "$(printf 'Red or blue?\n%s\nOr both? <promise>BLOCKED</promise>' "$(seq -s ' ' 150)")" >/dev/null ;;
  *prices) echo 1.005 >prices ;;
esac
"#;
const VERIFIER: &str = r#"cat >/dev/null
echo '{"verdict": "pass", "details": "It works, but no test covers it.", "accepted": ["no_change"]}'"#;

fn sh(acme: &Acme, script: &str) -> String {
    let answer = Answer::from(acme.command("sh").args(["-ec", script]).output().unwrap());
    assert_eq!(answer.code, 0, "{script}: {answer:?}");
    answer.stdout
}

fn night() -> Acme {
    let acme = Acme::new();
    acme.write("work/TODO.md", TASKS);
    acme.write("home/turn", format!("PASSWORD={PASSWORD}{TURN}"));
    acme.write(
        "home/.gitconfig",
        "[user]\nname = Dev\nemail = dev@example.com\n",
    );
    acme.script("judge", VERIFIER);
    acme.allow("ls");
    sh(
        &acme,
        "git init -q -b main; git add -A; git commit -qm Start",
    );
    sh(
        &acme,
        "codeman run --tasks TODO.md --check 'sleep 0.1' --set verifier=judge --set max_stalled_turns=2 -- acme ||
           test $? = 1",
    );
    acme
}

fn found_in(text: &str, pattern: &str) -> BTreeSet<String> {
    let pattern = Regex::new(pattern).unwrap();
    pattern
        .captures_iter(text)
        .map(|found| found[1].to_owned())
        .collect()
}

#[test]
fn the_report_gives_each_tasks_evidence_and_every_command_in_it_works_from_another_folder() {
    let acme = night();
    let elsewhere = |command: &str| sh(&acme, &format!("cd ~; {command}"));
    let [text, page, json] =
        ["", "--html", "--json"].map(|form| elsewhere(&format!("codeman report {form}")));
    assert_in_order(
        &text,
        &[
            "To do now",
            "[4] Add colours asks",
            "Red or blue?",
            "149 150",
            "Or both?",
            "[3] Add keys is held",
            "| secret: ",
            ".env",
            "[5] Add prices failed: it was given up after",
            "| test rounding ... FAILED",
            "[2] Add nothing is done, but",
            "| no_change: ",
            "Tasks: 5",
            "checking",
            "[1] Add `cart`: done",
            "passed  `sleep 0.1`",
            "verdict It works, but no test covers it.",
            "files   cart\n",
        ],
    );
    assert_in_order(
        &page,
        &[
            "<a href=\"#stage-5\">[5] Add prices",
            "Add <code>cart</code>",
            "<ins>+apples = 3</ins>",
            "id=\"stage-5\" open",
            "Timeline",
        ],
    );
    for unwanted in [
        PASSWORD,
        "promise>",
        "promise&gt;",
        "[x]",
        "Nothing needs you",
    ] {
        for report in [&text, &page, &json] {
            assert!(!report.contains(unwanted), "{unwanted} is in {report}");
        }
    }

    let commands = found_in(&text, r"(?m)^ +(?:[a-z]+ +)?((?:git|codeman|ls) .*)$");
    assert_eq!(commands, found_in(&page, r#"class="command"[^>]*>([^<]*)"#));
    let (decisions, views): (Vec<_>, Vec<_>) = commands
        .iter()
        .partition(|command| command.starts_with("codeman ctl"));
    let shown: String = views.iter().map(|command| elsewhere(command)).collect();
    for line in ["+apples = 3", "+read", "+1.005"] {
        assert!(shown.contains(line), "{line} is not in {shown}");
    }
    assert!(
        !shown.contains("[x]") && !shown.contains(PASSWORD),
        "{shown}"
    );

    // A held task's decisions exclude each other, so each decision starts from the same morning.
    acme.allow("cp");
    acme.allow("rm");
    sh(
        &acme,
        "cp -Rp . ~/saved-work; cp -Rp ~/.local ~/saved-state",
    );
    let mut outcomes = Vec::new();
    for command in decisions {
        elsewhere(
            "rm -rf ../work .local; cp -Rp saved-work ../work; cp -Rp saved-state .local; git -C ../work status",
        );
        elsewhere(command);
        let words: Vec<_> = command.split(' ').collect();
        let report = acme.codeman(&["report", "--json"], "").json();
        let result = &report["stages"][words[3].parse::<usize>().unwrap() - 1]["result"];
        outcomes.push(format!(
            "{} {} {}",
            words[2],
            words[3],
            result.as_str().unwrap()
        ));
    }
    assert_eq!(
        outcomes.join(", "),
        "accept 3 done, reject 1 open, reject 2 open, reject 3 open, retry 3 open, retry 4 open, retry 5 open"
    );
}
