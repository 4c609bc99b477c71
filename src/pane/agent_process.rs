//! Finding the agent among the processes on a terminal, and noticing when it has gone.

use std::sync::Arc;

use super::interface::Presence;
use crate::agent::identity::{CommandLine, RunAs};
use crate::detect::Profile;
use crate::os::process::{ProcessInfo, foreground_group, table};
use crate::time::{Period, Timestamp};

/// How often a script is checked for having started the real agent.
const LAUNCHER_GAP: Period = Period::seconds(2);
/// How often the processes are searched while none of them is a known agent.
const SEARCH_GAP: Period = Period::millis(500);

#[derive(Clone, Debug)]
pub struct AgentProcess {
    pub info: ProcessInfo,
    /// The profile whose names it has.
    pub agent: String,
    run_as: RunAs,
}

#[derive(Default)]
pub struct ProcessTracker {
    agent: Option<AgentProcess>,
    foreground: Vec<ForegroundProcess>,
    searched_at: Option<Timestamp>,
    /// The agent's process has been there while the screen showed the agent, so its absence means something.
    was_confirmed: bool,
}

impl ProcessTracker {
    /// What the processes below `root` say about the agent, or `None` if they say nothing.
    pub fn update(
        &mut self,
        root: u32,
        now: Timestamp,
        profiles: impl FnOnce() -> Vec<Arc<Profile>>,
    ) -> Option<Presence> {
        if !self.is_up_to_date(now) {
            self.searched_at = Some(now);
            self.foreground = in_foreground(root);
            self.agent = find_agent(&self.foreground, &profiles());
        }
        if self.agent.is_some() {
            Some(Presence::Running)
        } else if self.has_relay() {
            Some(Presence::Unsure)
        } else {
            self.was_confirmed.then_some(Presence::Gone)
        }
    }

    /// To be called while the screen shows an agent.
    pub fn confirm(&mut self) {
        self.was_confirmed |= self.agent.is_some();
    }

    /// To be called when the pane itself knows that the agent has ended.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn agent(&self) -> Option<&AgentProcess> {
        self.agent.as_ref()
    }

    /// The agent, or else the first process in the foreground.
    pub fn key_reader(&self) -> Option<ProcessInfo> {
        let agent = self.agent.as_ref().map(|it| it.info);
        agent.or(self.foreground.first().map(|it| it.info))
    }

    pub fn is_suspended(&self) -> bool {
        let reader = self.key_reader().and_then(|it| table::get(it.pid));
        reader.is_some_and(|it| it.is_stopped)
    }

    /// Whether the keys are passed on to another terminal before an agent gets them.
    pub fn has_relay(&self) -> bool {
        match (&self.agent, self.foreground.first()) {
            (Some(agent), Some(first)) => agent.info.session != first.info.session,
            // What has left the foreground group is a tool that the program runs, and does not get the keys.
            (None, Some(first)) => (self.foreground.iter())
                .any(|it| it.info.group == first.info.group && it.command_line().is_relay()),
            (_, None) => false,
        }
    }

    fn is_up_to_date(&self, now: Timestamp) -> bool {
        let is_within = |gap| {
            self.searched_at
                .is_some_and(|at| at <= now && now < at + gap)
        };
        let Some(known) = &self.agent else {
            return is_within(SEARCH_GAP);
        };
        // A suspended agent may have made way for another one.
        let is_running = table::get(known.info.pid)
            .is_some_and(|it| it.is_same_as(&known.info) && !it.is_stopped);
        is_running && (known.run_as == RunAs::Executable || is_within(LAUNCHER_GAP))
    }
}

/// Whether the keys of the terminal of `pid` go to a shell's prompt.
pub fn is_at_shell_prompt(foreground_name: &str, pid: u32) -> bool {
    if !CommandLine(&[foreground_name.to_owned()]).is_interactive_shell() {
        return false;
    }
    // A shell that runs a script or `-c` stays in the foreground, under its own name, while the agent runs.
    let arguments = foreground_group(pid).map(table::arguments);
    arguments.is_none_or(|it| it.is_empty() || CommandLine(&it).is_interactive_shell())
}

struct ForegroundProcess {
    info: ProcessInfo,
    arguments: Vec<String>,
}

impl ForegroundProcess {
    fn command_line(&self) -> CommandLine<'_> {
        CommandLine(&self.arguments)
    }
}

/// The foreground group of the terminal and all that it has started, each parent before its children.
fn in_foreground(root: u32) -> Vec<ForegroundProcess> {
    let group = foreground_group(root);
    let mut found: Vec<ForegroundProcess> = Vec::new();
    for info in table::tree(root) {
        if group.is_none_or(|group| group == info.group)
            || found.iter().any(|it| it.info.pid == info.parent)
        {
            let arguments = table::arguments(info.pid);
            found.push(ForegroundProcess { info, arguments });
        }
    }
    found
}

/// The outermost agent, since an agent can run another as a tool. A launcher gives way to what it has started.
fn find_agent(processes: &[ForegroundProcess], profiles: &[Arc<Profile>]) -> Option<AgentProcess> {
    let mut best: Option<AgentProcess> = None;
    for process in processes {
        let found = profiles.iter().find_map(|profile| {
            Some(AgentProcess {
                run_as: process.command_line().runs(&profile.program.names)?,
                agent: profile.name.clone(),
                info: process.info,
            })
        });
        let Some(found) = found else { continue };
        let is_better = best.as_ref().is_none_or(|outer| match outer.run_as {
            RunAs::Executable => false,
            RunAs::Script => found.agent == outer.agent && found.info.group == outer.info.group,
            // A shell's subshells have its command line too.
            RunAs::ShellScript => found.run_as != RunAs::ShellScript,
        });
        if is_better {
            best = Some(found);
        }
    }
    best
}
