//! What the commands that read a terminal share: their arguments, and the verdict at the end of a log.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use jiff::tz::TimeZone;

use crate::detect::Reader;
use crate::run::store::profiles;
use crate::terminal::{Log, Screen, Size};
use crate::time::Timestamp;
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub struct ReaderArgs {
    /// A pane capture, a raw terminal stream or an asciicast [default: stdin]
    pub file: Option<PathBuf>,
    /// The profile to read with: a name or a TOML file [default: recognised from the screen]
    #[arg(long, value_name = "NAME|FILE")]
    pub agent: Option<String>,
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
}

impl ReaderArgs {
    pub fn reader(&self) -> Result<Reader> {
        let (profiles, named) = profiles::load(self.agent.as_deref())?;
        Reader::new(profiles, named.as_deref(), TimeZone::system())
    }

    pub fn source(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match self.file.as_ref().filter(|path| path.as_os_str() != "-") {
            Some(path) => Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?),
            None if self.file.is_none() && std::io::stdin().is_terminal() => {
                bail!("nothing to read: name a log file, or pipe one in, like `tmux capture-pane -ep | codeman detect`")
            }
            None => Box::new(std::io::stdin()),
        })
    }

    pub fn read(&self) -> Result<Reading> {
        let mut reader = self.reader()?;
        let log = Log::open(self.source()?, self.size)?;
        let started_at = log.started_at();
        let screens = log.ending(Reader::SETTLE)?;
        let length = screens.last().map(|(time, _)| *time).unwrap_or_default();
        let now = self.now.or(started_at.map(|start| start + length)).unwrap_or_else(Timestamp::now);
        let start = now.checked_sub(std::time::Duration::from(length)).unwrap_or(Timestamp::MIN);
        let verdicts = screens.into_iter().map(|(time, screen)| (reader.read(&screen, start + time), screen));
        let (verdict, screen) = verdicts.reduce(|_, later| later).unwrap_or_default();
        Ok(Reading { reader, screen, now, verdict })
    }
}
