//! One start of an agent in a pseudo-terminal: its process, the threads that carry its input and output, and its end.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use pty_process::blocking::{Command, Pty as Master};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::console::Console;
use super::interface::Launch;
use crate::os::process::ProcessFamily;
use crate::os::process::watchdog::{self, Watchdog};
use crate::terminal::{Emulator, Size};

/// The agent's screen, as the thread that reads its output keeps it.
pub struct PtyScreen {
    emulator: Mutex<Emulator>,
    pub has_changed: AtomicBool,
}

impl PtyScreen {
    pub fn emulator(&self) -> MutexGuard<'_, Emulator> {
        self.emulator.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping it ends the agent.
pub struct PtyAgent {
    child: Child,
    master: Arc<Master>,
    /// `None` once the agent has been ended.
    mark: Option<String>,
    watchdog: Option<Watchdog>,
    /// The terminal's device, as the agent has it.
    pub device: Option<PathBuf>,
    pub screen: Arc<PtyScreen>,
    /// Writes happen on a thread of their own, because an agent that does not read would block them.
    pub keys: SyncSender<Vec<u8>>,
}

impl PtyAgent {
    /// If `is_shown`, the output also goes to the person's console, which then answers the agent's queries.
    pub fn start(launch: &Launch, size: Size, is_shown: bool) -> Result<Self> {
        let (master, slave) =
            pty_process::blocking::open().context("cannot open a pseudo-terminal")?;
        master.resize(pty_process::Size::new(size.rows, size.cols))?;
        let device = rustix::termios::ttyname(&slave, Vec::new()).ok();
        let device = device.and_then(|name| Some(name.to_str().ok()?.into()));
        let mark = watchdog::new_mark();
        let child = command(launch, is_shown)?
            .env(watchdog::MARK, &mark)
            .spawn(slave)
            .map_err(|error| anyhow!("cannot start {:?}: {error}", launch.argv[0]))?;

        let mut emulator = Emulator::new(size);
        if !is_shown {
            emulator.answer_queries();
        }
        let screen = Arc::new(PtyScreen {
            emulator: Mutex::new(emulator),
            has_changed: AtomicBool::new(true),
        });
        let master = Arc::new(master);
        let mut agent = Self {
            keys: write_in_background(master.clone()),
            child,
            master,
            mark: Some(mark.clone()),
            watchdog: None,
            device,
            screen,
        };
        agent.read_in_background(launch, is_shown);
        agent.watchdog = Some(Watchdog::start(agent.pid(), &mark)?);
        Ok(agent)
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// `Some` once the agent has ended, and true if it ended well.
    pub fn ending(&self) -> Option<bool> {
        // The status stays uncollected, so that no other process gets this pid before the agent's work is ended.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        match waitid(WaitId::Pid(Pid::from_child(&self.child)), options) {
            // macOS also reports an agent that is only stopped.
            Ok(status) => status
                .filter(|status| !status.stopped())
                .map(|status| status.exit_status() == Some(0)),
            Err(_) => Some(false),
        }
    }

    pub fn resize(&self, size: Size) {
        self.screen.emulator().resize(size);
        // This fails only for an agent that has ended.
        let _ = self
            .master
            .resize(pty_process::Size::new(size.rows, size.cols));
    }

    /// Ends the agent and all that it has started.
    pub fn end(&mut self) {
        if let Some(mark) = self.mark.take() {
            watchdog::end_processes(self.pid(), &mark);
            self.watchdog = None;
            // This collects the exit status, so that no zombie is left.
            let _ = self.child.try_wait();
        }
    }

    pub fn resume(&self) {
        ProcessFamily::group(self.pid()).resume();
    }

    fn read_in_background(&self, launch: &Launch, is_shown: bool) {
        let (master, screen) = (Arc::downgrade(&self.master), self.screen.clone());
        let (keys, recorder) = (self.keys.clone(), launch.recorder.clone());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            while let Some(Ok(count @ 1..)) = master.upgrade().map(|it| (&*it).read(&mut buffer)) {
                let bytes = &buffer[..count];
                let replies = {
                    let mut emulator = screen.emulator();
                    emulator.feed(bytes);
                    emulator.take_replies()
                };
                screen.has_changed.store(true, Ordering::Relaxed);
                if !replies.is_empty() {
                    // An agent that asks without reading the answers loses them.
                    let _ = keys.try_send(replies);
                }
                if let Some(recorder) = &recorder {
                    recorder.output(bytes);
                }
                if is_shown {
                    Console::show(bytes);
                }
            }
        });
    }
}

impl Drop for PtyAgent {
    fn drop(&mut self) {
        self.end();
    }
}

fn command(launch: &Launch, is_shown: bool) -> Result<Command> {
    let (program, arguments) = launch.argv.split_first().context("no command after --")?;
    let mut command = Command::new(program)
        .args(arguments)
        .envs(launch.env.clone())
        // The agent is not in the tmux pane that codeman may be in.
        .env_remove("TMUX_PANE")
        // Without colours, a suggestion in the input box cannot be told from a draft.
        .env_remove("NO_COLOR");
    if let Some(dir) = &launch.dir {
        ensure!(dir.is_dir(), "the folder {} is gone", dir.display());
        command = command.current_dir(dir).env("PWD", dir);
    }
    if !is_shown {
        command = command.env("TERM", "xterm-256color").env_remove("TMUX");
    }
    Ok(command)
}

fn write_in_background(master: Arc<Master>) -> SyncSender<Vec<u8>> {
    let (keys, queue) = sync_channel::<Vec<u8>>(64);
    std::thread::spawn(move || {
        for bytes in queue {
            if (&*master).write_all(&bytes).is_err() {
                return;
            }
        }
    });
    keys
}
