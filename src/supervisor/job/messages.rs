//! Acting on the messages in a job's inbox, which come from people's commands and from the agent's hooks.

use anyhow::Result;

use super::JobLoop;
use crate::machine::{Event, Notice, SendOutcome, Step, StopReason};
use crate::pane::{DialogAnswer, Pane, Typist};
use crate::policy::work::AgentWord;
use crate::session::Input;
use crate::store::inbox::{Inbox, Message, Reply};
use crate::supervisor::link::{Answer, Request};

impl<P: Pane> JobLoop<'_, P> {
    pub(super) fn inbox(&self) -> Inbox {
        self.run.run_dir.inbox().of_job(self.link.index)
    }

    pub(super) fn read_inbox(&mut self) -> Result<()> {
        for path in self.inbox().waiting() {
            let name = path
                .file_name()
                .map(|name| name.to_string_lossy().into_owned());
            let reply = match Inbox::read(&path) {
                // A crash came between its effect and its removal.
                Ok(_) if self.run.last_message == name => Some(Ok("done".into())),
                Ok(Message::Hook(signal)) if self.earlier_messages.contains(&path) => {
                    if let Some(hook) = signal.after_its_agent() {
                        self.feed(Event::Hook { hook })?;
                    }
                    None
                }
                Ok(message) => {
                    let wants_reply = message.wants_reply();
                    let reply = self.obey(message, name)?;
                    wants_reply.then_some(reply)
                }
                Err(error) => {
                    self.run.printer.note(format!("{error:#}"));
                    None
                }
            };
            Inbox::finish(&path, reply.as_ref())?;
        }
        Ok(())
    }

    fn obey(&mut self, message: Message, name: Option<String>) -> Result<Reply> {
        let must_not_repeat = matches!(message, Message::Steer(_) | Message::Say(_));
        let (input, said): (Input, _) = match message {
            Message::Pause => (
                Event::Pause {}.into(),
                "paused: nothing is typed until `codeman ctl resume`",
            ),
            Message::Resume => (Event::Resume {}.into(), "resumed"),
            Message::Stop => (
                Event::Stop {
                    reason: StopReason::Requested,
                }
                .into(),
                "stopped",
            ),
            Message::StopAfterTurn => (
                Input::StopAfterTurn,
                "no new work begins, and the run stops when the turn is over",
            ),
            Message::Set(assignments) => return self.set(assignments),
            Message::Say(_) if self.agent.is_none() => {
                return Ok(Err("this job has no agent at the moment".into()));
            }
            Message::Say(text) => (
                Event::Prompt { text }.into(),
                "it is typed at the agent's next free prompt",
            ),
            Message::Answer(answer) => return self.answer(&answer),
            Message::Steer(steering) => (steering.into(), ""),
            Message::Hook(mut signal) => {
                self.witness.heard_hook(&mut signal);
                (Event::Hook { hook: signal }.into(), "")
            }
            Message::GoalRequest(request) => (Input::GoalRequest(request), ""),
            Message::Submit(result) => (Input::AgentWord(AgentWord::Done(result)), ""),
            Message::AgentPause(reason) => (Input::AgentWord(AgentWord::Blocked(reason)), ""),
        };
        let effects = self.feed_message(input, if must_not_repeat { name } else { None })?;
        for notice in effects.events {
            if let Notice::StepSkipped {
                step: Step::Prompt,
                reason,
            } = notice
            {
                return Ok(Err(reason));
            }
        }
        Ok(effects.reply.unwrap_or_else(|| Ok(said.into())))
    }

    fn set(&mut self, assignments: Vec<String>) -> Result<Reply> {
        let done = format!("set {}", assignments.join(" "));
        match self.link.ask(Request::Set(assignments)) {
            Some(Answer::Set(Ok(keys))) => {
                self.feed(Event::Reconfigured { keys }).map(|()| Ok(done))
            }
            Some(Answer::Set(Err(reason))) => Ok(Err(reason)),
            _ => Ok(Err("the run is ending".into())),
        }
    }

    /// A person's answer is a person's keys, and holds the loop as those do.
    fn answer(&mut self, answer: &DialogAnswer) -> Result<Reply> {
        self.feed(Event::Typing { interrupt: false })?;
        let Some(agent) = &mut self.agent else {
            return Ok(Err("this job has no agent at the moment".into()));
        };
        let reply = match Typist(&mut agent.watcher).answer(answer) {
            Ok(Event::Sent {
                outcome: SendOutcome::Delivered,
                ..
            }) => Ok("answered".into()),
            Ok(Event::Sent { reason, .. }) => Err(reason),
            Ok(_) => Err("the answer was not typed".into()),
            Err(error) => Err(format!("{error:#}")),
        };
        self.read_screen()?;
        Ok(reply)
    }
}
