//! A user's task file or folder of goal files, and the frozen copy of it that a run keeps.
//!
//! A goal file has no place for a mark, so in a folder a goal is done when it lies in the subfolder `done`.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::goal_file;
use crate::format::{VERSION, check_version};
use crate::os::files;
use crate::policy::backlog::{Task, TaskFormat, TaskList};
use crate::policy::task_file::{self, Hints, MAX_FILE_BYTES, MAX_TASKS};

const FILE_NAME: &str = "tasks.json";
const DONE_FOLDER: &str = "done";

#[derive(Serialize, Deserialize)]
struct StoredList<List> {
    version: u32,
    list: List,
}

/// Reads a task file, a folder of goal files, or stdin for `-`.
pub fn read(path: &Path) -> Result<TaskList> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { Path::new("stdin") } else { path }.display();
    let list = if path.is_dir() {
        read_folder(path)
    } else {
        task_file::parse(&read_bytes(path)?, &hints_for(path)?)
    };
    let mut list = list.with_context(|| name.to_string())?;
    for warning in &mut list.warnings {
        *warning = format!("{name}: {warning}");
    }
    // A pipe, as from `<(…)`, cannot be marked.
    if !is_stdin && (path.is_file() || path.is_dir()) {
        let source = path.canonicalize()?;
        ensure!(
            source.to_str().is_some(),
            "the path of {name} is not UTF-8; rename it"
        );
        list.source = Some(source);
    }
    Ok(list)
}

/// What the folders of Kiro and Task Master say about a file in them.
fn hints_for(path: &Path) -> Result<Hints> {
    let mut hints = Hints::default();
    // A pipe lies in no folder.
    let Ok(path) = path.canonicalize() else {
        return Ok(hints);
    };
    let folder_named = |name: &str| path.ancestors().find(|folder| folder.ends_with(name));
    if folder_named(".kiro").is_some() {
        hints.format = Some(TaskFormat::Kiro);
    }
    if let Some(state) = folder_named(".taskmaster").map(|folder| folder.join("state.json"))
        && state.is_file()
    {
        let bytes = read_bytes(&state)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let json: serde_json::Value = serde_json::from_str(&text)
            .with_context(|| format!("cannot tell the tag in use from {}", state.display()))?;
        hints.tag = json["currentTag"].as_str().map(String::from);
    }
    Ok(hints)
}

/// Marks each of these tasks of `list` done or open in the file or folder. Returns the ids of those that cannot be
/// found there for sure, for which nothing is marked.
pub fn set_marks<'a>(
    source: &Path,
    list: &TaskList,
    marks: &[(&'a Task, bool)],
) -> Result<Vec<&'a str>> {
    if !list.format.can_be_marked() {
        return Ok(Vec::new());
    }
    let mut is_done: HashMap<_, _> = marks
        .iter()
        .map(|(task, done)| (task.key.as_str(), *done))
        .collect();
    if source.is_dir() {
        for (id, (path, was_done)) in goal_files(source)? {
            let folder = match (is_done.remove(id.as_str()), was_done) {
                (Some(true), false) => source.join(DONE_FOLDER),
                (Some(false), true) => source.to_owned(),
                _ => continue,
            };
            std::fs::create_dir_all(&folder)
                .and_then(|()| {
                    std::fs::rename(&path, folder.join(path.file_name().unwrap_or_default()))
                })
                .with_context(|| format!("cannot move {}", path.display()))?;
        }
    } else {
        let before = read_bytes(source)?;
        let after = task_file::with_marks(&before, list, &mut is_done)
            .with_context(|| source.display().to_string())?;
        if after != before {
            files::replace(source, &after)?;
        }
    }
    let missing = marks
        .iter()
        .filter(|(task, _)| is_done.contains_key(task.key.as_str()));
    Ok(missing.map(|(task, _)| task.id.as_str()).collect())
}

pub fn save(run_dir: &Path, list: &TaskList) -> Result<()> {
    let json = serde_json::to_vec(&StoredList {
        version: VERSION,
        list,
    })?;
    files::replace(&run_dir.join(FILE_NAME), &json)
}

/// `None` for a run without tasks.
pub fn load(run_dir: &Path) -> Result<Option<TaskList>> {
    let path = run_dir.join(FILE_NAME);
    if !path.exists() {
        return Ok(None);
    }
    let load = || -> Result<_> {
        let json = std::fs::read(&path)?;
        let StoredList::<serde::de::IgnoredAny> { version, .. } = serde_json::from_slice(&json)?;
        check_version("it", u64::from(version))?;
        Ok(Some(
            serde_json::from_slice::<StoredList<TaskList>>(&json)?.list,
        ))
    };
    load().with_context(|| format!("cannot use {}", path.display()))
}

