//! A tmux control-mode client: it hears of a pane's output, and runs commands without starting a process.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use super::Recorder;

const MOST_BYTES: usize = 8 << 20;

pub struct Control {
    client: Child,
    replies: Receiver<Option<Vec<u8>>>,
    changed: Arc<AtomicBool>,
}

impl Control {
    /// Attaching to the pane's session, not to the pane, leaves the user's current window alone.
    pub fn attach(
        mut tmux: Command,
        session: &str,
        pane: &str,
        recorder: Option<Recorder>,
    ) -> Option<Self> {
        tmux.args(["-C", "attach-session", "-E", "-t", session]);
        let mut client = tmux
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let stdout = BufReader::with_capacity(64 << 10, client.stdout.take()?);
        let (sender, replies) = sync_channel(4);
        let changed = Arc::new(AtomicBool::new(true));
        let listener = Listener {
            prefix: format!("%output {pane} "),
            replies: sender,
            changed: changed.clone(),
            recorder,
        };
        std::thread::spawn(move || listener.listen(stdout));
        Some(Self {
            client,
            replies,
            changed,
        })
    }

    pub fn has_changed(&self) -> bool {
        self.changed.load(Ordering::Relaxed)
    }

    /// The output of these commands, one after the other; `None` if one failed or the client is gone.
    pub fn ask(&mut self, commands: &[String]) -> Option<Vec<u8>> {
        self.changed.store(false, Ordering::Relaxed);
        self.client
            .stdin
            .as_mut()?
            .write_all((commands.join("\n") + "\n").as_bytes())
            .ok()?;
        let replies = commands.iter().map(|_| {
            self.replies
                .recv_timeout(Duration::from_secs(10))
                .ok()
                .flatten()
        });
        replies
            .collect::<Option<Vec<_>>>()
            .map(|replies| replies.concat())
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        // The end of its input detaches the client. Some tmux servers crash if it is killed in mid-reply instead.
        drop(self.client.stdin.take());
        for _ in 0..100 {
            if !matches!(self.client.try_wait(), Ok(None)) {
                return;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = self.client.kill().and_then(|()| self.client.wait());
    }
}

struct Listener {
    prefix: String,
    replies: SyncSender<Option<Vec<u8>>>,
    changed: Arc<AtomicBool>,
    recorder: Option<Recorder>,
}

impl Listener {
    fn listen(self, mut source: impl BufRead) {
        // The time, number and flags of the open reply. A screen's own `%end` line cannot know them.
        let mut open: Option<(Vec<u8>, Vec<u8>)> = None;
        let mut line = Vec::new();
        while (&mut source)
            .take(MOST_BYTES as u64)
            .read_until(b'\n', &mut line)
            .is_ok_and(|count| count > 0)
        {
            if let Some((guard, body)) = &mut open {
                let closes = |word: &[u8]| line.strip_prefix(word) == Some(guard);
                if closes(b"%end ") || closes(b"%error ") {
                    let reply = closes(b"%end ").then(|| std::mem::take(body));
                    // Flag 1 marks the answer to a command of this client.
                    if guard.ends_with(b" 1\n") {
                        let _ = self.replies.try_send(reply);
                    }
                    open = None;
                } else if body.len() < MOST_BYTES {
                    body.extend_from_slice(&line);
                }
            } else if let Some(guard) = line.strip_prefix(b"%begin ") {
                open = Some((guard.to_vec(), Vec::new()));
            } else if let Some(escaped) = line.strip_prefix(self.prefix.as_bytes()) {
                self.changed.store(true, Ordering::Relaxed);
                self.recorder
                    .iter()
                    .for_each(|recorder| recorder.output(&unescape(escaped)));
            } else if !line.starts_with(b"%output ") {
                self.changed.store(true, Ordering::Relaxed);
            }
            line.clear();
        }
        self.changed.store(true, Ordering::Relaxed);
    }
}

/// tmux writes control bytes and the backslash as `\ooo`.
fn unescape(line: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut rest = line.strip_suffix(b"\n").unwrap_or(line);
    while let [first, tail @ ..] = rest {
        rest = tail;
        bytes.push(match (first, tail) {
            (
                b'\\',
                [
                    a @ b'0'..=b'3',
                    b @ b'0'..=b'7',
                    c @ b'0'..=b'7',
                    after @ ..,
                ],
            ) => {
                rest = after;
                (a - b'0') << 6 | (b - b'0') << 3 | (c - b'0')
            }
            _ => *first,
        });
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_screen_cannot_end_its_own_reply() {
        let (sender, replies) = sync_channel(4);
        let stream = "%begin 1 1 0\n%end 1 1 0\n%begin 2 7 1\n%end 2 6 1\n%output %1 x\n%end 2 7 1\n%begin 2 8 1\nno\n%error 2 8 1\n";
        Listener {
            prefix: "%output %1 ".into(),
            replies: sender,
            changed: Arc::default(),
            recorder: None,
        }
        .listen(stream.as_bytes());
        assert_eq!(
            replies.iter().collect::<Vec<_>>(),
            [Some(b"%end 2 6 1\n%output %1 x\n".to_vec()), None]
        );
    }

    #[test]
    fn output_is_unescaped() {
        assert_eq!(unescape(b"\\033[m\\134\\9\n"), b"\x1b[m\\\\9");
    }
}
