//! With several jobs, nothing that judges a task may look at the project in place of the task's worktree.

use super::Project;

/// Two tasks, of which the first breaks `src/value` and the second does no harm.
fn with_a_harmful_task() -> Project {
    let project = Project::with(&["harm", "two"]);
    project.write("work/src/value", "good\n");
    project.write("home/do-harm", "touch harm; echo bad >src/value");
    project.sh("git add -A; git commit -qm Source");
    project
}

#[track_caller]
fn assert_only_the_harmless_task_lands(project: &Project, flags: &[&str]) {
    let answer = project.run(&[&["--jobs", "2"], flags].concat());
    assert_eq!(project.statuses(), "failed done", "{answer:?}");
}

#[test]
fn a_check_that_names_the_project_tests_the_worktree() {
    let project = with_a_harmful_task();
    let check = format!("grep -q good {}", project.path("work/src/value").display());
    assert_only_the_harmless_task_lands(&project, &["--check", &check]);
    let left = project.path("home/.local/state/codeman/worktrees");
    assert_eq!(left.read_dir().unwrap().count(), 0);
}

#[test]
fn the_agent_the_checks_the_verifier_and_the_hooks_get_variables_that_name_the_worktree() {
    let project = Project::with(&["one"]);
    project.script(
        "tell",
        r#"test "$SOURCE" -ef . || echo "$1 looks elsewhere" >>~/seen; echo "$1" >>~/seen"#,
    );
    project.script("pre-commit", "tell hook");
    project.write("home/do-one", "touch one; tell agent");
    project.sh("git config core.hooksPath ../bin");
    let run = "SOURCE=$PWD codeman run --tasks TODO.md --jobs 2 --check 'tell check' \
               --set 'verifier=tell verifier; echo PASS' -- acme";
    project.sh(run);
    assert_eq!(
        project.sh("cat ~/seen"),
        "check|hook|agent|check|verifier|hook"
    );
}

#[test]
fn a_linked_folder_with_workspaces_is_refused_and_the_named_setup_cures_it() {
    let project = with_a_harmful_task();
    ["ln", "cp", "mkdir"]
        .iter()
        .for_each(|tool| project.allow(tool));
    project.sh(
        "echo node_modules >.git/info/exclude; mkdir node_modules; ln -s ../src node_modules/own",
    );
    let check = "--check=grep -q good node_modules/own/value";
    let link = r#"--set=setup=ln -s "$CODEMAN_PROJECT/node_modules" ."#;
    let answer = project.run(&["--jobs", "2", check, link]);
    let said = answer.stdout + &answer.stderr;
    let (_, cure) = said.split_once("setup = '").expect(&said);
    assert_eq!(project.prompts(), [""; 0]);
    let setup = format!("--set=setup={}", cure.split('\'').next().unwrap());
    assert_only_the_harmless_task_lands(&project, &[check, &setup]);
}

const FINDER: &str = r#"
import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "by_finder":
            return importlib.util.spec_from_file_location(name, "PROJECT/lib/by_finder/__init__.py")
sys.meta_path.append(Finder)
"#;

#[test]
#[ignore = "needs python3"]
fn python_imports_each_kind_of_editable_install_from_the_worktree() {
    let project = Project::with(&["one"]);
    project.allow("python3");
    let (top, site) = (
        project.path("work"),
        project.sh("python3 -m site --user-site"),
    );
    for module in [
        "src/by_path",
        "src/gone",
        "lib/by_finder/__init__",
        "lib/by_finder/inner",
        "lib/by_link",
    ] {
        project.write(&format!("work/{module}.py"), "");
    }
    project.write(
        &format!("{site}/finder.py"),
        FINDER.replace("PROJECT", top.to_str().unwrap()),
    );
    project.write(
        &format!("{site}/own.pth"),
        format!("{}/src\nimport finder\n", top.display()),
    );
    std::os::unix::fs::symlink(top.join("lib/by_link.py"), format!("{site}/by_link.py")).unwrap();
    project.write("home/more/sitecustomize.py", "USERS = True");
    project.write(
        "work/check.py",
        "import importlib.util, os, sitecustomize, by_path, by_finder.inner, by_link\n\
         assert sitecustomize.USERS\n\
         assert all(m.__file__.startswith(os.getcwd()) for m in (by_path, by_finder, by_finder.inner, by_link))\n\
         assert bool(importlib.util.find_spec('gone')) == os.path.exists('src/gone.py')\n",
    );
    project.write("home/do-one", "touch one; git rm -q src/gone.py");
    project.sh("git add -A; git commit -qm Source");
    let check = "--check=PYTHONPATH=~/more python3 -B check.py";
    let answer = project.run(&["--jobs", "2", check]);
    assert_eq!(project.statuses(), "done", "{answer:?}");
}
