//! Putting codeman's hooks and status line into an agent's JSON settings, and taking them out again.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

/// Marks our entries in a settings file, and keeps a missing binary from failing the agent.
const COMMAND_END: &str = " hook 2>/dev/null || true # codeman";

// Our status line passes its input to codeman, and then to the user's own command, which follows these.
const STATUS_START: &str = "codeman_input=$(cat); printf '%s\\n' \"$codeman_input\" | ";
const BEFORE_USERS_STATUS: &str = "\nprintf '%s\\n' \"$codeman_input\" | (\n";
const AFTER_USERS_STATUS: &str = "\n)";

/// The shell command that passes a payload to this codeman.
pub fn hook_command(codeman: &Path) -> Result<String> {
    let path = codeman.to_string_lossy();
    Ok(format!("{}{COMMAND_END}", shlex::try_quote(&path)?))
}

fn our_command(handler: &Value) -> Option<&str> {
    let command = handler["command"].as_str()?;
    command.ends_with(COMMAND_END).then_some(command)
}

/// Our commands among the handlers of one event.
fn our_commands(groups: &Value) -> impl Iterator<Item = &str> {
    let groups = groups.as_array().into_iter().flatten();
    let handlers = groups.filter_map(|group| group["hooks"].as_array());
    handlers.flatten().filter_map(our_command)
}

pub fn has_hook(settings: &Value, event: &str, command: &str) -> bool {
    our_commands(&settings["hooks"][event]).any(|it| it == command)
}

/// The codeman that the installed hooks call.
pub fn installed_program(settings: &Value) -> Option<PathBuf> {
    let events = settings["hooks"].as_object()?;
    let command = events.values().flat_map(our_commands).next()?;
    Some(shlex::split(command)?.first()?.into())
}

pub fn add_hooks(settings: &mut Value, events: &[String], command: &str) -> Result<()> {
    remove_hooks(settings);
    let all = object(settings)?.entry("hooks").or_insert(json!({}));
    let all = object(all).context("its `hooks` is not an object")?;
    for event in events {
        let groups = all.entry(event).or_insert(json!([])).as_array_mut();
        let groups = groups.with_context(|| format!("its `hooks.{event}` is not a list"))?;
        groups.push(json!({"hooks": [{"type": "command", "command": command, "timeout": 5}]}));
    }
    Ok(())
}

/// Takes out our handlers, and whatever held nothing else.
pub fn remove_hooks(settings: &mut Value) {
    let Some(events) = settings.get_mut("hooks").and_then(Value::as_object_mut) else {
        return;
    };
    let had_events = !events.is_empty();
    events.retain(|_, groups| {
        keep_some(groups, |group| match group.get_mut("hooks") {
            Some(handlers) => keep_some(handlers, |handler| our_command(handler).is_none()),
            None => true,
        })
    });
    if had_events && events.is_empty() {
        remove_key(settings, "hooks");
    }
}

/// Keeps the items of a list that pass. False if that has made the list empty.
fn keep_some(list: &mut Value, keep: impl FnMut(&mut Value) -> bool) -> bool {
    let Some(items) = list.as_array_mut().filter(|items| !items.is_empty()) else {
        return true;
    };
    items.retain_mut(keep);
    !items.is_empty()
}

/// Whether this `statusLine` setting passes its input to codeman.
pub fn is_our_status_line(status_line: &Value) -> bool {
    let command = status_line["command"].as_str();
    command.is_some_and(|it| it.starts_with(STATUS_START))
}

/// Makes the status line call `command` first. It still shows what the one in `settings` did, if there was one.
pub fn add_status_line(settings: &mut Value, command: &str) -> Result<()> {
    remove_status_line(settings);
    let line = object(settings)?.entry("statusLine");
    let line = line.or_insert(json!({"type": "command"}));
    let line = object(line).context("its `statusLine` is not an object")?;
    let mut ours = format!("{STATUS_START}{command}");
    if let Some(theirs) = line.get("command") {
        let theirs = theirs.as_str();
        let theirs = theirs.context("its `statusLine.command` is not text")?;
        ours = format!("{ours}{BEFORE_USERS_STATUS}{theirs}{AFTER_USERS_STATUS}");
    }
    line.insert("command".into(), ours.into());
    Ok(())
}

/// Puts back the status line that ours took the place of.
pub fn remove_status_line(settings: &mut Value) {
    if !is_our_status_line(&settings["statusLine"]) {
        return;
    }
    let ours = settings["statusLine"]["command"].as_str();
    match ours.and_then(|it| it.split_once(BEFORE_USERS_STATUS)) {
        Some((_, theirs)) => {
            let theirs = theirs.strip_suffix(AFTER_USERS_STATUS).unwrap_or(theirs);
            settings["statusLine"]["command"] = theirs.into();
        }
        None => remove_key(settings, "statusLine"),
    }
}

fn object(value: &mut Value) -> Result<&mut Map<String, Value>> {
    value.as_object_mut().context("it is not a JSON object")
}

/// The other keys keep their order.
fn remove_key(settings: &mut Value, key: &str) {
    if let Some(settings) = settings.as_object_mut() {
        settings.shift_remove(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn installing_twice_and_uninstalling_leaves_the_users_own() {
        let command = hook_command("/my tools/codeman".as_ref()).unwrap();
        let events = ["Stop", "Notification"].map(String::from);
        for original in [
            json!({"z": 1}),
            json!({"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}], "Other": []}, "a": 2}),
            json!({"statusLine": {"command": "jq .a # it's (mine\n)", "padding": 2}, "a": 2}),
        ] {
            let mut settings = original.clone();
            for _ in 0..2 {
                add_hooks(&mut settings, &events, &command).unwrap();
                add_status_line(&mut settings, &command).unwrap();
            }
            let program = installed_program(&settings).unwrap();
            assert_eq!(program, Path::new("/my tools/codeman"));
            assert_eq!(our_commands(&settings["hooks"]["Stop"]).count(), 1);
            assert!(is_our_status_line(&settings["statusLine"]));
            remove_hooks(&mut settings);
            remove_status_line(&mut settings);
            assert_eq!(settings.to_string(), original.to_string());
        }
    }
}
