//! Finding the processes that an agent has started for a task and left running.
//!
//! A process counts only if it is newer than the task's first prompt and can be shown to come from a command of the
//! agent's. The agent's *helpers*, such as its MCP servers and hooks, never count, and nor does what they start.

use super::hook;
use crate::agent::identity::CommandLine;
use crate::agent::program::Program;
use crate::os::process::{ProcessFamily, ProcessInfo, table, watchdog};

/// What all the processes that were started from one tmux pane have in common.
const PANE_VARIABLES: [&str; 2] = ["TMUX", "TMUX_PANE"];

pub struct TaskShells {
    agent: ProcessInfo,
    /// All that ran before the task.
    earlier: Vec<ProcessInfo>,
    /// Each is a `NAME=VALUE` of the agent's, which a process inherits wherever it goes. Empty if it has none.
    marks: Vec<String>,
    /// The agent was started from a person's shell, so what they start there has the marks too.
    shares_marks: bool,
    command_variable: Option<String>,
    helper_variable: Option<String>,
}

fn has_name(environment: &[String], name: &str) -> bool {
    environment.iter().any(|variable| is_named(variable, name))
}

fn is_named(variable: &str, name: &str) -> bool {
    variable.split_once('=').is_some_and(|(own, _)| own == name)
}

impl TaskShells {
    /// To be called before the task's first prompt. `is_own` says whether codeman has started the agent.
    pub fn from_now(agent: u32, program: &Program, is_own: bool) -> Option<Self> {
        let (agent, environment) = (table::get(agent)?, table::environment(agent));
        let names = match is_own {
            true => &[watchdog::MARK][..],
            false => &PANE_VARIABLES,
        };
        let mark = |name: &&str| environment.iter().find(|own| is_named(own, name)).cloned();
        // A variable that the agent has itself is passed on to everything, and so tells nothing.
        let telling =
            |name: &Option<String>| name.clone().filter(|name| !has_name(&environment, name));
        Some(Self {
            agent,
            earlier: table::all(),
            marks: names
                .iter()
                .map(mark)
                .collect::<Option<_>>()
                .unwrap_or_default(),
            shares_marks: !is_own && agent.group != agent.session,
            command_variable: telling(&program.command_variable),
            helper_variable: telling(&program.helper_variable),
        })
    }

    pub fn are_of(&self, agent: u32) -> bool {
        self.agent.pid == agent
    }

    /// Ends them with all that they have started, and says whether there were any.
    pub fn end(&self) -> bool {
        let shells = self.find();
        for shell in &shells {
            log::debug!("ending the task's {:?}", table::arguments(shell.pid));
        }
        let were_any = !shells.is_empty();
        if were_any {
            ProcessFamily::descending_from(shells).terminate();
        }
        were_any
    }

    fn find(&self) -> Vec<ProcessInfo> {
        let all = table::all();
        let is_running = all.iter().any(|process| process.is_same_as(&self.agent));
        let mut shells = Vec::new();
        for process in &all {
            if is_running && process.parent == self.agent.pid {
                shells.extend(self.commands_in(process, &all));
            } else if self.is_new(process) && self.has_left_a_command(process, is_running) {
                shells.push(*process);
            }
        }
        shells.retain(|shell| self.is_new(shell) && !self.is_spared(shell));
        shells
    }

    fn is_new(&self, process: &ProcessInfo) -> bool {
        !self.earlier.iter().any(|old| old.is_same_as(process))
    }

    /// An agent gives a command a session of its own, and talks to a helper through its standard input.
    fn commands_in(&self, child: &ProcessInfo, all: &[ProcessInfo]) -> Vec<ProcessInfo> {
        let arguments = table::arguments(child.pid);
        let command = CommandLine(&arguments);
        if child.session == self.agent.session {
            Vec::new()
        } else if command.is_interactive_shell() {
            // Some agents keep one shell for all their commands.
            let inner = all.iter().filter(|process| process.parent == child.pid);
            inner.copied().collect()
        } else if command.is_shell() || table::standard_input(child.pid).is_some() {
            vec![*child]
        } else {
            Vec::new()
        }
    }

    /// Whether this is what `&`, `nohup` or `setsid` has left of a command that has itself ended.
    fn has_left_a_command(&self, process: &ProcessInfo, is_agent_running: bool) -> bool {
        // Once the agent has gone, its numbers may be given to others.
        let is_in_group =
            |process: &ProcessInfo| is_agent_running && process.group == self.agent.group;
        let is_marked = |environment: &[String]| {
            !self.marks.is_empty() && self.marks.iter().all(|mark| environment.contains(mark))
        };
        let environment = table::environment(process.pid);
        let is_a_commands = !self.shares_marks
            || (self.command_variable.as_ref()).is_some_and(|name| has_name(&environment, name));
        if !(is_in_group(process) || is_marked(&environment) && is_a_commands) {
            return false;
        }
        // With such a parent it shares that parent's fate, and the parent may be a helper or older than the task.
        let is_akin = |parent: ProcessInfo| {
            parent.session == process.session || is_marked(&table::environment(parent.pid))
        };
        let is_below_agent = || {
            table::tree(self.agent.pid)
                .iter()
                .any(|own| own.pid == process.pid)
        };
        !table::get(process.parent).is_some_and(is_akin) && !is_below_agent()
    }

    fn is_spared(&self, process: &ProcessInfo) -> bool {
        let environment = table::environment(process.pid);
        let is_helper = |name: &String| has_name(&environment, name);
        self.helper_variable.as_ref().is_some_and(is_helper)
            // A verifier or an AI check is codeman's own, though it has the agent's variables.
            || environment.contains(&format!("{}=1", hook::MUTE))
            // A person may have begun to use a tmux server that the agent has started.
            || CommandLine(&table::arguments(process.pid)).is_multiplexer()
    }
}
