//! Acting on the messages in a job's inbox, which come from people's commands and from the agent's hooks.

use anyhow::Result;

use super::JobLoop;
use crate::machine::{Event, Notice, SendOutcome, StopReason};
use crate::pane::{DialogAnswer, Pane, Typist};
use crate::policy::backlog::BacklogEvent;
use crate::policy::goal::GoalEvent;
use crate::session::Input;
use crate::store::inbox::{Inbox, Message, Reply};

impl<P: Pane> JobLoop<'_, '_, P> {
    pub(super) fn inbox(&self) -> Inbox {
        self.run.ledger().dir.inbox().of_job(self.index)
    }

    pub(super) fn read_inbox(&mut self) -> Result<()> {
        for path in self.inbox().waiting() {
            let name = path.file_name().map(|it| it.to_string_lossy().into_owned());
            let reply = match Inbox::read(&path) {
                // A crash came between its effect and its removal.
                Ok(_) if self.run.ledger().record.last_message == name => Some(Ok("done".into())),
                Ok(Message::Hook(signal)) if self.earlier_messages.contains(&path) => {
                    if let Some(hook) = signal.after_its_agent() {
                        self.feed(Event::Hook { hook })?;
                    }
                    None
                }
                Ok(message) => {
                    if matches!(message, Message::Add(_) | Message::Say(_)) {
                        self.run.ledger().record.last_message = name;
                    }
                    let wants_reply = message.wants_reply();
                    Some(self.obey(message)?).filter(|_| wants_reply)
                }
                Err(error) => {
                    self.run.note(format!("{error:#}"));
                    None
                }
            };
            Inbox::finish(&path, reply.as_ref())?;
        }
        Ok(())
    }

    fn obey(&mut self, message: Message) -> Result<Reply> {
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
            Message::Set(assignments) => return self.set(&assignments),
            Message::Say(text) => return self.say(text),
            Message::Answer(answer) => return self.answer(&answer),
            Message::Add(text) => (BacklogEvent::Add { text }.into(), ""),
            Message::Skip(id) => (BacklogEvent::Skip { id }.into(), ""),
            Message::Retry(id) => (BacklogEvent::Retry { id }.into(), ""),
            Message::Hook(signal) => {
                self.witness.heard_hook(&signal);
                (Event::Hook { hook: signal }.into(), "")
            }
            Message::GoalRequest(request) => (GoalEvent::Person(request).into(), ""),
            Message::Submit(result) => (GoalEvent::Submit(result).into(), ""),
            Message::AgentPause(reason) => (GoalEvent::AgentPause(reason).into(), ""),
        };
        Ok(self.ask(input)?.unwrap_or_else(|| Ok(said.into())))
    }

    fn set(&mut self, assignments: &[String]) -> Result<Reply> {
        let keys = self.run.ledger().set(assignments);
        match keys {
            Ok(keys) => self
                .feed(Event::Reconfigured { keys })
                .map(|()| Ok(format!("set {}", assignments.join(" ")))),
            Err(error) => Ok(Err(format!("{error:#}"))),
        }
    }

    fn say(&mut self, text: String) -> Result<Reply> {
        if self.agent.is_none() {
            return Ok(Err("this job has no agent at the moment".into()));
        }
        let mut reply = Ok("it is typed at the agent's next free prompt".to_owned());
        if let Some(effects) = self.run.step(self.index, Event::Prompt { text }.into())? {
            for notice in &effects.events {
                if let Notice::StepSkipped { reason, .. } = notice {
                    reply = Err(reason.clone());
                }
            }
            for input in self.perform(&effects)? {
                self.feed(input)?;
            }
        }
        Ok(reply)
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
