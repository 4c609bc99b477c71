//! The flags that choose settings, and `codeman settings`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::output;
use crate::os::files;
use crate::settings::{AiMode, Preset, Settings};

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingsArgs {
    /// Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,
    /// Change one setting; repeat it for more
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    /// Start from a preset; the files and --set still apply
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,
}

impl SettingsArgs {
    /// No file is looked for in the working directory, since settings name commands and a stranger may have written it.
    pub fn files(&self) -> Vec<PathBuf> {
        if !self.config.is_empty() {
            return self.config.clone();
        }
        let default = files::config_dir().map(|dir| dir.join("config.toml"));
        default.into_iter().filter(|path| path.exists()).collect()
    }

    pub fn load(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        for path in self.files() {
            settings
                .apply_file(&files::read_text(&path)?)
                .with_context(|| path.display().to_string())?;
        }
        if let Some(preset) = self.preset {
            settings.set("preset", serde_json::to_value(preset)?)?;
        }
        for assignment in &self.assignments {
            settings.assign(assignment).context("--set")?;
        }
        Ok(settings)
    }

    /// `ai` is the `--ai` flag, which turns on the checks that are off.
    pub fn load_with_ai(&self, ai: bool) -> Result<Settings> {
        let mut settings = self.load()?;
        for mode in [
            &mut settings.machine.ai_idle_check,
            &mut settings.machine.ai_plan_check,
        ] {
            if ai && *mode == AiMode::Off {
                *mode = AiMode::WhenUnsure;
            }
        }
        Ok(settings)
    }
}

/// Print the settings in force, as a file that --config takes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman settings
  codeman settings --preset team-lead --set max_cycles=20 > night.toml")]
pub struct Args {
    /// Print JSON instead of TOML
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let settings = args.settings.load()?;
    if args.json {
        output::json(&settings.to_json()?)
    } else {
        output::line(settings.to_toml()?.trim_end())
    }?;
    Ok(ExitCode::SUCCESS)
}
