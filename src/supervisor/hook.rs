//! The agent's hooks: passing a payload to its run, and adding the hook to the agent's settings.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::agent::program::Hooks;
use crate::agent::signal::Signal;
use crate::os::files;
use crate::os::run_id;
use crate::store::inbox::Message;
use crate::store::runs::RunDir;

/// Set for the commands that codeman starts, whose hooks are not the supervised agent's.
pub const MUTE: &str = "CODEMAN_NO_HOOKS";

/// Marks our entries in a settings file, and keeps a missing binary from failing the agent.
const COMMAND_END: &str = " hook 2>/dev/null || true # codeman";
const TRANSCRIPT_TAIL_BYTES: u64 = 512 << 10;

/// Does nothing unless the caller belongs to a live run.
pub fn forward(payload: &Value) -> Result<()> {
    let id = run_id::of_caller().filter(|_| std::env::var_os(MUTE).is_none());
    let Some(run) = id
        .map(|id| RunDir::named(&id))
        .transpose()?
        .filter(RunDir::is_alive)
    else {
        return Ok(());
    };
    let Some(hook) = Signal::from_payload(payload) else {
        return Ok(());
    };
    if let Some(used) = payload["transcript_path"]
        .as_str()
        .filter(|_| hook == Signal::TurnEnded)
        .and_then(context_used)
    {
        run.inbox().post(&Message::Context {
            used,
            size: payload["context_window"]["context_window_size"].as_u64(),
        })?;
    }
    run.inbox().post(&Message::Hook(hook)).map(drop)
}

/// The tokens of the newest request in a transcript.
fn context_used(transcript: &str) -> Option<u64> {
    let length = Path::new(transcript)
        .metadata()
        .ok()
        .filter(|it| it.is_file())?
        .len();
    let (mut file, mut tail) = (File::open(transcript).ok()?, Vec::new());
    file.seek(SeekFrom::Start(
        length.saturating_sub(TRANSCRIPT_TAIL_BYTES),
    ))
    .ok()?;
    file.take(TRANSCRIPT_TAIL_BYTES)
        .read_to_end(&mut tail)
        .ok()?;
    tail.rsplit(|byte| *byte == b'\n').find_map(|line| {
        let entry = serde_json::from_slice::<Value>(line)
            .ok()
            .filter(|entry| entry["isSidechain"] != true)?;
        let keys = [
            "input_tokens",
            "cache_creation_input_tokens",
            "cache_read_input_tokens",
            "output_tokens",
        ];
        let counts = keys
            .iter()
            .filter_map(|key| entry["message"]["usage"][key].as_u64());
        Some(counts.fold(0, u64::saturating_add)).filter(|used| *used > 0)
    })
}

fn is_ours(handler: &Value) -> bool {
    handler["command"]
        .as_str()
        .is_some_and(|command| command.ends_with(COMMAND_END))
}

/// The codeman that the installed hook calls.
pub fn installed_program(settings: &Value) -> Option<PathBuf> {
    let groups = settings["hooks"]
        .as_object()
        .into_iter()
        .flat_map(|events| events.values())
        .filter_map(Value::as_array);
    let ours = groups
        .flatten()
        .filter_map(|group| group["hooks"].as_array())
        .flatten()
        .find(|it| is_ours(it))?;
    Some(shlex::split(ours["command"].as_str()?)?.first()?.into())
}

/// Takes out our handlers, and whatever held nothing else.
pub fn uninstall(settings: &mut Value) {
    fn prune(list: &mut Value, keep: &mut dyn FnMut(&mut Value) -> bool) -> bool {
        let Some(items) = list.as_array_mut().filter(|items| !items.is_empty()) else {
            return true;
        };
        items.retain_mut(keep);
        !items.is_empty()
    }
    let Some(events) = settings
        .get_mut("hooks")
        .and_then(Value::as_object_mut)
        .filter(|it| !it.is_empty())
    else {
        return;
    };
    let mut keep_group = |group: &mut Value| {
        group
            .get_mut("hooks")
            .is_none_or(|it| prune(it, &mut |handler| !is_ours(handler)))
    };
    events.retain(|_, groups| prune(groups, &mut keep_group));
    if events.is_empty() {
        settings
            .as_object_mut()
            .map(|settings| settings.shift_remove("hooks"));
    }
}

