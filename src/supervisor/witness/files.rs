//! Finding the files that belong to one process of an agent.
//!
//! Claude Code and Qwen Code keep a *session file* for each process, which names the conversation. Codex holds its
//! transcript open, unless its shared server does. Then, and for pi, the transcript is known by its working folder.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::process::{self, ProcessDetails};
use crate::agent::arguments;
use crate::agent::program::{Dialect, Program};
use crate::agent::transcript::TranscriptHeader;
use crate::agent::turns::TurnStatus;
use crate::os::files;
use crate::os::process::table;

/// The most transcripts that are followed besides the main one, and the most that a search opens.
const MOST_TRANSCRIPTS: usize = 200;
/// Codex has a folder for each day. A conversation from an earlier day than these is found only if it is held open.
const MOST_DAYS: usize = 7;
const MOST_HEADER_BYTES: u64 = 256 << 10;

#[derive(Clone, Default)]
pub struct SessionFile {
    pub conversation: Option<String>,
    pub status: Option<TurnStatus>,
}

#[derive(Default)]
pub struct FoundTranscripts {
    /// The conversation on the screen, and its file.
    pub main: Option<(String, PathBuf)>,
    pub subagents: Vec<PathBuf>,
}

pub struct AgentFiles {
    dialect: Dialect,
    home: PathBuf,
    process: ProcessDetails,
    session: SessionFile,
    /// The headers that have been read, which never change.
    headers: Vec<(PathBuf, TranscriptHeader)>,
}

impl AgentFiles {
    pub fn new(dialect: Dialect, home: PathBuf, process: ProcessDetails) -> Self {
        Self {
            dialect,
            // The system names open files by their real paths.
            home: home.canonicalize().unwrap_or(home),
            process,
            session: SessionFile::default(),
            headers: Vec::new(),
        }
    }

    pub fn session(&mut self) -> SessionFile {
        if matches!(self.dialect, Dialect::Claude | Dialect::Qwen) {
            let path = self
                .home
                .join(format!("sessions/{}.json", self.process.pid));
            let text = path.is_file().then(|| files::read_text(&path).ok());
            // While the agent is in the middle of writing the file, its last content holds.
            match text.flatten().map(|it| serde_json::from_str::<Value>(&it)) {
                Some(Ok(json)) => {
                    self.session.conversation = json["sessionId"].as_str().map(String::from);
                    self.session.status = TurnStatus::from_session_file(&json);
                }
                Some(Err(_)) => {}
                None => self.session.status = None,
            }
        }
        self.session.clone()
    }

    /// `named` is the conversation that a session file or a hook has named, and `known` the result of the last search.
    pub fn transcripts(
        &mut self,
        program: &Program,
        named: Option<&str>,
        known: Option<&(String, PathBuf)>,
    ) -> FoundTranscripts {
        match (self.dialect, named) {
            (Dialect::Codex | Dialect::Pi, _) => self.by_header(program, known),
            (_, None) => FoundTranscripts::default(),
            (_, Some(id)) => {
                let known = known.filter(|it| it.0 == id).map(|it| it.1.clone());
                let path = known.or_else(|| transcript_of(self.dialect, &self.home, id));
                let folder = path
                    .as_ref()
                    .map(|it| it.with_extension("").join("subagents"));
                FoundTranscripts {
                    subagents: self.newest(folder.iter().flat_map(|folder| subagent_files(folder))),
                    main: path.map(|path| (id.into(), path)),
                }
            }
        }
    }

