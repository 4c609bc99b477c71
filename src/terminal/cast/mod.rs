//! Asciicast, versions 1 to 3, read one event at a time.

mod json;

use std::fmt;

use anyhow::{Result, bail};
use serde::de::IgnoredAny;
use serde_json::Value;

use self::json::{Bytes, first_value};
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

pub struct LogEvent {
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
    /// How much of an event that is cut off has been seen. It is read again only when a `]` follows that.
    seen: usize,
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
        // Version 1 is one long document, so its header is what comes before the list of events.
        for length in event_list_starts(start) {
            let header = [&start[..length], b"]}"].concat();
            if let opening @ Opening::Cast(..) = Self::from_header(&header, length)? {
                return Ok(opening);
            }
        }
        match first_value::<IgnoredAny>(start) {
            Ok(Some((_, length))) => Self::from_header(&start[..length], length),
            Ok(None) => Ok(undecided),
            Err(_) => Ok(Opening::NotACast),
        }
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
            seen: 0,
            closed: false,
        };
        Ok(Opening::Cast(cast, length))
    }

    /// Takes the next whole event off the front of `bytes`. An event that is cut off stays there.
    pub fn next_event(&mut self, bytes: &mut &[u8]) -> Result<Option<LogEvent>> {
        if self.closed {
            *bytes = &[];
        }
        if self.seen == 0 && !self.skip_to_event(bytes)? {
            return Ok(None);
        }
        let within = &bytes[..bytes.len().min(MOST_EVENT_BYTES)];
        let line_end = if self.version == Version::One {
            None
        } else {
            memchr::memchr(b'\n', within)
        };
        let line = &within[..line_end.unwrap_or(within.len())];
        let news = line.get(self.seen..).unwrap_or_default();
        if memchr::memrchr(b']', news).is_some()
            && let Some((event, length)) = self.parse(line)?
        {
            (*bytes, self.seen) = (&bytes[length..], 0);
            return Ok(Some(event));
        }
        self.seen = line.len();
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

    /// The event at the start of `json`, and its length.
    fn parse(&mut self, json: &[u8]) -> Result<Option<(LogEvent, usize)>> {
        let parsed = match self.version {
            Version::One => first_value(json).map(|found| {
                found.map(|((time, data), length)| ((time, Bytes(b"o"[..].into()), data), length))
            }),
            _ => first_value::<(f64, Bytes, Bytes)>(json),
        };
        // Only output must be text. serde's own message is not passed on, because it would quote the event.
        let parsed = parsed.or_else(|_| match first_value::<(f64, Bytes, IgnoredAny)>(json) {
            Ok(None) => Ok(None),
            Ok(Some(((time, code, _), length))) if *code.0 != *b"o" => {
                Ok(Some(((time, code, Bytes(Default::default())), length)))
            }
            _ => Err(self.broken("it is not a time followed by text")),
        });
        let Some(((time, Bytes(code), Bytes(data)), length)) = parsed? else {
            return Ok(None);
        };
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
        let time = Period::millis((self.seconds * 1000.0).round() as u64);
        Ok(Some((LogEvent { time, change }, length)))
    }

    fn broken(&self, cause: impl fmt::Display) -> anyhow::Error {
        anyhow::anyhow!(
            "event {} of the asciicast is broken: {cause}; mend or delete it",
            self.events + 1
        )
    }
}

/// Each place just after `"stdout": [`.
fn event_list_starts(json: &[u8]) -> impl Iterator<Item = usize> {
    const KEY: &[u8] = b"\"stdout\"";
    memchr::memmem::find_iter(json, KEY).filter_map(|at| {
        let value = json[at + KEY.len()..]
            .trim_ascii_start()
            .strip_prefix(b":")?;
        let events = value.trim_ascii_start().strip_prefix(b"[")?;
        Some(json.len() - events.len())
    })
}

fn plausible_size(text: &str) -> Option<Size> {
    text.parse()
        .ok()
        .filter(|size: &Size| u32::from(size.cols) * u32::from(size.rows) <= MOST_CELLS)
}
