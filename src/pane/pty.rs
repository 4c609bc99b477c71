//! An agent that codeman starts in a pseudo-terminal of its own.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use rustix::process::{Pid, Signal, kill_process_group};

use super::console::Console;
use super::interface::{Launch, Pane, PersonAction, Presence, View};
use crate::terminal::{Emulator, Size};

const HEADLESS_SIZE: Size = Size {
    cols: 120,
    rows: 40,
};
/// How long an agent may take to stop itself after Ctrl-Z.
const SUSPEND_TIME: Duration = Duration::from_secs(1);

struct Shared {
    emulator: Emulator,
    changed: bool,
    /// Writes happen on a thread of their own, because an agent that does not read would block them.
    keys: Option<SyncSender<Vec<u8>>>,
}

pub struct Pty {
    launch: Launch,
    size: Size,
    shared: Arc<Mutex<Shared>>,
    // Before the console, so that the agent has ended when the terminal is restored.
    agent: Option<Agent>,
    console: Option<Console>,
}

struct Agent {
    child: Child,
    master: Arc<pty_process::blocking::Pty>,
    /// No shell stands behind the agent to take an `fg`.
    continue_at: Option<Instant>,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pty {
    pub fn start(launch: Launch, console: Option<Console>) -> Result<Self> {
        let size = console
            .as_ref()
            .and_then(Console::size)
            .or(launch.size)
            .unwrap_or(HEADLESS_SIZE);
        let shared = Arc::new(Mutex::new(Shared {
            emulator: Emulator::new(size),
            changed: true,
            keys: None,
        }));
        launch
            .recorder
            .iter()
            .for_each(|recorder| recorder.resize(size));
        let mut pty = Self {
            launch,
            size,
            shared: shared.clone(),
            agent: None,
            console,
        };
        pty.spawn()?;
        if let Some(console) = &pty.console {
            console.forward_keys(move |bytes| {
                let keys = lock(&shared).keys.clone();
                keys.iter().for_each(|keys| drop(keys.send(bytes.to_vec())));
            });
        }
        Ok(pty)
    }

    fn spawn(&mut self) -> Result<()> {
        let (program, arguments) = self
            .launch
            .argv
            .split_first()
            .context("no command after --")?;
        let (master, slave) =
            pty_process::blocking::open().context("cannot open a pseudo-terminal")?;
        master.resize(pty_process::Size::new(self.size.rows, self.size.cols))?;
        let mut command = pty_process::blocking::Command::new(program)
            .args(arguments)
            .envs(self.launch.env.clone());
        if let Some(dir) = &self.launch.dir {
            command = command.current_dir(dir).env("PWD", dir);
        }
        // The agent is not in the tmux pane that codeman may be in.
        command = command.env_remove("TMUX_PANE");
        let mut emulator = Emulator::new(self.size);
        if self.console.is_none() {
            command = command.env("TERM", "xterm-256color").env_remove("TMUX");
            emulator.answer_queries();
        }
        // Without colours, a suggestion in the input box cannot be told from a draft.
        let child = command
            .env_remove("NO_COLOR")
            .spawn(slave)
            .map_err(|error| anyhow!("cannot start {program:?}: {error}"))?;
        let master = Arc::new(master);
        let (keys, queue) = sync_channel::<Vec<u8>>(64);
        *lock(&self.shared) = Shared {
            emulator,
            changed: true,
            keys: Some(keys),
        };

        let writer = master.clone();
        std::thread::spawn(move || {
            queue
                .iter()
                .try_for_each(|bytes| (&*writer).write_all(&bytes))
        });
        let (reader, shared) = (Arc::downgrade(&master), self.shared.clone());
        let (recorder, is_shown) = (self.launch.recorder.clone(), self.console.is_some());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            while let Some(Ok(count @ 1..)) =
                reader.upgrade().map(|master| (&*master).read(&mut buffer))
            {
                let bytes = &buffer[..count];
                lock(&shared).take_output(bytes);
                recorder.iter().for_each(|recorder| recorder.output(bytes));
                if is_shown {
                    Console::show(bytes);
                }
            }
        });
        self.agent = Some(Agent {
            child,
            master,
            continue_at: None,
        });
        Ok(())
    }

    /// `Some` once the agent has ended, and true if it ended well.
    fn ending(&mut self) -> Option<bool> {
        self.agent.as_mut().map_or(Some(false), |agent| {
            agent.child.try_wait().ok()?.map(|status| status.success())
        })
    }

    fn write(&self, bytes: String) -> Result<()> {
        // An agent that has just died takes no keys, and the missing echo shows that.
        lock(&self.shared)
            .keys
            .iter()
            .for_each(|keys| drop(keys.try_send(bytes.clone().into_bytes())));
        Ok(())
    }
}

