//! A pane of our own: a pseudo-terminal in which codeman starts the agent, with or without a person's console.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::console::Console;
use super::interface::{Launch, Pane, PersonAction, Presence, View};
use super::key::Keystroke;
use super::pending::PendingPaste;
use super::pty_agent::PtyAgent;
use super::recorder::Recorder;
use crate::os::process::has_unread_input;
use crate::terminal::Size;

const HEADLESS_SIZE: Size = Size {
    cols: 120,
    rows: 40,
};
/// How long an agent may take to stop itself after Ctrl-Z.
const SUSPEND_TIME: Duration = Duration::from_secs(1);

pub struct Pty {
    recorder: Option<Recorder>,
    size: Size,
    pending: Option<PendingPaste>,
    /// When to wake an agent that was suspended. There is no shell in which the person could type `fg`.
    resume_at: Option<Instant>,
    // This comes before the console, so that the agent has ended when the terminal is restored.
    agent: PtyAgent,
    console: Option<Console>,
}

impl Pty {
    pub fn start(launch: Launch, console: Option<Console>) -> Result<Self> {
        let console_size = console.as_ref().and_then(Console::size);
        let size = console_size.or(launch.size).unwrap_or(HEADLESS_SIZE);
        let agent = spawn(&launch, size, console.as_ref())?;
        Ok(Self {
            recorder: launch.recorder,
            size,
            pending: None,
            resume_at: None,
            agent,
            console,
        })
    }

    fn write(&self, text: String) -> Result<()> {
        let sent = self.agent.keys.try_send(text.into_bytes());
        sent.ok().context("the agent does not read its keys")
    }

    fn resize(&mut self, size: Size) {
        self.size = size;
        if let Some(recorder) = &self.recorder {
            recorder.resize(size);
        }
        self.agent.resize(size);
    }
}

fn spawn(launch: &Launch, size: Size, console: Option<&Console>) -> Result<PtyAgent> {
    if let Some(recorder) = &launch.recorder {
        recorder.resize(size);
    }
    let agent = PtyAgent::start(launch, size, console.is_some())?;
    if let Some(console) = console {
        console.forward_keys_to(agent.keys.clone());
    }
    Ok(agent)
}

impl Pane for Pty {
    fn keeps_clusters(&self) -> bool {
        true
    }

    fn view(&mut self) -> Result<View> {
        let running = Some(&self.agent).filter(|it| it.ending().is_none());
        let is_typing = self.console.as_ref().is_some_and(Console::has_typed);
        self.agent
            .screen
            .has_changed
            .store(false, Ordering::Relaxed);
        Ok(View {
            screen: self.agent.screen.emulator().screen(),
            presence: running.map_or(Presence::Gone, |_| Presence::Running),
            root_pid: running.map(PtyAgent::pid),
            size: Some(self.size),
            barrier: is_typing.then_some("a person is typing"),
        })
    }

    fn has_changed(&self) -> bool {
        self.agent.screen.has_changed.load(Ordering::Relaxed)
    }

    fn paste(&mut self, pieces: &[String]) -> Result<()> {
        if !self.agent.screen.emulator().bracketed_paste() {
            return self.write(pieces.concat());
        }
        let bracketed = pieces.iter().map(|it| format!("\x1b[200~{it}\x1b[201~"));
        self.write(bracketed.collect())
    }

    fn press(&mut self, key: Keystroke) -> Result<()> {
        let application_cursor = self.agent.screen.emulator().application_cursor();
        self.write(key.sequence(application_cursor))
    }

    fn has_unread_keys(&self) -> Option<bool> {
        has_unread_input(self.agent.device.as_ref()?)
    }

    fn pending_paste(&self) -> Result<Option<PendingPaste>> {
        Ok(self.pending.clone())
    }

    fn set_pending_paste(&mut self, paste: Option<PendingPaste>) -> Result<()> {
        self.pending = paste;
        Ok(())
    }

    fn attend(&mut self) -> Option<PersonAction> {
        let console = self.console.as_ref()?;
        let (pressed, size) = (console.take_pressed(), console.size());
        if let Some(size) = size.filter(|size| *size != self.size) {
            self.resize(size);
        }
        if pressed.ctrl_z {
            self.resume_at = Some(Instant::now() + SUSPEND_TIME);
        }
        if self.resume_at.take_if(|at| *at <= Instant::now()).is_some() {
            self.agent.resume();
        }
        let ending = self.agent.ending();
        // With no agent to take it, Ctrl-C is the only way out of a console in raw mode.
        if ending == Some(true) || ending.is_some() && pressed.ctrl_c {
            return Some(PersonAction::Quit);
        }
        if pressed.escape || pressed.ctrl_c {
            return Some(PersonAction::Interrupted);
        }
        pressed.any.then_some(PersonAction::Typed)
    }

    fn end_agent(&mut self) {
        self.agent.end();
    }

    fn relaunch(&mut self, mut launch: Launch) -> Result<()> {
        self.end_agent();
        self.pending = None;
        if self.console.is_some() {
            Console::reset_modes();
        }
        launch.recorder = self.recorder.clone();
        self.agent = spawn(&launch, self.size, self.console.as_ref())?;
        Ok(())
    }
}
