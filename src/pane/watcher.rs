//! Reading a live pane, no more often than it changes.

use anyhow::Result;
use jiff::SignedDuration;

use super::agent_process::ProcessTracker;
use super::interface::{Launch, Pane, Presence};
use super::pending::KeyProgress;
use crate::detect::Reader;
use crate::terminal::{Screen, Size};
use crate::time::{Period, Timestamp};
use crate::verdict::{AgentState, GENERIC, Verdict};

/// The longest time between two looks. Some changes, such as another foreground process, come with no output.
const LONGEST_GAP: Period = Period::seconds(2);
const POLL: Period = Period::millis(100);
/// For a pane that has been silent for `LONGEST_GAP`. On a quiet night, most of the CPU time goes into waking up.
const QUIET_POLL: Period = Period::millis(500);
/// A spinner draws many times a second, and the verdict is the same each time.
const GAP_WHILE_WORKING: Period = Period::millis(250);
/// In a pane with fewer rows, an agent may cut its input box short.
const ENOUGH_ROWS: u16 = 15;

/// A pane at one moment, and what it says about the agent.
#[derive(Clone, Debug, Default)]
pub struct Look {
    pub verdict: Verdict,
    pub screen: Screen,
    pub size: Option<Size>,
    /// Why keys would go astray, whatever the screen shows.
    pub barrier: Option<&'static str>,
    pub shows_manual_mode: bool,
}

impl Look {
    /// Says so if the pane's size may be why its screen cannot be read.
    pub fn size_warning(&self) -> Option<String> {
        let rows = self.size?.rows;
        (rows < ENOUGH_ROWS && self.verdict.state != AgentState::Working).then(|| {
            format!("the pane has only {rows} rows, which can hide a part of the box: give it {ENOUGH_ROWS} or more")
        })
    }

    /// Whether the pane itself is gone, as opposed to the agent in it.
    pub fn is_closed(&self) -> bool {
        self.verdict.state == AgentState::Exited && self.size.is_none()
    }
}

pub struct Watcher<P> {
    pub pane: P,
    pub reader: Reader,
    pub latest: Look,
    looked_at: Option<Timestamp>,
    output_at: Timestamp,
    keeps_to_one_agent: bool,
    /// The profile that the reader has been told to keep to.
    pinned: Option<String>,
    processes: ProcessTracker,
    /// How far the time that verdicts are read at is from the clock.
    shift: SignedDuration,
}

impl<P: Pane> Watcher<P> {
    pub fn new(pane: P, reader: Reader) -> Self {
        let output_at = pane.now();
        Self {
            pane,
            processes: ProcessTracker::default(),
            reader,
            latest: Look::default(),
            looked_at: None,
            output_at,
            keeps_to_one_agent: false,
            pinned: None,
            shift: SignedDuration::ZERO,
        }
    }

    /// Keeps to the first agent seen, and takes no verdict from the generic profile unless that was named.
    pub fn keep_to_one_agent(self) -> Self {
        Self {
            keeps_to_one_agent: true,
            ..self
        }
    }

    pub fn starting_at(self, now: Option<Timestamp>) -> Self {
        Self {
            shift: now.map_or(self.shift, |now| now.duration_since(self.pane.now())),
            ..self
        }
    }

    pub fn now(&self) -> Timestamp {
        self.pane
            .now()
            .checked_add(self.shift)
            .unwrap_or(Timestamp::MAX)
    }

    /// The agent's own process as of the last look, behind any wrapper. `None` over ssh, and for an unknown program.
    pub fn agent_pid(&self) -> Option<u32> {
        self.processes.agent().map(|it| it.info.pid)
    }

    /// The pid and the start of the process that reads the pane's keys.
    pub fn key_reader(&self) -> Option<(u32, u64)> {
        self.processes.key_reader().map(|it| (it.pid, it.started))
    }

    pub(super) fn key_progress(&self) -> KeyProgress {
        match self.pane.has_unread_keys() {
            Some(true) => KeyProgress::Unread,
            _ if self.processes.is_suspended() => KeyProgress::Unread,
            Some(false) if !self.processes.has_relay() => KeyProgress::Read,
            _ => KeyProgress::Unknown,
        }
    }

    /// Ends the agent in our own PTY, and starts a command in its place, which may be another agent.
    pub fn relaunch(&mut self, launch: Launch, reader: Reader) -> Result<()> {
        (self.reader, self.pinned) = (reader, None);
        self.processes.clear();
        self.pane.relaunch(launch)?;
        self.look()?;
        Ok(())
    }

