//! A folder of labelled screens: `NAME.ansi` or `NAME.txt` for each line of `labels.jsonl`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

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

/// The label's captures that can show what it says.
pub fn captures(dir: &Path, label: &Label) -> Result<Vec<PathBuf>> {
    let path = |extension| dir.join(format!("{}.{extension}", label.screen));
    let (coloured, plain) = (path("ansi"), path("txt"));
    ensure!(
        coloured.exists() || plain.exists(),
        "{} is missing; take its line out of {LABELS}",
        coloured.display()
    );
    let usable = [coloured]
        .into_iter()
        .chain((!label.colour).then_some(plain));
    Ok(usable
        .filter(|path| path.exists() && !label.moving)
        .collect())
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
    let is_open_ended =
        files::read_text_if_present(&list)?.is_some_and(|it| !it.is_empty() && !it.ends_with('\n'));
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
