//! The second witness: what an agent says about itself in its own files, as opposed to on its screen.
//!
//! `wire` gives the command line that starts an agent with codeman's hooks. A `Witness` then follows the files that the
//! agent writes anyway, and turns what is new in them into signals. None of the user's files is changed.

mod account;
mod config;
mod files;
mod process;
mod tail;
mod wiring;

use std::path::{Path, PathBuf};

use self::account::Account;
pub use self::config::{AgentConfig, KnownFigures, agent_argv, known_figures, likely_stalls};
use self::files::{AgentFiles, SessionFile};
pub use self::process::working_folder;
use self::tail::TranscriptTail;
pub use self::wiring::{AgentStart, WiringRequest, wire};
use crate::agent::program::{Dialect, Program};
use crate::agent::signal::Signal;
use crate::agent::transcript::TranscriptFact;
use crate::agent::turns::{TurnStatus, TurnTracker};
use crate::detect::Profile;
use crate::time::{Period, Timestamp};

/// How often the agent's folders are searched for transcripts. Those that have been found are read at every poll.
const SEARCH_INTERVAL: Period = Period::millis(500);
/// A prompt that is written later than this, as pi's first one is, no longer says that keys have just arrived.
const LATE_PROMPT: Period = Period::seconds(5);

/// Listens to the agent of one job, across its restarts.
pub struct Witness {
    began: Timestamp,
    /// Entries up to this time are history: they give the size of the context, but no tokens, and no turn that has ended.
    history_ends: Timestamp,
    /// The newest entry of the agents that have ended.
    last_agent_ended: Timestamp,
    account: Account,
    agent: Option<HeardAgent>,
}

/// What is known of one process of the agent.
struct HeardAgent {
    pid: u32,
    /// A turn that its history leaves open is still running if it began since then.
    started: Timestamp,
    dialect: Dialect,
    files: AgentFiles,
    next_search: Timestamp,
    turns: TurnTracker,
    /// The conversation that a hook has named last.
    hooked: Option<String>,
    /// The conversation that the machine was told of last.
    told: Option<String>,
    /// The conversation on the screen, and its transcript.
    main: Option<(String, PathBuf)>,
    /// That transcript, and those of its subagents.
    tails: Vec<TranscriptTail>,
    newest_entry: Timestamp,
    status: Option<TurnStatus>,
    /// All of the newest reply since the last prompt.
    reply: Option<String>,
    /// When the first request that was read of this conversation was made.
    first_request: Option<Timestamp>,
}

impl Witness {
    pub fn new() -> Self {
        let now = Timestamp::now();
        Self {
            began: now,
            history_ends: now,
            last_agent_ended: Timestamp::UNIX_EPOCH,
            account: Account::new(now),
            agent: None,
        }
    }

    /// The window to assume if the agent names none; 0 if it is not known.
    pub fn assume_context_size(&mut self, tokens: u64) {
        self.account.assume_window(tokens);
    }

    /// Notes what a hook has said, so that the files do not repeat it, and marks a cost that began before this witness.
    pub fn heard_hook(&mut self, signal: &mut Signal) {
        if let Signal::Usage(usage) = signal {
            self.account.on_hook(usage);
            usage.began_earlier = self.agent.as_ref().is_some_and(|agent| {
                let is_main =
                    (agent.main.as_ref()).is_some_and(|(id, _)| usage.meter.ends_with(id));
                is_main && agent.first_request.is_some_and(|at| at < self.began)
            });
        }
        let Some(agent) = &mut self.agent else { return };
        agent.turns.on_hook(signal);
        if let Signal::Conversation(id) = signal {
            (agent.hooked, agent.told) = (Some(id.clone()), Some(id.clone()));
        }
    }

    /// What is new since the last call. `dir` is where the agent works, in case its process does not say.
    pub fn poll(&mut self, profile: &Profile, agent_pid: Option<u32>, dir: &Path) -> Vec<Signal> {
        let now = Timestamp::now();
        if let Some(pid) = agent_pid
            && self.agent.as_ref().is_none_or(|agent| agent.pid != pid)
        {
            self.change_agent(&profile.program, pid, dir, now);
        }
        let Some(agent) = &mut self.agent else {
            return Vec::new();
        };
        let session = agent.files.session();
        let has_status = session.status.is_some();
        let has_moved = session.conversation.is_some()
            && (agent.main.as_ref()).is_some_and(|it| Some(&it.0) != session.conversation.as_ref());
        // The transcript that the agent leaves is read to its end first.
        agent.read(&mut self.account, self.history_ends, has_status, now);
        if has_moved || now >= agent.next_search {
            agent.next_search = now + SEARCH_INTERVAL;
            if agent.search(&profile.program, &session) {
                // A resumed conversation can start with copies of entries that have been counted.
                self.history_ends = self.history_ends.max(agent.newest_entry);
                self.account.forget_context();
            }
            agent.read(&mut self.account, self.history_ends, has_status, now);
        }
        agent.status = session.status.or(agent.status);
        let mut signals = Vec::from_iter(agent.new_conversation());
        signals.extend(self.account.report().map(Signal::Usage));
        signals.extend(agent.turns.take(session.status, now));
        signals
    }

    /// What the agent's files said of it at the last poll, history included.
    pub fn status(&self) -> Option<TurnStatus> {
        self.agent.as_ref()?.status
    }

