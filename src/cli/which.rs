//! The flags that pick one run among several.

use anyhow::Result;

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

    pub fn any(&self) -> Result<Run> {
        self.find(false)
    }
}
