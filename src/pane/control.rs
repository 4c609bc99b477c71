//! A tmux control-mode client: it hears of a pane's output, and runs commands without starting a process.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use super::recorder::Recorder;
use super::server::Server;
use crate::os::process::ProcessFamily;
use crate::os::process::watchdog::{self, Watchdog};

const MOST_BYTES: usize = 8 << 20;

pub struct Control {
    client: ControlClient,
    /// tmux stops reading a pane while all of its clients are behind, so a suspended codeman would freeze the agent.
    /// This second client is never behind, because it takes no output. `pause-after` does not prevent that
    /// freeze: tmux checks it only when more output is read.
    _always_ready: ControlClient,
    /// If codeman is killed while output is on its way, the first client waits for ever to deliver it. That too would
    /// freeze the agent.
    _watchdog: Watchdog,
    replies: Receiver<Option<Vec<u8>>>,
    changed: Arc<AtomicBool>,
}

impl Control {
    /// Attaching to the pane's session, not to the pane, leaves the user's current window alone.
    pub fn attach(
        server: &Server,
        session: &str,
        pane: &str,
        recorder: Option<Recorder>,
    ) -> Option<Self> {
        let mark = watchdog::new_mark();
        let mut client = ControlClient::attach(server, session, &mark, true)?;
        let watchdog = Watchdog::start(client.0.id(), &mark).ok()?;
        let always_ready = ControlClient::attach(server, session, &mark, false)?;
        let stdout = BufReader::with_capacity(64 << 10, client.0.stdout.take()?);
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
            _always_ready: always_ready,
            _watchdog: watchdog,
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
        self.client.send(&commands.join("\n"))?;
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

struct ControlClient(Child);

impl ControlClient {
    fn attach(server: &Server, session: &str, mark: &str, hears_output: bool) -> Option<Self> {
        let mut tmux = server.command();
        tmux.args(["-C", "attach-session", "-E", "-t", session]);
        if hears_output {
            tmux.stdout(Stdio::piped());
        } else {
            // A command on stdin can run before the client has attached, and tmux would then mute another client.
            // The flag is `-F`, because tmux before 3.2 does not know `-f`.
            tmux.args([";", "refresh-client", "-F", "no-output"]);
            tmux.stdout(Stdio::null());
        }
        tmux.env(watchdog::MARK, mark);
        tmux.stdin(Stdio::piped()).stderr(Stdio::null());
        tmux.spawn().ok().map(Self)
    }

    fn send(&mut self, commands: &str) -> Option<()> {
        log::debug!("tmux -C: {commands:?}");
        let stdin = self.0.stdin.as_mut()?;
        stdin.write_all(format!("{commands}\n").as_bytes()).ok()
    }
}

impl Drop for ControlClient {
    fn drop(&mut self) {
        // The end of its input detaches the client. Some tmux servers crash if it is killed in mid-reply instead.
        self.0.stdin = None;
        for _ in 0..250 {
            if !matches!(self.0.try_wait(), Ok(None)) {
                return;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        ProcessFamily::group(self.0.id()).terminate();
        let _ = self.0.try_wait();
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
        // The time, number and flags of the open reply, and its text so far. Only an `%end` line that repeats them
        // ends it, since a screen can show `%end` too.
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
                if let Some(recorder) = &self.recorder {
                    recorder.output(&unescape(escaped));
                }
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
