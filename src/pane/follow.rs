//! Verdicts on a log or a pane as it grows.

use std::io::{ErrorKind, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::interface::Pane;
use super::watcher::Watcher;
use crate::detect::Reader;
use crate::terminal::{Screen, Size, Stream};
use crate::time::{Period, Timestamp};
use crate::verdict::Verdict;

/// Output that comes within this time of the last belongs to the same redraw.
const FRAME: Duration = Duration::from_millis(20);
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// Gets each verdict, with the reader and the screen that it came from, and its time.
pub type OnVerdict<'a> = &'a mut dyn FnMut(&Verdict, &Reader, &Screen, Timestamp) -> Result<()>;

pub struct Source {
    pub bytes: Box<dyn Read + Send>,
    pub size: Option<Size>,
    pub starts_at: Option<Timestamp>,
}

/// Reports each verdict until the pane has closed.
pub fn pane<P: Pane>(mut watcher: Watcher<P>, tell: OnVerdict) -> Result<()> {
    watcher.look_for_movement()?;
    loop {
        let look = &watcher.latest;
        tell(&look.verdict, &watcher.reader, &look.screen, watcher.now())?;
        if look.is_closed() {
            return Ok(());
        }
        while !watcher.poll()? {
            watcher.rest();
        }
        watcher.rest();
    }
}

/// Reports each verdict until the source has ended, and its last screen has stood still.
pub fn log(source: Source, mut reader: Reader, tell: OnVerdict) -> Result<()> {
    let (mut stream, chunks) = (Stream::new(source.size), read_in_background(source.bytes));
    let (began, start) = (Timestamp::now(), source.starts_at);
    let clock = || {
        start.map_or_else(Timestamp::now, |start| {
            start + Period::between(began, Timestamp::now())
        })
    };
    let mut unseen_since: Option<Instant> = None;
    loop {
        let quiet_for = reader
            .recheck_at()
            .map(|at| Duration::from(Period::between(clock(), at)) + FRAME);
        let chunk = match unseen_since.map(|_| FRAME).or(quiet_for) {
            Some(patience) => chunks.recv_timeout(patience),
            None => chunks.recv().map_err(RecvTimeoutError::from),
        };
        let has_ended = matches!(chunk, Err(RecvTimeoutError::Disconnected));
        if let Ok(bytes) = chunk {
            stream.push(&bytes.context("cannot read the log")?)?;
            if unseen_since.get_or_insert_with(Instant::now).elapsed() < LONGEST_FRAME {
                continue;
            }
        }
        unseen_since = None;
        let (screen, now) = (stream.screen(), clock());
        tell(&reader.read(&screen, now), &reader, &screen, now)?;
        if has_ended {
            return reader.recheck_at().map_or(Ok(()), |at| {
                tell(&reader.read(&screen, at), &reader, &screen, at)
            });
        }
    }
}

fn read_in_background(mut source: Box<dyn Read + Send>) -> Receiver<std::io::Result<Vec<u8>>> {
    let (sender, chunks) = sync_channel(2);
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match source.read(&mut buffer) {
                Ok(0) => return,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                read => {
                    let chunk = read.map(|count| buffer[..count].to_vec());
                    if sender.send(chunk).is_err() {
                        return;
                    }
                }
            }
        }
    });
    chunks
}