    /// All of the reply that ended the newest turn, as the model wrote it.
    pub fn whole_reply(&self) -> Option<&str> {
        if self.status() == Some(TurnStatus::Working) {
            return None;
        }
        self.agent.as_ref()?.reply.as_deref()
    }

    /// The transcript of the conversation on the screen.
    pub fn transcript(&self) -> Option<&Path> {
        Some(&self.agent.as_ref()?.main.as_ref()?.1)
    }

    pub fn is_listening(&self) -> bool {
        self.agent.is_some()
    }

    /// To be called when the agent has been ended. Returns what it has spent, if that has changed since the last poll.
    pub fn stop_listening(&mut self) -> Option<Signal> {
        let agent = self.agent.as_mut()?;
        agent.read(
            &mut self.account,
            self.history_ends,
            false,
            Timestamp::now(),
        );
        self.forget_agent();
        Signal::Usage(self.account.report()?).after_its_agent()
    }

    fn forget_agent(&mut self) {
        if let Some(old) = self.agent.take() {
            self.history_ends = self.history_ends.max(old.newest_entry);
            self.last_agent_ended = self.history_ends;
        }
    }

    fn change_agent(&mut self, program: &Program, pid: u32, dir: &Path, now: Timestamp) {
        self.forget_agent();
        let (Some(dialect), Some(process)) = (program.dialect, process::details(pid, dir)) else {
            return;
        };
        let config = AgentConfig::of_process(program, &process);
        self.account.start_agent(config.compacts_at());
        // The system gives this time in whole seconds, so it can lie before the last words of an agent that was killed.
        let started = Timestamp::try_from(process.started).unwrap_or(now);
        self.agent = config.home().map(|home| HeardAgent {
            pid,
            started: started.max(self.last_agent_ended),
            dialect,
            files: AgentFiles::new(dialect, home, process),
            next_search: now,
            turns: TurnTracker::default(),
            hooked: None,
            told: None,
            main: None,
            tails: Vec::new(),
            newest_entry: self.history_ends,
            status: None,
            reply: None,
            first_request: None,
        });
    }
}

impl HeardAgent {
    /// Finds the transcripts to follow. True if the agent has gone on to another conversation.
    fn search(&mut self, program: &Program, session: &SessionFile) -> bool {
        let named = session.conversation.as_deref().or(self.hooked.as_deref());
        let found = self.files.transcripts(program, named, self.main.as_ref());
        let has_changed = found.main != self.main;
        if has_changed {
            (self.reply, self.first_request) = (None, None);
        }
        self.main = found.main;
        let main = self.main.as_ref().map(|(_, path)| path.clone());
        let paths: Vec<_> = main.into_iter().chain(found.subagents).collect();
        self.tails.retain(|tail| paths.contains(&tail.path));
        for path in paths {
            if !self.tails.iter().any(|tail| tail.path == path) {
                self.tails.push(TranscriptTail::new(path, self.dialect));
            }
        }
        has_changed
    }

    fn read(
        &mut self,
        account: &mut Account,
        history: Timestamp,
        has_status: bool,
        now: Timestamp,
    ) {
        for tail in &mut self.tails {
            let is_main = self.main.as_ref().is_some_and(|it| it.1 == tail.path);
            let mut is_in_earlier_turn = false;
            for (at, fact) in tail.read() {
                let is_new = at > history;
                self.newest_entry = self.newest_entry.max(at);
                account.on_fact(&fact, is_new, is_main);
                let is_earlier = is_main && !is_new && at > self.started;
                if is_main && matches!(fact, TranscriptFact::Spent(_)) {
                    self.first_request.get_or_insert(at);
                }
                match fact {
                    TranscriptFact::Turn(signal) if is_main => {
                        match &signal {
                            Signal::Reply(text) => self.reply = Some(text.clone()),
                            Signal::PromptSubmitted(_) => self.reply = None,
                            _ => {}
                        }
                        self.status = TurnStatus::after(&signal).or(self.status);
                        if TurnStatus::after(&signal).is_some() {
                            is_in_earlier_turn =
                                is_earlier && self.status == Some(TurnStatus::Working);
                        }
                        let is_late =
                            matches!(signal, Signal::PromptSubmitted(_)) && now > at + LATE_PROMPT;
                        let signal = if is_late { Signal::TurnBegan } else { signal };
                        if is_new {
                            self.turns.on_transcript(signal.shortened(), has_status);
                        }
                    }
                    TranscriptFact::ToolCall { is_plan } if is_main && is_new => {
                        self.turns.on_tool_call(is_plan, has_status);
                    }
                    // The start of a long turn lies before the part of the file that is read.
                    TranscriptFact::Spent(_) if is_earlier && self.status.is_none() => {
                        is_in_earlier_turn = true;
                    }
                    _ => {}
                }
            }
            if is_in_earlier_turn && !has_status {
                self.turns.on_transcript(Signal::TurnBegan, has_status);
            }
        }
    }

    fn new_conversation(&mut self) -> Option<Signal> {
        let (id, _) = self.main.as_ref()?;
        if self.told.as_ref() == Some(id) {
            return None;
        }
        self.told = Some(id.clone());
        Some(Signal::Conversation(id.clone()))
    }
}

#[cfg(test)]
mod tests;