impl Shared {
    fn take_output(&mut self, bytes: &[u8]) {
        self.emulator.feed(bytes);
        self.changed = true;
        let replies = self.emulator.take_replies();
        if let Some(keys) = self.keys.as_ref().filter(|_| !replies.is_empty()) {
            let _ = keys.try_send(replies);
        }
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        let group = Pid::from_child(&self.child);
        for signal in [Signal::HUP, Signal::TERM, Signal::KILL] {
            let _ = kill_process_group(group, signal);
            for _ in 0..100 {
                if !matches!(self.child.try_wait(), Ok(None))
                    && rustix::process::test_kill_process_group(group).is_err()
                {
                    return;
                }
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }
}

impl Pane for Pty {
    fn view(&mut self) -> Result<View> {
        let presence = if self.ending().is_some() {
            Presence::Gone
        } else {
            Presence::Running
        };
        let barrier = self
            .console
            .as_ref()
            .filter(|it| it.has_typed(false))
            .map(|_| "a person is typing");
        let mut shared = lock(&self.shared);
        shared.changed = false;
        Ok(View {
            screen: shared.emulator.screen(),
            presence,
            root_pid: self.agent.as_ref().map(|agent| agent.child.id()),
            barrier,
        })
    }

    fn end_agent(&mut self) -> Result<()> {
        if self.agent.take().is_some() && self.console.is_some() {
            Console::reset_modes();
        }
        Ok(())
    }

    fn start_agent(&mut self, launch: Option<Launch>) -> Result<()> {
        self.end_agent()?;
        if let Some(launch) = launch {
            let recorder = launch.recorder.or(self.launch.recorder.take());
            self.launch = Launch { recorder, ..launch };
        }
        self.spawn()
    }

    fn attend(&mut self) -> Option<PersonAction> {
        let console = self.console.as_ref()?;
        if let Some(size) = console.size().filter(|size| *size != self.size) {
            self.size = size;
            lock(&self.shared).emulator.resize(size);
            self.launch
                .recorder
                .iter()
                .for_each(|recorder| recorder.resize(size));
            self.agent.iter().for_each(|agent| {
                drop(
                    agent
                        .master
                        .resize(pty_process::Size::new(size.rows, size.cols)),
                )
            });
        }
        if let Some(agent) = &mut self.agent {
            agent.continue_at = console
                .has_suspended()
                .then(|| Instant::now() + SUSPEND_TIME)
                .or(agent.continue_at);
            if agent
                .continue_at
                .take_if(|at| *at <= Instant::now())
                .is_some()
            {
                let _ = kill_process_group(Pid::from_child(&agent.child), Signal::CONT);
            }
        }
        let (typed, interrupted) = (console.has_typed(true), console.has_interrupted());
        if self.ending() == Some(true) {
            Some(PersonAction::Quit)
        } else if interrupted {
            Some(PersonAction::Interrupted)
        } else {
            typed.then_some(PersonAction::Typed)
        }
    }

    fn has_changed(&self) -> bool {
        lock(&self.shared).changed
    }

    fn paste(&mut self, pieces: &[String]) -> Result<()> {
        let (open, close) = if lock(&self.shared).emulator.bracketed_paste() {
            ("\x1b[200~", "\x1b[201~")
        } else {
            ("", "")
        };
        self.write(
            pieces
                .iter()
                .map(|piece| format!("{open}{piece}{close}"))
                .collect(),
        )
    }

    fn press(&mut self, key: &str) -> Result<()> {
        let arrow = if lock(&self.shared).emulator.application_cursor() {
            "\x1bO"
        } else {
            "\x1b["
        };
        self.write(match key {
            "Enter" => "\r".into(),
            "Escape" => "\x1b".into(),
            "Up" => format!("{arrow}A"),
            "Down" => format!("{arrow}B"),
            "Right" => format!("{arrow}C"),
            "Left" => format!("{arrow}D"),
            character => character.into(),
        })
    }
}