    pub fn look(&mut self) -> Result<&Look> {
        if self.pane.has_changed() {
            self.output_at = self.pane.now();
        }
        let view = self.pane.view()?;
        let now = self.now();
        let presence = match view.root_pid.filter(|_| view.presence != Presence::Gone) {
            Some(root) => self.read_processes(root, now)?.unwrap_or(view.presence),
            None => {
                self.processes.clear();
                view.presence
            }
        };
        let verdict = self.reader.read(&view.screen, now);
        let verdict = self.reconcile(verdict, presence)?;
        self.looked_at = Some(now);
        self.latest = Look {
            verdict,
            screen: view.screen,
            size: view.size,
            barrier: view.barrier,
            shows_manual_mode: self.reader.shows_manual_mode(),
        };
        Ok(&self.latest)
    }

    /// Looks for the agent's process, and has the screen read with that agent's profile.
    fn read_processes(&mut self, root: u32, now: Timestamp) -> Result<Option<Presence>> {
        let kept = self.pinned.as_deref().filter(|_| self.keeps_to_one_agent);
        let only = self.reader.named().or(kept);
        let presence = self.processes.update(root, now, || match only {
            Some(name) => self.reader.profile(name).into_iter().collect(),
            None => self.reader.profiles().all().collect(),
        });
        let found = self.processes.agent().map(|it| it.agent.clone());
        if only.is_none() && found != self.pinned {
            match &found {
                Some(agent) => self.reader.pin(agent)?,
                None => self.reader.unpin(),
            }
            self.pinned = found;
        }
        Ok(presence)
    }

    /// Lets the process overrule the screen on whether the agent is there.
    fn reconcile(&mut self, verdict: Verdict, presence: Presence) -> Result<Verdict> {
        let is_frameless = verdict.agent == GENERIC && !verdict.named;
        let state = match (presence, verdict.state) {
            (Presence::Gone, _) => AgentState::Exited,
            (Presence::Running, AgentState::Exited) => AgentState::Unknown,
            (_, AgentState::Exited) => AgentState::Exited,
            _ if self.keeps_to_one_agent && is_frameless => AgentState::Unknown,
            (_, state) => state,
        };
        if state != verdict.state {
            return Ok(Verdict {
                state,
                agent: verdict.agent,
                fingerprint: verdict.fingerprint,
                named: verdict.named,
                rule: (state == AgentState::Exited).then(|| "no-agent-process".to_owned()),
                draft: Some(false),
                ..Verdict::default()
            });
        }
        if !is_frameless && !matches!(state, AgentState::Unknown | AgentState::Exited) {
            self.processes.confirm();
            if self.keeps_to_one_agent && !verdict.named && self.pinned.is_none() {
                self.reader.pin(&verdict.agent)?;
                self.pinned = Some(verdict.agent.clone());
            }
        }
        Ok(verdict)
    }

    /// How long a caller that waits for a change should sleep before the next poll.
    pub fn poll_gap(&self) -> Period {
        if self.pane.now() < self.output_at + LONGEST_GAP {
            POLL
        } else {
            QUIET_POLL
        }
    }

    pub fn rest(&mut self) {
        self.pane.pause(self.poll_gap());
    }

    /// Looks if there may be something new, and says whether it did.
    pub fn poll(&mut self) -> Result<bool> {
        let now = self.now();
        let gap = match self.latest.verdict.state {
            _ if !self.pane.has_changed() => LONGEST_GAP,
            AgentState::Working => GAP_WHILE_WORKING,
            _ => Period::ZERO,
        };
        let is_due = self.looked_at.is_none_or(|at| now >= at + gap || now < at);
        if is_due || self.reader.recheck_at().is_some_and(|at| now >= at) {
            self.look()?;
            return Ok(true);
        }
        Ok(false)
    }

    /// Looks, and where a still picture could hide streaming text, looks again after a moment.
    pub fn look_for_movement(&mut self) -> Result<&Look> {
        let verdict = &self.look()?.verdict;
        if verdict.state == AgentState::Idle && verdict.completion_seconds.is_none() {
            let first = verdict.fingerprint.clone();
            let deadline = self.pane.now() + Reader::SETTLE;
            while self.pane.now() < deadline && self.latest.verdict.fingerprint == first {
                self.pane.pause(GAP_WHILE_WORKING);
                self.look()?;
            }
        }
        Ok(&self.latest)
    }
}