/// One byte more than a task file may have, at most.
fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut input = files::open_input(Some(path))?.take(MAX_FILE_BYTES as u64 + 1);
    input
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

fn read_folder(folder: &Path) -> Result<TaskList> {
    let mut goals = Vec::new();
    for (id, (path, is_done)) in goal_files(folder)? {
        goals.push((id, goal_file::read(&path, None, &[])?, is_done));
    }
    ensure!(
        !goals.is_empty(),
        "it has no tasks; a folder needs goal files, named NAME.toml"
    );
    Ok(task_file::from_goals(goals))
}

/// Each goal file by its id, and whether it is done.
fn goal_files(folder: &Path) -> Result<BTreeMap<String, (PathBuf, bool)>> {
    let mut found = BTreeMap::new();
    for (folder, is_done) in [(folder.to_owned(), false), (folder.join(DONE_FOLDER), true)] {
        if is_done && !folder.is_dir() {
            continue;
        }
        for entry in folder
            .read_dir()
            .with_context(|| format!("cannot list {}", folder.display()))?
        {
            let path = entry?.path();
            let id = path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let is_toml = path
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
            if !is_toml || id.starts_with('.') || !path.is_file() {
                continue;
            }
            if let Some((first, _)) = found.insert(id, (path.clone(), is_done)) {
                bail!(
                    "{} repeats the id of {}; rename one",
                    path.display(),
                    first.display()
                );
            }
            ensure!(
                found.len() <= MAX_TASKS,
                "it has more than {MAX_TASKS} tasks"
            );
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::backlog::{Backlog, TaskStatus};

    #[test]
    fn task_master_is_read_and_marked_in_the_tag_that_was_in_use() {
        let dir = tempfile::tempdir().unwrap();
        let folder = dir.path().join(".taskmaster");
        std::fs::create_dir_all(folder.join("tasks")).unwrap();
        let (file, state) = (folder.join("tasks/tasks.json"), folder.join("state.json"));
        let tag = |status| {
            format!(r#"{{"tasks": [{{"id": 1, "title": "Same", "status": "{status}"}}]}}"#)
        };
        let both = |status| {
            format!(
                r#"{{"master": {}, "shop": {}}}"#,
                tag("pending"),
                tag(status)
            )
        };
        std::fs::write(&file, both("pending")).unwrap();
        std::fs::write(&state, r#"{"currentTag": "shop"}"#).unwrap();
        let list = read(&file).unwrap();
        assert!(list.warnings[0].contains("the tasks of master are left out"));

        std::fs::write(&state, r#"{"currentTag": "gone"}"#).unwrap();
        assert!(format!("{:#}", read(&file).unwrap_err()).contains("no tag \"gone\""));
        assert!(
            set_marks(&file, &list, &[(&list.tasks[0], true)])
                .unwrap()
                .is_empty()
        );
        assert_eq!(std::fs::read_to_string(&file).unwrap(), both("done"));
    }

    #[test]
    fn a_list_of_issues_is_never_marked_and_misses_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("issues.json");
        std::fs::write(&file, r#"[{"number": 7, "title": "Crash"}]"#).unwrap();
        let list = read(&file).unwrap();
        std::fs::write(&file, "[]").unwrap();
        assert!(
            set_marks(&file, &list, &[(&list.tasks[0], true)])
                .unwrap()
                .is_empty()
        );
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "[]");
    }

    #[test]
    fn what_version_1_stored_still_opens_and_a_newer_version_is_refused() {
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/tasks/stored-v1");
        let list = load(&stored).unwrap().unwrap();
        let backlog = std::fs::read(stored.join("backlog.json")).unwrap();
        let backlog: serde_json::Value = serde_json::from_slice(&backlog).unwrap();
        let mut session = serde_json::json!({"machine": {}, "backlog": backlog});
        crate::session::migration::upgrade(1, &mut session).unwrap();
        let backlog: Backlog = serde_json::from_value(session["backlog"].take()).unwrap();
        let rows = backlog.rows(&list);
        let done = rows
            .iter()
            .filter(|row| row.record.status == TaskStatus::Done);
        assert_eq!((rows.len(), done.count()), (12, 11));

        let dir = tempfile::tempdir().unwrap();
        save(dir.path(), &list).unwrap();
        assert_eq!(load(dir.path()).unwrap(), Some(list));
        std::fs::write(dir.path().join(FILE_NAME), r#"{"version": 2, "list": 0}"#).unwrap();
        assert!(format!("{:#}", load(dir.path()).unwrap_err()).contains("upgrade"));
    }
}
