//! A folder of labelled screens: `NAME.ansi` or `NAME.txt` for each line of `labels.jsonl`.
//!
//! A screen named `SCENE-MOMENT` may also be in the asciicast `SCENE.cast`, at a marker that starts with `MOMENT=`.

use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::detect::Label;
use crate::os::{files, lines};

const LABELS: &str = "labels.jsonl";

pub fn labels(dir: &Path) -> Result<Vec<Label>> {
    let path = dir.join(LABELS);
    let source = files::open_input(Some(&path))
        .context("no labelled screens; `codeman profile save` makes them")?;
    let parse = |line: Result<(usize, String)>| {
        let (number, text) = line?;
        serde_json::from_str(&text).with_context(|| format!("line {number}"))
    };
    lines::numbered(source)
        .map(parse)
        .collect::<Result<_>>()
        .with_context(|| path.display().to_string())
}

/// One form in which a labelled screen can be read.
pub struct LabelledLog {
    pub name: String,
    pub source: Box<dyn Read>,
}

/// Each form of the label's screen that can show what it says.
pub fn logs(dir: &Path, label: &Label) -> Result<Vec<LabelledLog>> {
    let path = |extension| dir.join(format!("{}.{extension}", label.screen));
    let (coloured, plain) = (path("ansi"), path("txt"));
    ensure!(
        coloured.exists() || plain.exists(),
        "{} is missing; take its line out of {LABELS}",
        coloured.display()
    );
    let mut logs = Vec::new();
    for (path, can_show) in [(coloured, true), (plain, !label.colour)] {
        if can_show && !label.moving && path.exists() {
            logs.push(LabelledLog {
                source: Box::new(files::open_input(Some(&path))?),
                name: path.display().to_string(),
            });
        }
    }
    let (scene, moment) = label.screen.split_once('-').unwrap_or_default();
    let path = dir.join(format!("{scene}.cast"));
    if path.exists()
        && let Some((cast, raw)) =
            cut_at_marker(&path, moment).with_context(|| path.display().to_string())?
    {
        let log = |text: String, form| LabelledLog {
            name: format!("{} up to {moment}{form}", path.display()),
            source: Box::new(Cursor::new(text)),
        };
        logs.push(log(cast, ""));
        if !label.moving {
            logs.push(log(raw, ", as a raw stream"));
        }
    }
    Ok(logs)
}

/// An asciicast up to a marker, and its output alone. Markers name states, so their text is left out.
fn cut_at_marker(path: &Path, moment: &str) -> Result<Option<(String, String)>> {
    let (mut cast, mut raw) = (String::new(), String::new());
    for line in files::read_text(path)?.lines() {
        let event: Value = serde_json::from_str(line).unwrap_or_default();
        let data = event[2].as_str().unwrap_or_default();
        if event[1] != "m" {
            cast.extend([line, "\n"]);
            raw += if event[1] == "o" { data } else { "" };
            continue;
        }
        cast += &format!("{}\n", json!([event[0], "m", ""]));
        if data.split_once('=').is_some_and(|(name, _)| name == moment) {
            return Ok(Some((cast, raw)));
        }
    }
    Ok(None)
}

/// Returns the capture's path. The files are private, since a screen can hold secrets.
pub fn save(dir: &Path, label: &Label, capture: &[u8], explanation: &str) -> Result<PathBuf> {
    let name = &label.screen;
    let is_plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
    ensure!(
        !name.is_empty() && name.chars().all(is_plain),
        "name a screen with letters, digits, - and _"
    );
    let path = dir.join(format!("{name}.ansi"));
    ensure!(
        !path.exists(),
        "{} exists; choose another name",
        path.display()
    );
    std::fs::create_dir_all(dir).with_context(|| format!("cannot make {}", dir.display()))?;
    files::replace(
        &dir.join(format!("{name}.explanation")),
        explanation.as_bytes(),
    )?;
    files::replace(&path, capture)?;
    let list = dir.join(LABELS);
    let is_open_ended = files::read_text_if_present(&list)?
        .is_some_and(|text| !text.is_empty() && !text.ends_with('\n'));
    let line = format!(
        "{}{}\n",
        if is_open_ended { "\n" } else { "" },
        serde_json::to_string(label)?
    );
    let written = files::private()
        .append(true)
        .open(&list)
        .and_then(|mut file| file.write_all(line.as_bytes()));
    written.with_context(|| format!("cannot write {}", list.display()))?;
    Ok(path)
}
