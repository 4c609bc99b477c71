//! Any amount of output in constant memory: its start and its end for the reader, the rest in a file.

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::Result;

use super::outcome::Outcome;
use super::saved::SavedOutput;
use crate::text;

const MAX_SHOWN_BYTES: usize = 15 << 10;
/// The cause of a failure is mostly at the end, so the start gets the smaller share.
const SHOWN_START_BYTES: usize = 4 << 10;
/// Raw bytes kept at each end: far more than is shown, since most of them may be escapes.
const KEPT_BYTES: usize = 256 << 10;

pub struct Capture<D> {
    start: Vec<u8>,
    /// The last of the bytes that came after `start`.
    end: VecDeque<u8>,
    bytes: u64,
    newlines: u64,
    /// Asked for the folder only when there is something to save.
    dir: D,
    saved: Option<Result<SavedOutput>>,
}

impl<D: Fn() -> Result<PathBuf>> Capture<D> {
    pub fn new(dir: D) -> Self {
        Self {
            start: Vec::new(),
            end: VecDeque::new(),
            bytes: 0,
            newlines: 0,
            dir,
            saved: None,
        }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len() as u64;
        self.newlines += memchr::memchr_iter(b'\n', bytes).count() as u64;
        let (first, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.start.len()));
        self.start.extend(first);
        if !rest.is_empty() {
            if let Ok(saved) = self.saved() {
                saved.add(rest);
            }
            self.end.extend(rest);
            self.end.drain(..self.end.len().saturating_sub(KEPT_BYTES));
        }
    }

    fn saved(&mut self) -> &mut Result<SavedOutput> {
        self.saved.get_or_insert_with(|| {
            let mut saved = SavedOutput::create(&(self.dir)()?)?;
            saved.add(&self.start);
            Ok(saved)
        })
    }

    pub fn finish(mut self, outcome: &mut Outcome) {
        let unfinished_line = self
            .end
            .back()
            .or(self.start.last())
            .is_some_and(|last| *last != b'\n');
        let (bytes, lines) = (self.bytes, self.newlines + u64::from(unfinished_line));
        (outcome.total_bytes, outcome.total_lines) = (bytes, lines);
        let end: &[u8] = self.end.make_contiguous();
        let (start, end) = if bytes > (self.start.len() + end.len()) as u64 {
            (plain_text(&self.start), plain_text(end))
        } else {
            let whole = plain_text(&[&self.start, end].concat());
            if whole.len() <= MAX_SHOWN_BYTES {
                if let Some(Ok(needless)) = self.saved {
                    let _ = std::fs::remove_file(needless.path);
                }
                outcome.output = whole;
                return;
            }
            (whole.clone(), whole)
        };
        let whereabouts = match self.saved() {
            Ok(saved) => {
                (outcome.saved, outcome.saved_bytes) =
                    (Some(saved.path.display().to_string()), saved.bytes);
                let part = if saved.bytes == bytes {
                    "all".into()
                } else {
                    format!("the first {} bytes", saved.bytes)
                };
                format!("{part} saved in {}", saved.path.display())
            }
            Err(error) => format!("not saved: {error:#}"),
        };
        let marker = format!(
            "[... truncated: {bytes} bytes, {lines} lines; {}]",
            text::one_line(&whereabouts, 1024)
        );
        (outcome.output, outcome.truncated) = (abridge(&start, &marker, &end), true);
    }
}

/// Cuts between lines, unless that would cost more than half of a part.
fn abridge(start: &str, marker: &str, end: &str) -> String {
    let start = text::head(start, SHOWN_START_BYTES);
    let start = start
        .rfind('\n')
        .filter(|at| *at >= start.len() / 2)
        .map_or(start, |at| &start[..at]);
    let end = text::tail(end, MAX_SHOWN_BYTES - start.len() - marker.len() - 2);
    let end = end
        .find('\n')
        .filter(|at| *at < end.len() / 2)
        .map_or(end, |at| &end[at + 1..]);
    format!("{start}\n{marker}\n{end}")
}

