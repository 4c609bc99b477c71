//! What the commands that read a terminal share: their arguments, and the verdict at the end of a log.

use std::ffi::OsString;
use std::io::{BufReader, IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Result, bail};
use jiff::tz::TimeZone;

use crate::detect::Reader;
use crate::os::files;
use crate::pane::{Look, Server, TmuxPane, Watcher};
use crate::store::profiles;
use crate::terminal::{Log, Screen, Size};
use crate::time::Timestamp;
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub struct AgentArgs {
    /// The profile to read with: a name or a TOML file [default: recognised from the screen]
    #[arg(long, value_name = "NAME|FILE")]
    pub agent: Option<String>,
}

impl AgentArgs {
    pub fn reader(&self) -> Result<Reader> {
        let (profiles, named) = profiles::load(self.agent.as_deref())?;
        Reader::new(profiles, named.as_deref(), TimeZone::system())
    }
}

#[derive(clap::Args)]
pub struct SocketArgs {
    /// The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]
    #[arg(long, short = 'L', short_alias = 'S', value_name = "NAME|PATH")]
    socket: Option<OsString>,
}

impl SocketArgs {
    pub fn server(&self) -> Server {
        Server {
            socket: self.socket.clone(),
        }
    }

    pub fn pane(&self, target: &str) -> Result<TmuxPane> {
        TmuxPane::open(&self.server(), target)
    }
}

#[derive(clap::Args)]
pub struct ReaderArgs {
    /// A pane capture, a raw terminal stream or an asciicast [default: stdin]
    pub file: Option<PathBuf>,
    /// Read this tmux pane instead
    #[arg(long, value_name = "TARGET", conflicts_with = "file")]
    pub tmux: Option<String>,
    #[command(flatten)]
    pub socket: SocketArgs,
    #[command(flatten)]
    pub agent: AgentArgs,
    /// The terminal's size [default: what the log states or suggests]
    #[arg(long, value_name = "COLSxROWS")]
    pub size: Option<Size>,
    /// The time at the end of the log, for reset times [default: an asciicast's own, else the clock]
    #[arg(long, value_name = "RFC3339")]
    pub now: Option<Timestamp>,
}

/// The end of a log.
pub struct Reading {
    pub reader: Reader,
    pub screen: Screen,
    pub now: Timestamp,
    pub verdict: Verdict,
    pub is_live: bool,
    /// The agent's process, if the screen is a pane's.
    pub agent_pid: Option<u32>,
}

impl ReaderArgs {
    pub fn source(&self) -> Result<BufReader<Box<dyn Read + Send>>> {
        if self.file.is_none() && std::io::stdin().is_terminal() {
            bail!("nothing to read: name a log file or --tmux TARGET, or pipe a log in");
        }
        files::open_input(self.file.as_deref())
    }

    pub fn watcher(&self, target: &str, follow: bool) -> Result<Watcher<TmuxPane>> {
        let pane = self.socket.pane(target)?;
        let watcher = Watcher::new(
            if follow { pane.follow(None)? } else { pane },
            self.agent.reader()?,
        );
        Ok(watcher.starting_at(self.now))
    }

    pub fn read(&self) -> Result<Reading> {
        if let Some(target) = &self.tmux {
            let mut watcher = self.watcher(target, false)?;
            let Look {
                verdict, screen, ..
            } = watcher.look_for_movement()?.clone();
            return Ok(Reading {
                now: watcher.now(),
                is_live: true,
                agent_pid: watcher.agent_pid(),
                reader: watcher.reader,
                screen,
                verdict,
            });
        }
        let reader = self.agent.reader()?;
        read_log(reader, Log::open(self.source()?, self.size)?, self.now)
    }
}

/// `now` is the time at the log's end, if the user gave it.
pub fn read_log(
    mut reader: Reader,
    log: Log<impl Read>,
    now: Option<Timestamp>,
) -> Result<Reading> {
    let started_at = log.started_at();
    let screens = log.ending(Reader::SETTLE)?;
    let length = screens.last().map(|(time, _)| *time).unwrap_or_default();
    let now = now
        .or(started_at.map(|start| start + length))
        .unwrap_or_else(Timestamp::now);
    let start = now
        .checked_sub(std::time::Duration::from(length))
        .unwrap_or(Timestamp::MIN);
    let (mut verdict, mut screen) = Default::default();
    for (time, next) in screens {
        (verdict, screen) = (reader.read(&next, start + time), next);
    }
    Ok(Reading {
        reader,
        screen,
        now,
        verdict,
        is_live: false,
        agent_pid: None,
    })
}
