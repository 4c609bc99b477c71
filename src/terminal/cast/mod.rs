//! Asciicast, versions 1 to 3, read one event at a time.

mod json;

use std::fmt;

use anyhow::{Result, bail};
use serde::de::IgnoredAny;
use serde_json::Value;

use self::json::{Bytes, Nesting};
use super::Size;
use crate::time::{Period, Timestamp};

const MOST_HEADER_BYTES: usize = 64 << 10;
const MOST_EVENT_BYTES: usize = 4 << 20;
const MOST_CELLS: u32 = 300_000;

pub enum Opening {
    Undecided,
    NotACast,
    /// With the length of its header.
    Cast(Cast, usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Version {
    /// One JSON document, whose `stdout` is a list of `[delay, text]`.
    One,
    /// A line for each `[time, code, data]`.
    Two,
    /// As version 2, with delays for times, and comments.
    Three,
}

pub struct Event {
    pub time: Period,
    pub change: Change,
}

pub enum Change {
    Output(Vec<u8>),
    Resize(Size),
    /// Input, a marker, an exit status or a code of the future: only its time counts.
    Nothing,
}

pub struct Cast {
    pub size: Option<Size>,
    pub started_at: Option<Timestamp>,
    version: Version,
    seconds: f64,
    events: u64,
    /// Where the search for the end of the current event stands, so that no byte is searched twice.
    nesting: Nesting,
    /// Version 1's list of events has closed.
    closed: bool,
}

impl Cast {
    /// Decides whether a log that starts with `bytes` is an asciicast.
    pub fn open(bytes: &[u8]) -> Result<Opening> {
        let start = &bytes[..bytes.len().min(MOST_HEADER_BYTES)];
        let undecided = if start.len() < MOST_HEADER_BYTES {
            Opening::Undecided
        } else {
            Opening::NotACast
        };
        match start.trim_ascii_start().first() {
            None => return Ok(undecided),
            Some(b'{' | b'[') => {}
            Some(_) => return Ok(Opening::NotACast),
        }
        let mut nesting = Nesting::default();
        while let Some(bracket) = nesting.next_bracket(start) {
            let header = &start[..nesting.at];
            if nesting.depth == 0 {
                return Self::from_header(header, header.len());
            }
            let key = header[..header.len() - 1]
                .trim_ascii_end()
                .strip_suffix(b":")
                .unwrap_or_default();
            if bracket == b'['
                && nesting.depth == 2
                && key.trim_ascii_end().ends_with(b"\"stdout\"")
            {
                return Self::from_header(&[header, b"]}"].concat(), header.len());
            }
        }
        Ok(undecided)
    }

    fn from_header(json: &[u8], length: usize) -> Result<Opening> {
        let Ok(header) = serde_json::from_str::<Value>(&String::from_utf8_lossy(json)) else {
            return Ok(Opening::NotACast);
        };
        if header[0].is_number()
            && header[1].as_str().is_some_and(|code| code.len() == 1)
            && header[2].is_string()
        {
            bail!(
                "this asciicast has no header; read it from its first line, as with `tail -n +1 -f FILE`"
            );
        }
        let (cols, rows) = match header.get("term").filter(|term| term.is_object()) {
            Some(term) => (&term["cols"], &term["rows"]),
            None => (&header["width"], &header["height"]),
        };
        let version = match (header["version"].as_u64(), header["stdout"].is_array()) {
            (Some(1), true) => Version::One,
            // With sorted keys, the version and the width come after the events.
            (None, true) if rows.is_number() => Version::One,
            (Some(2), false) if cols.is_number() => Version::Two,
            (Some(3), false) if cols.is_number() => Version::Three,
            (Some(other @ 4..), _) if cols.is_number() => {
                bail!(
                    "this asciicast is version {other}; convert it: asciinema convert -f asciicast-v2 FILE NEW"
                )
            }
            _ => return Ok(Opening::NotACast),
        };
        let cast = Self {
            size: cols
                .as_u64()
                .zip(rows.as_u64())
                .and_then(|(cols, rows)| plausible_size(&format!("{cols}x{rows}"))),
            started_at: header["timestamp"]
                .as_f64()
                .and_then(|time| Timestamp::from_second(time as i64).ok()),
            version,
            seconds: 0.0,
            events: 0,
            nesting: Nesting::default(),
            closed: false,
        };
        Ok(Opening::Cast(cast, length))
    }

    /// Takes the next whole event off the front of `bytes`. An event that is cut off stays there.
    pub fn next_event(&mut self, bytes: &mut &[u8]) -> Result<Option<Event>> {
        if self.closed {
            *bytes = &[];
        }
        if self.nesting.at == 0 && !self.skip_to_event(bytes)? {
            return Ok(None);
        }
        let within = &bytes[..bytes.len().min(MOST_EVENT_BYTES)];
        let line_end = if self.version == Version::One {
            None
        } else {
            memchr::memchr(b'\n', within)
        };
        while self
            .nesting
            .next_bracket(&within[..line_end.unwrap_or(within.len())])
            .is_some()
        {
            if self.nesting.depth == 0 {
                let (json, rest) = bytes.split_at(std::mem::take(&mut self.nesting).at);
                *bytes = rest;
                return self.parse(json).map(Some);
            }
        }
        if line_end.is_some_and(|end| !within[end..].trim_ascii_start().is_empty()) {
            return Err(self.broken("it is cut off, and more follows"));
        }
        if within.len() == MOST_EVENT_BYTES {
            return Err(self.broken(format_args!(
                "it is longer than {} MB",
                MOST_EVENT_BYTES >> 20
            )));
        }
        Ok(None)
    }

    /// Passes over white space, commas and comments. False if no event has begun.
    fn skip_to_event(&mut self, bytes: &mut &[u8]) -> Result<bool> {
        loop {
            *bytes = bytes.trim_ascii_start();
            match (bytes.first(), self.version) {
                (None, _) => return Ok(false),
                (Some(b'['), _) => return Ok(true),
                (Some(b','), Version::One) => *bytes = &bytes[1..],
                (Some(b']'), Version::One) => {
                    self.closed = true;
                    return Ok(false);
                }
                (Some(b'#'), Version::Three) => match memchr::memchr(b'\n', bytes) {
                    Some(end) => *bytes = &bytes[end..],
                    None if bytes.len() < MOST_EVENT_BYTES => return Ok(false),
                    None => return Err(self.broken("a comment does not end")),
                },
                _ => return Err(self.broken("it does not start with `[`")),
            }
        }
    }

    fn parse(&mut self, json: &[u8]) -> Result<Event> {
        let parsed = match self.version {
            Version::One => serde_json::from_slice(json)
                .map(|(time, data)| (time, Bytes(b"o"[..].into()), data)),
            _ => serde_json::from_slice::<(f64, Bytes, Bytes)>(json),
        };
        let parsed = parsed.ok().or_else(|| {
            let (time, code, IgnoredAny) =
                serde_json::from_slice::<(f64, Bytes, IgnoredAny)>(json).ok()?;
            (*code.0 != *b"o").then_some((time, code, Bytes(Default::default())))
        });
        // serde's own message would quote the event, and that may be a marker's text.
        let (time, Bytes(code), Bytes(data)) =
            parsed.ok_or_else(|| self.broken("it is not a time followed by text"))?;
        self.events += 1;
        self.seconds = self.seconds.max(if self.version == Version::Two {
            time
        } else {
            self.seconds + time
        });
        let change = match &*code {
            b"o" => Change::Output(data.into_owned()),
            b"r" => plausible_size(&String::from_utf8_lossy(&data))
                .map_or(Change::Nothing, Change::Resize),
            _ => Change::Nothing,
        };
        Ok(Event {
            time: Period::millis((self.seconds * 1000.0).round() as u64),
            change,
        })
    }

    fn broken(&self, cause: impl fmt::Display) -> anyhow::Error {
        anyhow::anyhow!(
            "event {} of the asciicast is broken: {cause}; mend or delete it",
            self.events + 1
        )
    }
}

fn plausible_size(text: &str) -> Option<Size> {
    text.parse()
        .ok()
        .filter(|size: &Size| u32::from(size.cols) * u32::from(size.rows) <= MOST_CELLS)
}
