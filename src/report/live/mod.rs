//! The live view of `status --watch`: what it shows, and what each key means. It does no input or output itself.
//!
//! The view lists every job of every run. The order changes as jobs come to need a person, so the selection names a
//! job and not a position. A key never acts on a job that has only just moved under the cursor.

mod draw;

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::status::{Health, JobStatus, OpenDialog, RunStatus};
use crate::text::one_line;

const MAX_ANSWER_BYTES: usize = 4000;

/// What the person has asked for.
#[derive(Debug, PartialEq)]
pub enum LiveRequest {
    Quit,
    /// The run with this key.
    Attach(String),
    /// The arguments of a codeman command.
    Command(Vec<String>),
}

#[derive(Default)]
enum KeyMode {
    #[default]
    Browsing,
    ConfirmingStop,
    /// The dialog is kept as the person saw it, and the answer goes only to that one.
    Answering {
        dialog: OpenDialog,
        text: String,
    },
}

#[derive(Default)]
pub struct LiveView {
    runs: Vec<RunStatus>,
    /// A run's key and a job's number.
    selected: Option<(String, usize)>,
    mode: KeyMode,
    /// The selected job's screen takes the place of the list.
    pub zoomed: bool,
    /// What the selected job's agent shows.
    pub screen: String,
    /// What came of the last key.
    pub message: String,
}

impl LiveView {
    pub fn show(&mut self, runs: Vec<RunStatus>) {
        self.runs = runs;
        if self.selection().is_none() {
            self.mode = KeyMode::Browsing;
            self.select(0);
        }
    }

    /// Those that need a person first, then the other live ones by name, then the ended ones from the newest.
    fn rows(&self) -> Vec<(&RunStatus, &JobStatus)> {
        let mut rows = Vec::new();
        for run in &self.runs {
            rows.extend(run.jobs.iter().map(|job| (run, job)));
        }
        rows.sort_by_key(|(run, job)| {
            let group = match run.health_of(job) {
                Health::Degraded => Health::Ok,
                Health::GaveUp => Health::Finished,
                other => other,
            };
            let ended_at = (!run.alive).then_some(std::cmp::Reverse(run.updated_at));
            (group, ended_at, &run.name, &run.key, job.job)
        });
        rows
    }

    fn position(&self) -> Option<usize> {
        let (key, number) = self.selected.as_ref()?;
        let is_it = |(run, job): &(&RunStatus, &JobStatus)| run.key == *key && job.job == *number;
        self.rows().iter().position(is_it)
    }

    pub fn selection(&self) -> Option<(&RunStatus, &JobStatus)> {
        self.position().map(|at| self.rows()[at])
    }

    fn select(&mut self, position: usize) {
        let rows = self.rows();
        let row = rows.get(position).or(rows.last());
        self.selected = row.map(|(run, job)| (run.key.clone(), job.job));
    }

    /// Pasted text counts only as an answer, so that it cannot act as keys.
    pub fn paste(&mut self, pasted: &str) {
        if let KeyMode::Answering { text, .. } = &mut self.mode {
            *text += &one_line(pasted, MAX_ANSWER_BYTES.saturating_sub(text.len()));
        }
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<LiveRequest> {
        if key
            .modifiers
            .intersects(KeyModifiers::CONTROL | KeyModifiers::ALT)
        {
            return (key.code == KeyCode::Char('c')).then_some(LiveRequest::Quit);
        }
        self.message.clear();
        match (std::mem::take(&mut self.mode), key.code) {
            (KeyMode::Browsing, code) => self.browse(code),
            (KeyMode::ConfirmingStop, KeyCode::Char('y')) => self.control("stop"),
            (KeyMode::ConfirmingStop, _) | (KeyMode::Answering { .. }, KeyCode::Esc) => None,
            (KeyMode::Answering { dialog, text }, KeyCode::Enter) if !text.trim().is_empty() => {
                let (run, job) = self.selection()?;
                let flags = format!("answer {} --dialog", run.flags_for(job));
                let words =
                    flags
                        .split(' ')
                        .chain([dialog.fingerprint.as_str(), "--", text.trim()]);
                Some(LiveRequest::Command(words.map(String::from).collect()))
            }
            (KeyMode::Answering { dialog, mut text }, code) => {
                match code {
                    KeyCode::Char(c) if text.len() < MAX_ANSWER_BYTES => text.push(c),
                    KeyCode::Backspace => _ = text.pop(),
                    _ => {}
                }
                self.mode = KeyMode::Answering { dialog, text };
                None
            }
        }
    }

    fn browse(&mut self, code: KeyCode) -> Option<LiveRequest> {
        let position = self.position().unwrap_or(0);
        match code {
            KeyCode::Esc if self.zoomed => self.zoomed = false,
            KeyCode::Char('q') | KeyCode::Esc => return Some(LiveRequest::Quit),
            KeyCode::Up | KeyCode::Char('k') => self.select(position.saturating_sub(1)),
            KeyCode::Down | KeyCode::Char('j') => self.select(position + 1),
            KeyCode::Home | KeyCode::Char('g') => self.select(0),
            KeyCode::End | KeyCode::Char('G') => self.select(usize::MAX),
            KeyCode::Char('z') => self.zoomed = !self.zoomed,
            KeyCode::Enter | KeyCode::Char('a' | 'p' | 's') => return self.act(code),
            _ => {}
        }
        None
    }

    fn act(&mut self, code: KeyCode) -> Option<LiveRequest> {
        let (run, job) = self.selection()?;
        match (code, &job.dialog) {
            _ if !run.alive => {
                self.message = format!("It is not running. See `codeman report --run {}`.", run.key)
            }
            (KeyCode::Enter, _) => return Some(LiveRequest::Attach(run.key.clone())),
            (KeyCode::Char('p'), _) => {
                return self.control(if job.paused { "resume" } else { "pause" });
            }
            (KeyCode::Char('s'), _) => self.mode = KeyMode::ConfirmingStop,
            (_, Some(dialog)) => {
                self.mode = KeyMode::Answering {
                    dialog: dialog.clone(),
                    text: String::new(),
                }
            }
            (_, None) => self.message = "No dialog is open.".into(),
        }
        None
    }

    fn control(&self, order: &str) -> Option<LiveRequest> {
        let (run, _) = self.selection()?;
        let words = ["ctl", order, "--run", &run.key];
        Some(LiveRequest::Command(words.map(String::from).into()))
    }
}

#[cfg(test)]
mod tests;
