//! What tmux says about a pane besides its screen.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::terminal::Size;
use crate::text::one_line;

/// The title comes last, because it can hold a `|`.
pub const FORMAT: &str = "#{pane_dead}|#{pane_in_mode}|#{pane_synchronized}|#{pane_input_off}|#{pane_pid}|\
    #{pane_width}x#{pane_height}|#{cursor_flag}|#{cursor_y}|#{cursor_x}|#{session_id}|#{pane_tty}|\
    #{pane_current_command}|#{pane_title}";

pub struct PaneFacts {
    pub is_dead: bool,
    /// Why keys would go astray.
    pub barrier: Option<&'static str>,
    pub pid: u32,
    pub size: Option<Size>,
    pub shows_cursor: bool,
    /// The row and the column, from 0.
    pub cursor: (usize, usize),
    pub session: String,
    pub device: PathBuf,
    /// The name of the foreground process.
    pub program: String,
    pub title: String,
}

/// Takes apart a line in `FORMAT` and the screen that follows it.
pub fn split(answer: &[u8]) -> Result<(PaneFacts, Vec<u8>)> {
    let (line, rows) = answer.split_at(memchr::memchr(b'\n', answer).map_or(0, |end| end + 1));
    let line = String::from_utf8_lossy(line);
    let facts = parse(line.trim_end()).with_context(|| {
        let start = one_line(&line, 100);
        format!("tmux gave an answer that codeman cannot read: {start}")
    })?;
    Ok((facts, rows.to_vec()))
}

fn parse(line: &str) -> Option<PaneFacts> {
    let mut fields = line.splitn(FORMAT.split('|').count(), '|');
    let mut next = || fields.next();
    let is_on = |flag: &str| !matches!(flag, "" | "0");
    let is_dead = is_on(next()?);
    let barriers = [
        (next()?, "the pane is in copy mode"),
        (
            next()?,
            "synchronize-panes is on, so keys would reach other panes",
        ),
        (next()?, "the pane's input is turned off"),
    ];
    Some(PaneFacts {
        is_dead,
        barrier: barriers.iter().find(|it| is_on(it.0)).map(|it| it.1),
        pid: next()?.parse().unwrap_or_default(),
        size: next()?.parse().ok(),
        shows_cursor: is_on(next()?),
        cursor: (next()?.parse().ok()?, next()?.parse().ok()?),
        session: next()?.into(),
        device: next()?.into(),
        program: next()?.into(),
        title: next()?.into(),
    })
}
