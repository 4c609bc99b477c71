//! `codeman generate`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{Cli, man, output};

type MakeSchema = fn() -> Schema;

/// Name, subject, and `printed` for what codeman writes or `accepted` for what it reads.
const SCHEMAS: &[(&str, &str, MakeSchema)] = &[
    (
        "verdict",
        "what `detect --json` prints",
        printed::<crate::verdict::Verdict>,
    ),
    (
        "answer",
        "what `classify --json` and `check-plan --json` print",
        printed::<super::judge::OneWordAnswer>,
    ),
    (
        "event",
        "an event for `step`, which is also what `send` prints",
        accepted::<crate::machine::Event>,
    ),
    (
        "step",
        "a line of `step`'s output",
        printed::<super::step::StepAnswer>,
    ),
    (
        "moment",
        "a line of `replay --json` and `run --json`",
        printed::<crate::session::replay::Moment>,
    ),
    (
        "status",
        "an item of `status --json`",
        printed::<crate::report::status::RunStatus>,
    ),
    (
        "report",
        "what `report --json` prints",
        printed::<crate::report::morning::Report>,
    ),
    (
        "task",
        "a line of `tasks --json`",
        printed::<super::tasks::ListedTask>,
    ),
    (
        "journal",
        "a line of a journal, other than a snapshot",
        printed::<crate::session::journal::Entry>,
    ),
    (
        "notification",
        "what the notify command reads",
        printed::<crate::supervisor::Notification>,
    ),
    (
        "ended-task",
        "what the on_task command reads",
        printed::<crate::supervisor::EndedTask<'static>>,
    ),
    ("goal", "a goal file", accepted::<crate::policy::goal::Goal>),
    (
        "verification",
        "what `verify --json` prints",
        printed::<super::verify::Verification>,
    ),
    (
        "outcome",
        "what `exec --json` prints",
        printed::<crate::os::process::Outcome>,
    ),
    (
        "lock",
        "a line of `locks --json`",
        printed::<crate::os::dir_lock::Holder>,
    ),
    (
        "finding",
        "a line of `doctor --json`",
        printed::<crate::supervisor::doctor::Finding>,
    ),
    ("profile", "a profile", accepted::<crate::detect::Profile>),
    (
        "label",
        "a line of labels.jsonl, for `profile test`",
        accepted::<crate::detect::Label>,
    ),
    (
        "settings",
        "a settings file",
        accepted::<crate::settings::Settings>,
    ),
];

const EXAMPLES: &str = "\
Examples:
  codeman generate man ~/.local/share/man/man1
  codeman generate completions fish > ~/.config/fish/completions/codeman.fish
  codeman generate schema verdict";

/// Make man pages, shell completions or JSON Schemas
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Write a man page for each command
    #[command(
        after_help = "Examples:\n  codeman generate man ~/.local/share/man/man1\n  codeman generate man | man -l -"
    )]
    Man {
        /// The folder for the pages, made if missing; without it, codeman(1) goes to stdout
        dir: Option<PathBuf>,
    },
    /// Print the completion script for a shell
    #[command(after_help = "Examples:\n  source <(codeman generate completions bash)")]
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema of a format
    #[command(
        after_help = "Examples:\n  codeman generate schema\n  codeman generate schema outcome"
    )]
    Schema {
        /// The format; without it, they are listed
        #[arg(value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|(name, ..)| *name)))]
        name: Option<String>,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.what {
        What::Man { dir } => {
            let mut command = Cli::command().disable_help_subcommand(true);
            command.build();
            match dir {
                Some(dir) => write_man_pages(&command, &dir)?,
                None => output::trusted(man::page(&command)?)?,
            }
        }
        What::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "codeman", &mut script);
            output::trusted(script)?;
        }
        What::Schema { name } => match SCHEMAS
            .iter()
            .find(|schema| Some(schema.0) == name.as_deref())
        {
            Some((.., schema)) => output::line(serde_json::to_string_pretty(&schema())?)?,
            None => {
                for (name, subject, _) in SCHEMAS {
                    output::line(format_args!("{name:12} {subject}"))?;
                }
            }
        },
    }
    Ok(ExitCode::SUCCESS)
}

fn printed<T: JsonSchema>() -> Schema {
    SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<T>()
}

fn accepted<T: JsonSchema>() -> Schema {
    SchemaSettings::default()
        .for_deserialize()
        .into_generator()
        .into_root_schema_for::<T>()
}

fn write_man_pages(command: &clap::Command, dir: &Path) -> Result<()> {
    let (path, page) = (
        dir.join(format!("{}.1", man::name_of(command))),
        man::page(command)?,
    );
    let written = std::fs::create_dir_all(dir).and_then(|()| std::fs::write(&path, page));
    written
        .with_context(|| format!("cannot write {}; choose a writable folder", path.display()))?;
    for subcommand in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        write_man_pages(subcommand, dir)?;
    }
    Ok(())
}
