//! Carrying messages between the jobs and the backlog.

use super::SessionStep;
use crate::machine::{Direction, Event, Hold, Notice, Phase, StopReason};
use crate::policy::backlog::{Assignment, BacklogEffect, BacklogEnd, BacklogEvent, Chore};
use crate::policy::goal::{GoalEvent, GoalProgress, GoalRequest, TaskRules};
use crate::session::input::Input;
use crate::session::job::{JobTask, TaskStage};
use crate::verdict::{AgentState, name_of};

impl SessionStep<'_> {
    /// A pause or a stop is for all jobs, and anything else for this one.
    pub(super) fn on_event_with_backlog(&mut self, event: &Event) {
        let orders = &mut self.session.orders;
        match event {
            Event::Pause {} | Event::Resume {} => orders.paused = matches!(event, Event::Pause {}),
            Event::Stop { .. } => orders.stop_now = true,
            _ => return self.drive(event),
        }
        if let Event::Stop { reason } = event {
            self.begin_no_more_tasks(*reason);
        }
        self.wake_other_jobs();
    }

    fn begin_no_more_tasks(&mut self, reason: StopReason) {
        if self.session.orders.stopping.is_none() {
            self.session.orders.stopping = Some(reason);
            self.queue.push_back(BacklogEvent::NoMoreTasks.into());
        }
    }

    /// The other jobs go on, and take over this one's task.
    pub(super) fn on_job_stopped(&mut self, reason: StopReason) {
        if self
            .session
            .jobs
            .iter()
            .all(|job| job.machine.stop_reason.is_some())
        {
            self.begin_no_more_tasks(reason);
        } else if self.session.orders.stopping.is_none()
            && !matches!(self.hold(), Some(Hold::Stop(_)))
        {
            self.effects.events.push(Notice::Note {
                message: format!("job {} takes no more tasks: {reason}", self.index + 1),
            });
        }
    }

    pub(super) fn next_for_backlog(&mut self) -> Option<Input> {
        self.session.backlog.as_ref()?;
        if let Some(Hold::Stop(reason)) = self.hold() {
            self.begin_no_more_tasks(reason);
        }
        self.queue
            .pop_front()
            .or_else(|| self.follow_orders())
            .or_else(|| self.offer_a_job())
            .or_else(|| self.advance_task())
    }

    fn follow_orders(&self) -> Option<Input> {
        let (orders, machine) = (&self.session.orders, &self.job().machine);
        if let Some(reason) = orders
            .stopping
            .filter(|_| orders.stop_now && machine.stop_reason.is_none())
        {
            return Some(Event::Stop { reason }.into());
        }
        let differs = self.session.needs_agent(self.index)
            && machine.phase != Phase::Stopped
            && machine.paused != orders.paused;
        differs.then(|| {
            if orders.paused {
                Event::Pause {}
            } else {
                Event::Resume {}
            }
            .into()
        })
    }

    /// Keeps the backlog's view of which jobs may take a task up to date.
    fn offer_a_job(&self) -> Option<Input> {
        let (backlog, list) = (self.session.backlog.as_ref()?, self.setup.tasks.as_ref()?);
        for job in 0..self.session.jobs.len().min(backlog.job_count()) {
            let has_supply = match self.supply_of(job).hold {
                None => true,
                Some(Hold::Until(_)) => self.any_agent_can_work(),
                Some(Hold::Stop(_)) => false,
            };
            let may_work = has_supply
                && !self.session.orders.paused
                && self.session.jobs[job].machine.stop_reason.is_none();
            if backlog.is_held(job) && may_work {
                return Some(BacklogEvent::JobFree { job }.into());
            }
            if !backlog.is_held(job) && !may_work && backlog.task_of(list, job).is_none() {
                return Some(BacklogEvent::JobHeld { job }.into());
            }
        }
        None
    }

    fn advance_task(&mut self) -> Option<Input> {
        let job = self.job();
        let task = job
            .task
            .clone()
            .filter(|task| task.stage != TaskStage::Reported)?;
        if let Some(reason) = job.machine.stop_reason {
            if !job.agent_has_ended {
                return None;
            }
            // An agent in tmux is not ours to end, and a tree is not reset under one that is working.
            if !self.setup.host.owns_agent && job.machine.screen.state == AgentState::Working {
                self.end_run(reason);
                return None;
            }
            self.set_stage(TaskStage::Reported);
            return Some(BacklogEvent::Interrupted { job: self.index }.into());
        }
        job.machine.awaiting_direction?;
        match task.stage {
            TaskStage::Running => {
                let is_cancelled = job
                    .goal
                    .as_ref()
                    .is_none_or(|goal| !goal.is_settled() || goal.pending.is_some());
                (task.is_withdrawn && !is_cancelled)
                    .then(|| GoalEvent::Person(GoalRequest::Cancel).into())
            }
            _ if task.is_withdrawn => {
                self.set_stage(TaskStage::Reported);
                Some(BacklogEvent::Interrupted { job: self.index }.into())
            }
            TaskStage::SentBack(reason) => {
                self.set_stage(TaskStage::Running);
                Some(GoalEvent::SentBack(reason).into())
            }
            TaskStage::Assigned | TaskStage::Reported => {
                self.set_stage(TaskStage::Running);
                if !task.is_first {
                    self.job_mut().conversation = None;
                }
                self.job_mut().last_reply = None;
                self.direct(Direction::Task {
                    is_first: task.is_first,
                })
            }
        }
    }

    fn set_stage(&mut self, stage: TaskStage) {
        if let Some(task) = &mut self.job_mut().task {
            task.stage = stage;
        }
    }

    /// The task's goal has ended.
    pub(super) fn report_task(&mut self, is_met: bool) -> Option<Input> {
        self.set_stage(TaskStage::Reported);
        let (job, goal) = (self.index, self.job().goal.as_ref()?);
        Some(Input::Backlog(if is_met {
            BacklogEvent::Verified { job }
        } else {
            let reason = goal
                .reason
                .clone()
                .unwrap_or_else(|| "a person cancelled it".into());
            BacklogEvent::Failed {
                job,
                reason,
                output: goal.feedback().unwrap_or_default().into(),
            }
        }))
    }

    pub(super) fn step_backlog(&mut self, event: &BacklogEvent) {
        let (Some(backlog), Some(list)) = (&mut self.session.backlog, &self.setup.tasks) else {
            self.effects.reply = Some(Err(
                "this run has no tasks; `codeman run --tasks FILE` starts one that has".into(),
            ));
            return;
        };
        for effect in backlog.step(list, self.now, event) {
            match effect {
                BacklogEffect::Chore(order) => {
                    self.session.orders.is_cleaning_up = order.chore == Chore::CleanUp;
                    self.effects.chores.push(order);
                }
                BacklogEffect::Assign(assignment) => self.assign(assignment),
                BacklogEffect::SendBack { job, feedback } => {
                    self.change_task(job, |task| task.stage = TaskStage::SentBack(feedback))
                }
                BacklogEffect::Withdraw { job } => {
                    self.change_task(job, |task| task.is_withdrawn = true)
                }
                BacklogEffect::News(news) => {
                    self.effects.events.push(Notice::Task {
                        id: news.id,
                        job: news.job.map(|job| job + 1),
                        status: name_of(&news.status),
                        message: news.text,
                    });
                }
                BacklogEffect::Note(message) => self.effects.events.push(Notice::Note { message }),
                BacklogEffect::Reply(reply) => self.effects.reply = Some(reply),
                BacklogEffect::End(BacklogEnd::AllDone) => self.end_run(StopReason::TasksDone),
                BacklogEffect::End(_) => self.end_run(
                    self.session
                        .orders
                        .stopping
                        .unwrap_or(StopReason::TasksNotDone),
                ),
            }
        }
    }

    fn change_task(&mut self, job: usize, change: impl FnOnce(&mut JobTask)) {
        let Some(job) = self.session.jobs.get_mut(job) else {
            return;
        };
        job.wake_at = Some(self.now);
        if let Some(task) = &mut job.task {
            change(task);
        }
    }

    fn assign(&mut self, assignment: Assignment) {
        let Assignment {
            job,
            id,
            title,
            goal,
            folder,
            has_own_check,
        } = assignment;
        let Some(job) = self.session.jobs.get_mut(job) else {
            return;
        };
        let is_first = job.task.is_none();
        job.task = Some(JobTask {
            id,
            title,
            folder,
            stage: TaskStage::Assigned,
            is_first,
            declines: 0,
            is_withdrawn: false,
        });
        job.goal = Some(GoalProgress::of_task(
            goal,
            TaskRules { has_own_check },
            job.goal.as_ref(),
        ));
        job.has_hand_off = false;
        job.takeover = None;
        job.wake_at = Some(self.now);
    }

    fn end_run(&mut self, reason: StopReason) {
        self.session.orders.ended = Some(reason);
        for job in &mut self.session.jobs {
            job.machine.shut_down(reason);
        }
        self.queue.clear();
        self.effects.events.push(Notice::Stopped { reason });
    }
}
