//! `codeman profile`

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};

use super::output;
use super::reader::{AgentArgs, SocketArgs, read_log};
use crate::detect::Label;
use crate::pane::Watcher;
use crate::store::profiles;
use crate::store::screens::{self, LabelledLog};
use crate::terminal::{Log, capture_screen};
use crate::text::printable;
use crate::time::Timestamp;
use crate::verdict::{AgentState, Kind};

/// List, print and test the profiles that read agents, or save a screen to test them on
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman profile list
  codeman profile save busy --tmux agent --state working
  codeman profile test screens --agent ./my-agent.toml")]
pub struct Args {
    #[command(subcommand)]
    command: Option<ProfileCommand>,
}

#[derive(clap::Subcommand)]
enum ProfileCommand {
    /// Print each profile's name and where it comes from; the default
    #[command(after_help = "Examples:\n  codeman profile list")]
    List,
    /// Print a profile as TOML, merged with the one that it extends
    #[command(
        visible_alias = "print",
        after_help = "Examples:\n  codeman profile show pi > my-agent.toml"
    )]
    Show {
        /// A name or a TOML file
        profile: String,
    },
    /// Read folders of labelled screens; exits 1 if one is misread
    #[command(
        after_help = "Examples:\n  codeman profile test screens\n  codeman profile test screens --agent ./acme.toml"
    )]
    Test {
        /// Each holds captures, perhaps asciicasts, and their labels.jsonl
        #[arg(value_name = "DIR", default_value = "screens")]
        dirs: Vec<PathBuf>,
        #[command(flatten)]
        agent: AgentArgs,
    },
    /// Save a pane with its label and codeman's explanation, for a test or a bug report
    #[command(
        after_help = "Examples:\n  codeman profile save new-dialog --tmux agent --state blocked --kind permission"
    )]
    Save(SaveArgs),
}

#[derive(clap::Args)]
struct SaveArgs {
    /// A name for the screen
    name: String,
    /// The pane
    #[arg(long, value_name = "TARGET")]
    tmux: String,
    /// The state that the agent is really in
    #[arg(long)]
    state: AgentState,
    /// The kind of dialog, limit or error
    #[arg(long)]
    kind: Option<Kind>,
    /// A person's text is in the input box
    #[arg(long)]
    draft: bool,
    /// The folder of screens, made if missing
    #[arg(long, default_value = "screens")]
    dir: PathBuf,
    #[command(flatten)]
    socket: SocketArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.command.unwrap_or(ProfileCommand::List) {
        ProfileCommand::List => {
            let profiles = profiles::load(None)?.0;
            profiles
                .origins()
                .try_for_each(|(name, origin)| output::line(format_args!("{name:10} {origin}")))
        }
        ProfileCommand::Show { profile } => {
            let (profiles, named) = profiles::load(Some(&profile))?;
            output::line(profiles.source(&named.unwrap_or(profile))?.trim_end())
        }
        ProfileCommand::Test { dirs, agent } => return test(&dirs, &agent),
        ProfileCommand::Save(args) => save(args),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn test(dirs: &[PathBuf], agent: &AgentArgs) -> Result<ExitCode> {
    let reader = agent.reader()?;
    let mut read_by = BTreeMap::<String, usize>::new();
    let (mut faults, mut unsafe_logs) = (Vec::new(), Vec::new());
    for dir in dirs {
        for label in screens::labels(dir)? {
            for LabelledLog { name, source } in screens::logs(dir, &label)? {
                let reading =
                    Log::open(source, None).and_then(|log| read_log(reader.clone(), log, None));
                let verdict = reading.with_context(|| name.clone())?.verdict;
                if let Some(fault) = label.fault(&verdict) {
                    let (agent, rule) = (&verdict.agent, verdict.rule.as_deref().unwrap_or("none"));
                    faults.push(format!("{name}: {fault} (profile {agent}, rule {rule})\n"));
                }
                if label.is_unsafe(&verdict) {
                    unsafe_logs.push(name);
                }
                *read_by.entry(verdict.agent).or_default() += 1;
            }
        }
    }
    if !faults.is_empty() {
        let count = unsafe_logs.len();
        output::note(format_args!(
            "{count} unsafe: misread in a way that would lead to a key"
        ));
        for name in unsafe_logs {
            output::note(format_args!("unsafe: {name}"));
        }
    }
    let asked: usize = read_by.values().sum();
    ensure!(
        asked > 0,
        "there is no still screen to test; `codeman profile save` makes one"
    );
    let shares: Vec<_> = read_by
        .iter()
        .map(|(name, count)| format!("{count} by {name}"))
        .collect();
    let summary = format!(
        "{}/{asked} right; read {}",
        asked - faults.len(),
        shares.join(", ")
    );
    output::answer(output::line(faults.concat() + &summary), faults.is_empty())
}

fn save(args: SaveArgs) -> Result<()> {
    let SaveArgs {
        name: screen,
        state,
        kind,
        draft,
        ..
    } = args;
    if let Some(mismatch) = kind.and(state.check_kind(kind).err()) {
        bail!("--kind does not go with {mismatch}");
    }
    let (pane, reader) = (args.socket.pane(&args.tmux)?, args.agent.reader()?);
    let mut watcher = Watcher::new(pane, reader.clone());
    let capture = watcher.pane.capture()?;
    let title = watcher.look()?.screen.title.clone().unwrap_or_default();
    let (shown, label) = (
        capture_screen(&capture),
        Label {
            screen,
            state,
            kind,
            draft: draft.then_some(true),
            ..Label::default()
        },
    );
    let reading = reader.explain(&shown, Timestamp::now());
    let version = env!("CARGO_PKG_VERSION");
    let explanation = format!(
        "codeman {version} reads: {reading}\n\ntitle: {title}\n\n{}",
        shown.text()
    );
    let path = screens::save(&args.dir, &label, &capture, &printable(&explanation))?;
    let fault = label
        .fault(&reading.verdict)
        .unwrap_or_else(|| "read right".into());
    output::note("a screen can hold secrets: read the saved files before you share them");
    output::line(format_args!("{}: {fault}", path.display()))
}
