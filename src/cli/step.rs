//! `codeman step`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::output;
use super::settings::SettingsArgs;
use crate::agent::program::Commands;
use crate::machine::{self, Event, Files, Output, State, Supply, Surroundings};
use crate::os::files;
use crate::os::lines;
use crate::policy::kickstart::Kickstart;
use crate::policy::night;
use crate::policy::work::{Attempt, Terms};
use crate::session::Setup;
use crate::session::step_input::{StepLine, StepRequest};
use crate::store::profiles;
use crate::store::state_file::StateFile;
use crate::supervisor::stamp;
use crate::time::Timestamp;

/// Feed events to the respawn machine, and print its next state and actions
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  tmux capture-pane -ep -t agent | codeman detect --json | codeman step --state loop.json --check-handoff
  echo '{"type": "pause"}' | codeman step --state loop.json
  echo '{"state": "idle", "at": "2026-01-15T08:00:00Z"}' | codeman step --set send_init=false"#)]
pub struct Args {
    /// Events as JSON Lines [default: stdin]
    file: Option<PathBuf>,
    /// Keep the state in this file, which is made if it is missing
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Clear only after the hand-off file has been written; DIR is the agent's folder [default: this one]
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = ".")]
    check_handoff: Option<PathBuf>,
    /// The time of an event that has no `at` [default: the clock]
    #[arg(long, value_name = "RFC3339")]
    now: Option<Timestamp>,
    /// Turn the AI checks on for unsure screens; whoever reads the actions must run them
    #[arg(long)]
    ai: bool,
    /// The profile whose clear and init commands are typed [default: the `agent` of each screen]
    #[arg(long, value_name = "NAME|FILE")]
    agent: Option<String>,
    #[command(flatten)]
    settings: SettingsArgs,
}

/// One line of `step`'s output.
#[derive(Serialize, JsonSchema)]
pub struct StepAnswer<'a> {
    /// To be given back as it is. `phase` holds the state's name.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    state: &'a State,
    #[serde(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut setup = Setup {
        settings: args.settings.load_with_ai(args.ai)?,
        ..Setup::default()
    };
    if let Some(dir) = &args.check_handoff {
        anyhow::ensure!(
            dir.is_dir(),
            "--check-handoff: {} is not a folder",
            dir.display()
        );
        setup.host.watches_files = true;
    }
    let (profiles, named) = profiles::load(args.agent.as_deref())?;
    let mut input = lines::numbered(files::open_input(args.file.as_deref())?).peekable();
    // The lock is not taken while the pipeline's earlier commands still run.
    input.peek();
    let mut file = args.state.as_deref().map(StateFile::open).transpose()?;
    let mut state = file.as_ref().map_or_else(State::default, StateFile::state);
    for line in input {
        let (number, text) = line?;
        let place = || format!("line {number}");
        let line: StepLine = text.parse().with_context(place)?;
        let mut event = match line.request {
            StepRequest::Event(event) => event,
            StepRequest::Set(changes) => Event::Reconfigured {
                keys: setup.settings.set_all(changes).with_context(place)?,
            },
        };
        state = line.state.unwrap_or(state);
        let mut agent = &state.screen.agent;
        if let Event::Screen(screen) = &mut event {
            screen.named |= named.as_ref() == Some(&screen.agent);
            agent = &screen.agent;
        }
        // An event written by hand may name no agent.
        let Commands { clear, init } = profiles.commands(named.as_ref().unwrap_or(agent));
        (setup.host.clear_command, setup.host.init_command) = (clear, init);

        let now = line.at.or(args.now).unwrap_or_else(Timestamp::now);
        let config = &setup.settings.machine;
        let surroundings = Surroundings {
            config,
            host: &setup.host,
            policy: &Terms {
                work: Some(&Attempt::default()),
                kickstart: Kickstart::plain(config),
                keeps_asking: false,
            },
            supply: Supply::default(),
        };
        if let Some(dir) = &args.check_handoff {
            let files = Files {
                hand_off: stamp(&dir.join(&config.handoff_file)),
                ..state.files().clone()
            };
            machine::step(&mut state, surroundings, now, &Event::Files(files));
        }
        let output = night::step(&mut state, surroundings, now, &event);
        // Saved first: an action that the state does not remember could be repeated.
        file.iter_mut().try_for_each(|file| file.save(&state))?;
        output::json(&StepAnswer {
            state: &state,
            output,
        })?;
    }
    file.iter_mut().try_for_each(|file| file.save(&state))?;
    Ok(ExitCode::SUCCESS)
}
