use std::os::unix::fs::symlink;

use super::*;

/// A project and its worktree, which both have `src`. The project alone has the ignored `.venv` and `node_modules`.
fn pair(worktree: &str) -> (tempfile::TempDir, Redirect) {
    let dir = tempfile::tempdir().unwrap();
    let home = dir.path().canonicalize().unwrap();
    let redirect = Redirect {
        project: home.join("app"),
        worktree: home.join(worktree),
        ignored: [".venv", "node_modules"].map(PathBuf::from).into(),
    };
    for folder in ["app/src", "app/.venv/bin", "app/node_modules/@own"] {
        std::fs::create_dir_all(home.join(folder)).unwrap();
    }
    std::fs::create_dir_all(redirect.worktree.join("src")).unwrap();
    (dir, redirect)
}

fn home_of(redirect: &Redirect) -> &str {
    redirect.project.parent().unwrap().to_str().unwrap()
}

#[test]
fn a_variable_follows_the_source_and_keeps_what_only_the_project_has() {
    let (_dir, redirect) = pair("job");
    let home = home_of(&redirect);
    symlink(&redirect.project, format!("{home}/alias")).unwrap();
    let changed = |name: &str, value: &str| {
        let given = (name.to_owned(), value.replace('^', home).into());
        let mut changed = redirect.variables([given].into_iter()).into_iter();
        let (_, value) = changed.find(|(other, _)| other == name)?;
        Some(value.to_str().unwrap().replace(home, "^"))
    };
    for (name, value, expected) in [
        ("NODE_PATH", "^/app/src:/lib", Some("^/job/src:/lib")),
        ("ROOT", "^/alias", Some("^/job")),
        ("CFLAGS", "-O2 -I^/app/src", Some("-O2 -I^/job/src")),
        ("PYTHONPATH", "^/app", Some("^/job.redirect:^/job")),
        (
            "PATH",
            "^/app/.venv/bin::/bin",
            Some("^/job/.venv/bin:^/app/.venv/bin::/bin"),
        ),
        ("VIRTUAL_ENV", "^/app/.venv", None),
        ("OTHER", "^/app2:^/app/../data:/mnt^/app", None),
        ("HOME", "^/app", None),
    ] {
        assert_eq!(changed(name, value).as_deref(), expected, "{name}");
    }
    std::fs::create_dir(redirect.worktree.join(".venv")).unwrap();
    assert_eq!(
        changed("VIRTUAL_ENV", "^/app/.venv").unwrap(),
        "^/job/.venv"
    );
}

#[test]
fn a_check_that_names_the_project_names_the_worktree() {
    let (_dir, redirect) = pair("job");
    let home = home_of(&redirect);
    for (check, expected) in [
        (
            "cd ^/app && test -e ^/app/new",
            "cd ^/job && test -e ^/job/new",
        ),
        ("make -C ~/app/src", "make -C ^/job/src"),
        ("cat \"$HOME/app/a\" ${HOME}/app", "cat \"^/job/a\" ^/job"),
        (
            "^/app/.venv/bin/pytest ^/app",
            "^/app/.venv/bin/pytest ^/job",
        ),
        ("ls ^/app-old ^/app.git", "ls ^/app-old ^/app.git"),
        ("PYTHONPATH=t pytest", "PYTHONPATH=^/job.redirect:t pytest"),
        ("MY_PYTHONPATH=t make", "MY_PYTHONPATH=t make"),
    ] {
        let script = redirect.script(&check.replace('^', home), Some(Path::new(home)));
        assert_eq!(script.replace(home, "^"), expected);
    }
}

#[test]
fn a_worktree_with_an_odd_name_stays_one_word_in_any_quotes() {
    let (_dir, redirect) = pair("a job's $tree");
    let check = r#"printf '%s\n' ^/app/a "^/app/a" '^/app/a'"#.replace('^', home_of(&redirect));
    let printed = Job::shell(&redirect.script(&check, None)).run().output;
    let line = format!("{}/a\n", redirect.worktree.display());
    assert_eq!(printed, line.repeat(3));
}

#[test]
fn a_link_to_the_projects_source_is_turned_and_one_in_a_borrowed_folder_is_refused() {
    let (_dir, redirect) = pair("job");
    let (project, worktree) = (&redirect.project, &redirect.worktree);
    std::fs::create_dir(worktree.join("vendor")).unwrap();
    symlink(project.join("src"), worktree.join("vendor/own")).unwrap();
    symlink(project.join("node_modules"), worktree.join("node_modules")).unwrap();
    let made = ["vendor", "node_modules"].map(PathBuf::from);
    assert_eq!(redirect.mend_links(&made).unwrap(), None);
    let ends = ["vendor/own", "node_modules"].map(|link| worktree.join(link).read_link().unwrap());
    assert_eq!(ends, [worktree.join("src"), project.join("node_modules")]);

    let workspace = project.join("node_modules/@own/lib");
    symlink("../../src", &workspace).unwrap();
    let complaint = redirect.mend_links(&made).unwrap().unwrap();
    let cure = r#"cp -a "$CODEMAN_PROJECT/node_modules""#;
    assert!(
        complaint.contains("@own/lib") && complaint.contains(cure),
        "{complaint}"
    );
    assert_eq!(workspace.read_link().unwrap(), Path::new("../../src"));
}
