//! `codeman hook`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};

use super::output;
use super::reader::AgentArgs;
use crate::os::files;
use crate::store::profiles;
use crate::supervisor::hook;

/// Pass an agent's hook JSON from stdin to its run; or add this hook to the agent's settings
///
/// As a hook it prints nothing and always exits 0. `codeman run -- COMMAND` needs no install.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman hook install
  codeman hook uninstall --file .claude/settings.local.json")]
pub struct Args {
    change: Option<Change>,
    /// The agent's settings file [default: the user's own, below the home folder]
    #[arg(long, value_name = "FILE", requires = "change")]
    file: Option<PathBuf>,
    #[command(flatten)]
    agent: AgentArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Change {
    /// Add the hook, and keep everything else
    Install,
    /// Take out only what install added
    Uninstall,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Some(change) = args.change else {
        // Whatever goes wrong, the screen still tells, and the agent must not wait or fail.
        let (sender, done) = std::sync::mpsc::channel();
        let forward = || {
            hook::forward(&serde_json::from_str(&files::read_text_from(
                std::io::stdin(),
            )?)?)
        };
        std::thread::spawn(move || sender.send(forward()));
        let _ = done.recv_timeout(Duration::from_secs(2));
        return Ok(ExitCode::SUCCESS);
    };
    let (profiles, named) = profiles::load(args.agent.agent.as_deref())?;
    let profile = named.map_or_else(|| Ok(profiles.first()), |name| profiles.get(&name))?;
    let hooks = profile
        .hooks
        .as_ref()
        .with_context(|| format!("the profile {} has no hooks", profile.name))?;
    let path = args.file.map_or_else(|| hook::default_file(hooks), Ok)?;
    let before = hook::read_settings(&path)?;
    let mut settings = before.clone();
    match change {
        Change::Install => hook::install(&mut settings, hooks)
            .with_context(|| format!("{} was left as it is", path.display()))?,
        Change::Uninstall => hook::uninstall(&mut settings),
    }
    if settings == before {
        output::note(format_args!("{} needs no change", path.display()));
    } else {
        hook::write_settings(&path, &settings)?;
        output::note(format_args!(
            "changed {}; restart the agent for it to take effect",
            path.display()
        ));
    }
    Ok(ExitCode::SUCCESS)
}
