//! Samples the last stretch of a log, without knowing where it ends.

use std::collections::VecDeque;

use memchr::memmem;

use super::Screen;
use super::cast::{Change, LogEvent};
use super::playback::Playback;
use crate::time::Period;

const SAMPLES: u64 = 8;
const MOST_WAITING_BYTES: usize = 256 << 10;
/// A frame that is still open after this long was abandoned.
const LONGEST_FRAME: Period = Period::millis(150);

/// Events wait until they are older than the window, so most of a long log is played with no screen being built.
pub struct Ending {
    window: Period,
    waiting: VecDeque<LogEvent>,
    waiting_bytes: usize,
    newest: Period,
    /// When the playback's screen came to be.
    painted: Option<Period>,
    samples: VecDeque<(Period, Screen)>,
}

impl Ending {
    pub fn new(window: Period) -> Self {
        let (waiting, samples) = Default::default();
        Self {
            window,
            waiting,
            waiting_bytes: 0,
            newest: Period::ZERO,
            painted: None,
            samples,
        }
    }

    pub fn add(&mut self, event: LogEvent, playback: &mut Playback) {
        self.newest = event.time;
        if !matches!(event.change, Change::Nothing) {
            self.waiting_bytes += weight(&event);
            self.waiting.push_back(event);
        }
        while let Some(oldest) = self.waiting.front()
            && (self.is_past(oldest.time) && !self.is_recent(oldest.time)
                || self.waiting_bytes > MOST_WAITING_BYTES)
        {
            self.play_oldest(playback);
        }
    }

    pub fn finish(mut self, playback: &mut Playback) -> Vec<(Period, Screen)> {
        self.drop_unfinished_frame();
        while !self.waiting.is_empty() {
            self.play_oldest(playback);
        }
        let screen = playback.screen();
        if let Some(painted) = self.painted.filter(|painted| *painted < self.newest) {
            self.keep(painted, screen.clone());
        }
        self.keep(self.newest, screen);
        self.samples.into()
    }

    /// A terminal would still show the frame before. Half a frame can lack its spinner, and pass for an idle prompt.
    fn drop_unfinished_frame(&mut self) {
        let start = self
            .waiting
            .partition_point(|event| !self.is_recent(event.time));
        let outputs = self
            .waiting
            .range_mut(start..)
            .filter_map(|event| match &mut event.change {
                Change::Output(bytes) => Some(bytes),
                _ => None,
            });
        let outputs: Vec<&mut Vec<u8>> = outputs.collect();
        let recent = outputs
            .iter()
            .map(|bytes| bytes.as_slice())
            .collect::<Vec<_>>()
            .concat();
        let mut kept = unfinished_frame(&recent).unwrap_or(recent.len());
        for bytes in outputs {
            bytes.truncate(kept);
            kept -= bytes.len();
        }
    }

    fn play_oldest(&mut self, playback: &mut Playback) {
        let Some(event) = self.waiting.pop_front() else {
            return;
        };
        self.waiting_bytes -= weight(&event);
        if self.is_past(event.time) {
            self.samples.clear();
        } else if let Some(painted) = self.painted.filter(|painted| *painted < event.time) {
            let step = |time: Period| time.as_millis() / (self.window.as_millis() / SAMPLES).max(1);
            let is_torn = playback.mid_frame() && event.time < painted + LONGEST_FRAME;
            if self.samples.is_empty()
                || self.is_past(painted)
                || step(event.time) > step(painted) && !is_torn
            {
                self.keep(painted, playback.screen());
            }
        }
        playback.apply(&event.change);
        self.painted = Some(event.time);
    }

    fn keep(&mut self, time: Period, screen: Screen) {
        self.samples.push_back((time, screen));
        while self
            .samples
            .get(1)
            .is_some_and(|(time, _)| self.is_past(*time))
        {
            self.samples.pop_front();
        }
    }

    fn is_recent(&self, time: Period) -> bool {
        time + LONGEST_FRAME > self.newest
    }

    /// At or before the start of the window.
    fn is_past(&self, time: Period) -> bool {
        time + self.window <= self.newest
    }
}

/// Where a synchronized update begins that `output` does not end.
fn unfinished_frame(output: &[u8]) -> Option<usize> {
    const END: &[u8] = b"\x1b[?2026l";
    // What shells send before a prompt: the program died in its frame.
    const PROMPT: &[u8] = b"\x1b[?2004h";
    let after = [END, PROMPT]
        .iter()
        .filter_map(|mark| memmem::rfind(output, mark))
        .max()
        .unwrap_or(0);
    let is_all_painted = (3..END.len()).any(|length| output.ends_with(&END[..length]));
    memmem::find(&output[after..], b"\x1b[?2026h")
        .filter(|_| !is_all_painted)
        .map(|begin| after + begin)
}

fn weight(event: &LogEvent) -> usize {
    size_of::<LogEvent>()
        + if let Change::Output(bytes) = &event.change {
            bytes.len()
        } else {
            0
        }
}
