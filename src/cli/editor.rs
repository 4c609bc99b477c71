//! Editing a goal in the person's editor.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::os::files;
use crate::policy::goal::Goal;

const COMPLAINT: &str = "# codeman: ";

/// Reopens the editor until the text is a goal, and then saves it. On any failure the text is kept in a file.
pub fn edit_goal(text: &str, save: impl FnOnce(&str, Goal) -> Result<()>) -> Result<()> {
    let draft = tempfile::Builder::new()
        .prefix("goal-")
        .suffix(".toml")
        .tempfile_in(files::state_dir("drafts")?)?
        .into_temp_path();
    let attempt = || {
        let mut shown = text.to_owned();
        loop {
            files::replace(&draft, shown.as_bytes())?;
            open_editor(&draft)?;
            let saved = files::read_text(&draft)?;
            let text: String = saved
                .split_inclusive('\n')
                .filter(|line| !line.starts_with(COMPLAINT))
                .collect();
            match Goal::parse(&text) {
                Ok(goal) => return save(&text, goal),
                Err(error) if saved == shown && saved != text => bail!("{error}"),
                // At the end, so that the line's number stays right.
                Err(error) => {
                    shown = format!(
                        "{}\n{COMPLAINT}{error}\n{COMPLAINT}mend it, or quit with no change to give up\n",
                        text.trim_end()
                    )
                }
            }
        }
    };
    attempt().or_else(|error| {
        Err(error.context(format!(
            "the goal is unchanged, and your text is kept in {}",
            draft.keep()?.display()
        )))
    })
}

/// The editor needs the terminal and the person's own time, so it does not go through the runner.
fn open_editor(path: &std::path::Path) -> Result<()> {
    let named = ["VISUAL", "EDITOR"]
        .iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|it| !it.trim().is_empty());
    let editor = named.unwrap_or_else(|| "vi".into());
    let status = Command::new("/bin/sh")
        .args(["-c", &format!("{editor} \"$1\""), "sh"])
        .arg(path)
        .status();
    ensure!(
        status.context("cannot start a shell")?.success(),
        "the editor {editor:?} failed; set $EDITOR to one that works"
    );
    Ok(())
}