    fn by_header(
        &mut self,
        program: &Program,
        known: Option<&(String, PathBuf)>,
    ) -> FoundTranscripts {
        let sessions = self.home.join("sessions");
        let open = table::open_files(self.process.pid).unwrap_or_default();
        let can_list_files = !open.is_empty();
        let held = self.newest(open.into_iter().filter(|it| it.starts_with(&sessions)));
        let holds_its_own =
            !held.is_empty() || can_list_files && arguments::has(&self.process.argv, "--no-daemon");
        let paths = match holds_its_own {
            true => held,
            false => self.newest(self.folders(&sessions).iter().flat_map(|it| entries(it))),
        };
        let mut found = FoundTranscripts::default();
        for path in paths {
            let Some(header) = self.header(&path) else {
                continue;
            };
            let is_here = holds_its_own || Path::new(&header.dir) == self.process.dir;
            if is_here && header.is_main {
                found.main.get_or_insert((header.conversation, path));
            } else if is_here {
                found.subagents.push(path);
            }
        }
        // With two agents in one folder, nothing says whose transcript this is.
        let is_new = found.main.is_some() && found.main.as_ref() != known;
        if is_new && !holds_its_own && process::has_twin(&self.process, program) {
            return FoundTranscripts::default();
        }
        found
    }

    /// The folders that can hold a transcript of this process.
    fn folders(&self, sessions: &Path) -> Vec<PathBuf> {
        if self.dialect == Dialect::Codex {
            let days = entries(sessions).flat_map(|year| entries(&year));
            let mut days: Vec<_> = days.flat_map(|month| entries(&month)).collect();
            days.sort();
            return days.split_off(days.len().saturating_sub(MOST_DAYS));
        }
        let dir = self.process.dir.to_string_lossy();
        let name = dir.trim_start_matches('/').replace(['/', '\\', ':'], "-");
        vec![sessions.join(format!("--{name}--"))]
    }

    /// The transcripts among these that have changed since the process started, with the last to change first.
    fn newest(&self, paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
        let with_time = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, path));
        let mut changed: Vec<(SystemTime, PathBuf)> = paths
            .filter(|path| path.extension().is_some_and(|it| it == "jsonl"))
            .filter_map(with_time)
            .filter(|(time, _)| *time >= self.process.started)
            .collect();
        changed.sort();
        let newest = changed.into_iter().rev().take(MOST_TRANSCRIPTS);
        newest.map(|(_, path)| path).collect()
    }

    fn header(&mut self, path: &Path) -> Option<TranscriptHeader> {
        if let Some((_, header)) = self.headers.iter().find(|it| it.0 == path) {
            return Some(header.clone());
        }
        let (file, mut line) = (File::open(path).ok()?, Vec::new());
        let mut reader = BufReader::new(file.take(MOST_HEADER_BYTES));
        reader.read_until(b'\n', &mut line).ok()?;
        let header = TranscriptHeader::read(&line)?;
        if self.headers.len() >= 2 * MOST_TRANSCRIPTS {
            self.headers.clear();
        }
        self.headers.push((path.into(), header.clone()));
        Some(header)
    }
}

/// The transcript of a conversation, wherever it was held.
pub fn transcript_of(dialect: Dialect, home: &Path, id: &str) -> Option<PathBuf> {
    // The id goes into a path and onto a command line.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if id.is_empty() || id.starts_with('-') || !id.chars().all(is_plain) {
        return None;
    }
    let name = format!("{id}.jsonl");
    let in_project = |below: &str| {
        let mut paths = entries(&home.join("projects")).map(|it| it.join(below).join(&name));
        paths.find(|path| path.is_file())
    };
    let in_sessions = |depth: usize| {
        let mut paths = vec![home.join("sessions")];
        for _ in 0..depth {
            paths = paths.iter().flat_map(|it| entries(it)).collect();
        }
        let mut paths = paths.into_iter();
        paths.find(|path| path.to_string_lossy().ends_with(&name))
    };
    match dialect {
        Dialect::Claude => in_project(""),
        Dialect::Qwen => in_project("chats"),
        Dialect::Codex => in_sessions(4),
        Dialect::Pi => in_sessions(2),
    }
}

/// The agents of a workflow write to a folder for each of its runs, below that of the other subagents.
fn subagent_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let of_workflows = entries(&folder.join("workflows")).flat_map(|run| entries(&run));
    entries(folder).chain(of_workflows)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listed = folder.read_dir().into_iter().flatten().flatten();
    listed.map(|entry| entry.path())
}
