//! `codeman hook`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::output;
use super::reader::AgentArgs;
use crate::agent::hook_settings;
use crate::agent::program::Hooks;
use crate::os::files;
use crate::store::profiles;
use crate::supervisor::hook;
use crate::supervisor::witness::AgentConfig;

/// Pass an agent's hook JSON from stdin to its run; or add this hook to the agent's settings
///
/// As a hook it prints nothing and always exits 0. `codeman run -- COMMAND` needs no install.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman hook install
  codeman hook install --status-line
  codeman hook uninstall --file .claude/settings.local.json")]
pub struct Args {
    change: Option<HookChange>,
    /// The agent's settings file [default: the user's own]
    #[arg(long, value_name = "FILE", requires = "change")]
    file: Option<PathBuf>,
    /// Also add a status line, which tells a run the cost and the quota, and goes on showing your own
    #[arg(long, requires = "change")]
    status_line: bool,
    #[command(flatten)]
    agent: AgentArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum HookChange {
    /// Add the hook, and keep everything else
    Install,
    /// Take out only what install added, and put your own status line back
    Uninstall,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Some(change) = args.change else {
        forward_stdin();
        return Ok(ExitCode::SUCCESS);
    };
    let (profiles, named) = profiles::load(args.agent.agent.as_deref())?;
    let profile = named.map_or_else(|| Ok(profiles.first()), |name| profiles.get(&name))?;
    let hooks = profile.hooks.as_ref();
    let hooks = hooks.with_context(|| format!("the profile {} has no hooks", profile.name))?;
    ensure!(
        hooks.status_line || !args.status_line,
        "the profile {} has no status line",
        profile.name
    );
    let path = match args.file {
        Some(path) => path,
        None => AgentConfig::new(&profile.program, &[], ".".as_ref()).settings_file(hooks)?,
    };
    let before = AgentConfig::read_file(&path)?;
    let mut settings = before.clone();
    match change {
        HookChange::Install => install(&mut settings, hooks, args.status_line)
            .with_context(|| format!("{} was left as it is", path.display()))?,
        HookChange::Uninstall => {
            hook_settings::remove_hooks(&mut settings);
            hook_settings::remove_status_line(&mut settings);
        }
    }
    if settings == before {
        output::note(format_args!("{} needs no change", path.display()));
    } else {
        write(&path, &settings)?;
        output::note(format_args!(
            "changed {}; restart the agent for it to take effect",
            path.display()
        ));
    }
    Ok(ExitCode::SUCCESS)
}

/// The agent waits for its hooks, so this gives up after a moment and ignores errors. The run still has the screen.
fn forward_stdin() {
    let (sender, done) = std::sync::mpsc::channel();
    let forward = || {
        let payload = files::read_text_from(std::io::stdin())?;
        hook::forward(&serde_json::from_str(&payload)?)
    };
    std::thread::spawn(move || sender.send(forward()));
    let _ = done.recv_timeout(Duration::from_secs(2));
}

/// Any version of the agent may read this file later, so it gets none of the newer events.
fn install(settings: &mut Value, hooks: &Hooks, status_line: bool) -> Result<()> {
    let command = hook::own_command()?;
    hook_settings::add_hooks(settings, &hooks.events, &command)?;
    // A status line from an earlier install may call a codeman that has moved since.
    if status_line || hook_settings::is_our_status_line(&settings["statusLine"]) {
        hook_settings::add_status_line(settings, &command)?;
    }
    Ok(())
}

fn write(path: &Path, settings: &Value) -> Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    files::replace(path, format!("{settings:#}\n").as_bytes())
}