/// Valid, printable text without escapes. Each redraw of a progress bar becomes a line.
pub fn plain_text(bytes: &[u8]) -> String {
    let decoded = String::from_utf8_lossy(bytes)
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let mut plain = String::with_capacity(decoded.len());
    // Piece by piece: the stripper drops tabs, and an escape that never ends would swallow all that follows.
    for piece in decoded.split_inclusive(['\n', '\t']) {
        let words = piece.trim_end_matches(['\n', '\t']);
        if words.contains(char::is_control) {
            plain.push_str(&text::printable(&strip_ansi_escapes::strip_str(words)));
            plain.push_str(&piece[words.len()..]);
        } else {
            plain.push_str(piece);
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::os::process::End;

    /// The outcome, and the content of every file left behind.
    fn captured(bytes: &[u8], chunk: usize) -> (Outcome, Vec<Vec<u8>>) {
        let dir = tempfile::tempdir().unwrap();
        let mut capture = Capture::new(|| Ok(dir.path().to_owned()));
        bytes.chunks(chunk).for_each(|chunk| capture.add(chunk));
        let mut outcome = Outcome::silent(End::Exit(0), 0);
        capture.finish(&mut outcome);
        (
            outcome,
            dir.path()
                .read_dir()
                .unwrap()
                .map(|file| std::fs::read(file.unwrap().path()).unwrap())
                .collect(),
        )
    }

    #[test]
    fn escapes_go_and_the_text_stays() {
        assert_eq!(
            plain_text(b"\x1b[31mred\x1b[0m\tx\r\n1%\r2%\0\x07 \xff"),
            "red\tx\n1%\n2% \u{fffd}"
        );
        assert_eq!(plain_text(b"a\x1b]0;no end\nerror: b\n"), "a\nerror: b\n");
    }

    #[test]
    fn the_cap_holds_to_the_byte() {
        let (outcome, files) = captured(&[b'x'; MAX_SHOWN_BYTES], 1000);
        assert_eq!(
            (outcome.output.len(), outcome.truncated, files.len()),
            (MAX_SHOWN_BYTES, false, 0)
        );
        let (outcome, files) = captured(&[b'x'; MAX_SHOWN_BYTES + 1], 1000);
        assert_eq!(
            (outcome.output.len(), outcome.truncated, files.len()),
            (MAX_SHOWN_BYTES, true, 1)
        );
    }

    #[test]
    fn escapes_do_not_count_against_the_cap() {
        let (outcome, files) =
            captured(format!("a{}b", "\x1b[0m".repeat(100_000)).as_bytes(), 4096);
        assert_eq!(
            (outcome.output.as_str(), outcome.truncated, files.len()),
            ("ab", false, 0)
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

        #[test]
        fn both_ends_are_shown_and_nothing_is_lost(
            filler in prop::collection::vec(any::<u8>(), 1..200),
            size in 0..3 * KEPT_BYTES,
            chunk in 1..100_000usize,
        ) {
            let bytes = [b"first\n", filler.repeat(size / filler.len()).as_slice(), b"\nlast"].concat();
            let (outcome, files) = captured(&bytes, chunk);
            prop_assert!(outcome.output.starts_with("first\n") && outcome.output.ends_with("last"));
            prop_assert!(outcome.output.len() <= MAX_SHOWN_BYTES);
            prop_assert_eq!(&text::printable(&outcome.output), &outcome.output);
            prop_assert_eq!(outcome.total_bytes, bytes.len() as u64);
            prop_assert_eq!(outcome.total_lines, bytes.split(|byte| *byte == b'\n').count() as u64);
            let expected = if outcome.truncated { vec![bytes] } else { vec![] };
            prop_assert!(files == expected);
        }
    }
}
