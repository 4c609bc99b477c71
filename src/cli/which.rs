//! The flags that pick one run among several.

use anyhow::{Context, Result};

use super::reader::SocketArgs;
use crate::report::overview::Run;

#[derive(clap::Args)]
pub struct WhichArgs {
    /// The run: its folder's name, its key, its id or its target [default: this folder's, or the only one]
    #[arg(long, value_name = "RUN")]
    run: Option<String>,
    /// The run on this tmux pane
    #[arg(long, value_name = "TARGET", conflicts_with = "run")]
    tmux: Option<String>,
    #[command(flatten)]
    pub socket: SocketArgs,
}

impl WhichArgs {
    pub fn is_given(&self) -> bool {
        self.run.is_some() || self.tmux.is_some()
    }

    fn find(&self, must_be_alive: bool) -> Result<Run> {
        let by_pane = self.tmux.as_ref().map(|target| {
            self.socket
                .pane(target)
                .map_or_else(|_| target.clone(), |pane| pane.run_id)
        });
        Run::find(by_pane.as_deref().or(self.run.as_deref()), must_be_alive)
    }

    pub fn live(&self) -> Result<Run> {
        self.find(true)
    }

    /// The run whose tasks a decision is about. Without a name it is this folder's, or else the only live one, since the
    /// same id in another project is another task.
    pub fn with_tasks(&self) -> Result<Run> {
        let here = std::env::current_dir()?;
        let is_here =
            |run: &Run| here.starts_with(&run.record.dir) && run.record.session.backlog.is_some();
        if self.is_given() {
            return self.any();
        }
        let runs = Run::all()?.0.into_iter().filter(is_here);
        match runs.max_by_key(|run| (run.alive, run.record.history.started_at)) {
            Some(run) => Ok(run),
            None => self
                .live()
                .context("no run with tasks has worked in this folder; add --run"),
        }
    }

    pub fn any(&self) -> Result<Run> {
        self.find(false)
    }
}
