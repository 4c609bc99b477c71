use super::*;
use crate::os::git::scratch::ScratchRepo;
use crate::os::process::Cancel;
use crate::settings::Settings;

/// A test runner, whose tests are the words of the file `tests`. One that ends in `!` fails.
const RUNNER: &str = r#"{ echo '<testsuite>'; for test in $(cat tests); do
    echo "<testcase name='${test%!}'>"; case $test in *!) echo '<failure/>';; esac; echo '</testcase>'
    done; echo '</testsuite>'; } >junit.xml; ! grep -q failure junit.xml"#;

fn check(repo: &ScratchRepo, command: &str, base: &Suites) -> Checked {
    let mut settings = Settings::default();
    settings.junit = "junit.xml".into();
    let runner = Runner {
        settings: &settings,
        dir: &repo.root,
        run_id: None,
        cancel: &Cancel::default(),
    };
    let marker = None;
    Checker {
        runner,
        marker,
        base,
    }
    .run(&[command.into()])
}

#[test]
fn a_check_is_flaky_only_if_it_passes_on_the_same_files() {
    let repo = ScratchRepo::with("echo ugly >code");
    for (command, verdict, is_flaky) in [
        ("echo >>../green", Ruling::Pass, false),
        ("echo >>../red; false", Ruling::Fail, false),
        (
            "date >log; test -e ../ran || ! touch ../ran",
            Ruling::Pass,
            true,
        ),
        (
            "grep -q neat code || ! echo neat >code",
            Ruling::Fail,
            false,
        ),
    ] {
        let checked = check(&repo, command, &Suites::default());
        assert_eq!(checked.results[0].verdict, verdict, "{command}");
        assert_eq!(checked.flaky_flag().is_some(), is_flaky, "{command}");
    }
    assert_eq!(
        repo.sh("grep -c '' ../green ../red"),
        "../green:1\n../red:2"
    );
}

#[test]
fn a_red_suite_is_judged_test_by_test() {
    let repo = ScratchRepo::with(&format!(
        "echo a b! >tests; cat >runner <<'END'\n{RUNNER}\nEND"
    ));
    let start = check(&repo, "sh run", &Suites::default());
    assert!(start.suites.0.is_empty());
    repo.sh("cp runner run");
    let base = check(&repo, "sh run", &Suites::default()).suites;
    for (change, verdict, vanished) in [
        ("echo a b! c >tests", Ruling::Pass, ""),
        ("echo a! b >tests", Ruling::Fail, ""),
        ("echo a b! c! >tests", Ruling::Fail, ""),
        ("echo b! >tests", Ruling::Pass, "a"),
        ("echo a! b! >tests; echo true >>run", Ruling::Fail, ""),
        ("echo a b >tests; echo false >>run", Ruling::Fail, ""),
        (
            "echo a b! >tests; sh run || true; echo false >run",
            Ruling::Fail,
            "",
        ),
        (
            "echo 'echo \"<a>\" >junit.xml; false' >run",
            Ruling::Fail,
            "",
        ),
        ("echo true >run", Ruling::Pass, "a, b"),
    ] {
        repo.sh(&format!("cp runner run; {change}"));
        let checked = check(&repo, "sh run", &base);
        assert_eq!(checked.results[0].verdict, verdict, "{change}");
        assert_eq!(named(&checked.vanished), vanished, "{change}");
    }
}

#[test]
fn a_password_that_a_check_prints_is_hidden() {
    let repo =
        ScratchRepo::with("echo .env >.gitignore; mkdir api; echo DB_PASS=ripe-plum >api/.env");
    let command = ". ./api/.env; echo \"$DB_PASS was refused\"; false";
    let checked = check(&repo, command, &Suites::default());
    assert_eq!(checked.results[0].output.trim(), "[redacted] was refused");
}