pub fn install(settings: &mut Value, hooks: &Hooks) -> Result<()> {
    uninstall(settings);
    let program = std::env::current_exe().context("cannot find codeman's own path")?;
    let command = format!(
        "{}{COMMAND_END}",
        shlex::try_quote(&program.to_string_lossy())?
    );
    let all = settings
        .as_object_mut()
        .context("it is not a JSON object")?
        .entry("hooks")
        .or_insert_with(|| json!({}));
    let all = all
        .as_object_mut()
        .context("its `hooks` is not an object")?;
    for event in &hooks.events {
        let groups = all.entry(event).or_insert_with(|| json!([])).as_array_mut();
        let ours = json!({"hooks": [{"type": "command", "command": command, "timeout": 5}]});
        groups
            .with_context(|| format!("its `hooks.{event}` is not a list"))?
            .push(ours);
    }
    Ok(())
}

pub fn default_file(hooks: &Hooks) -> Result<PathBuf> {
    Ok(std::env::home_dir()
        .context("no home folder; name the settings with --file")?
        .join(&hooks.file))
}

/// A missing or empty file has no settings.
pub fn read_settings(path: &Path) -> Result<Value> {
    let text = files::read_text_if_present(path)?.filter(|text| !text.trim().is_empty());
    let settings = text.map_or(Ok(json!({})), |text| serde_json::from_str(&text));
    settings.with_context(|| {
        format!(
            "{} is not valid JSON, so it was left as it is",
            path.display()
        )
    })
}

pub fn write_settings(path: &Path, settings: &Value) -> Result<()> {
    path.parent()
        .map(std::fs::create_dir_all)
        .transpose()
        .with_context(|| format!("cannot write {}", path.display()))?;
    files::replace(path, format!("{settings:#}\n").as_bytes())
}

/// The agent's command line with our hooks added, by way of `file`, to any settings that it names.
pub fn wired(argv: &[String], hooks: &Hooks, file: &Path) -> Result<Vec<String>> {
    let (flags, operands) =
        argv.split_at(argv.iter().rposition(|it| it == "--").unwrap_or(argv.len()));
    let (mut kept, mut given, mut flags) = (Vec::new(), None, flags.iter());
    while let Some(argument) = flags.next() {
        match argument.strip_prefix(&hooks.flag) {
            Some("") => {
                given = Some(
                    flags
                        .next()
                        .with_context(|| format!("{} has no value", hooks.flag))?
                        .as_str(),
                )
            }
            Some(rest) if rest.starts_with('=') => given = Some(&rest[1..]),
            _ => kept.push(argument.clone()),
        }
    }
    let mut settings = match given {
        None => json!({}),
        Some(text) if text.trim_start().starts_with('{') => serde_json::from_str(text)
            .with_context(|| format!("the agent's {} is not valid JSON", hooks.flag))?,
        Some(path) if Path::new(path).exists() => read_settings(path.as_ref())?,
        Some(path) => bail!("the agent's settings file {path} does not exist"),
    };
    install(&mut settings, hooks).context("cannot add hooks to the agent's settings")?;
    write_settings(file, &settings)?;
    Ok([
        &kept,
        &[hooks.flag.clone(), file.to_string_lossy().into_owned()][..],
        operands,
    ]
    .concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hooks() -> Hooks {
        Hooks {
            flag: "--settings".into(),
            file: String::new(),
            events: vec!["Stop".into(), "Notification".into()],
        }
    }

    #[test]
    fn installing_twice_and_uninstalling_leaves_the_users_own() {
        for original in [
            json!({"z": 1}),
            json!({"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}], "Other": []}, "a": 2}),
        ] {
            let mut settings = original.clone();
            (0..2).for_each(|_| install(&mut settings, &hooks()).unwrap());
            assert_eq!(installed_program(&settings), std::env::current_exe().ok());
            assert_eq!(
                settings["hooks"]["Notification"].as_array().unwrap().len(),
                1
            );
            uninstall(&mut settings);
            assert_eq!(settings.to_string(), original.to_string());
        }
    }

    #[test]
    fn the_users_own_settings_flag_is_merged() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("merged.json");
        let argv = [
            "agent",
            r#"--settings={"theme": "dark"}"#,
            "-v",
            "--",
            "task",
        ]
        .map(String::from);
        assert_eq!(
            wired(&argv, &hooks(), &file).unwrap(),
            [
                "agent",
                "-v",
                "--settings",
                file.to_str().unwrap(),
                "--",
                "task"
            ]
        );
        let merged = read_settings(&file).unwrap();
        assert!(merged["theme"] == "dark" && installed_program(&merged).is_some());
    }

    #[test]
    fn the_context_is_the_newest_request_of_the_main_conversation() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let usage = |tokens, side| json!({"isSidechain": side, "message": {"usage": {"input_tokens": 5, "cache_read_input_tokens": tokens}}});
        std::fs::write(
            &file,
            format!(
                "{}\n{}\n{}\n{{\"torn",
                usage(10, false),
                usage(20, false),
                usage(30, true)
            ),
        )
        .unwrap();
        assert_eq!(context_used(file.path().to_str().unwrap()), Some(25));
    }
}
