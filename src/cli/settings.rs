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
    /// Settings as TOML or JSON [default: codeman/config.toml in the XDG config folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Change one setting; repeat it for more
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    /// Start from a preset; the file and --set still apply
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,
}

impl SettingsArgs {
    pub fn file(&self) -> Option<PathBuf> {
        let default = || {
            files::config_dir()
                .map(|dir| dir.join("config.toml"))
                .filter(|path| path.exists())
        };
        self.config.clone().or_else(default)
    }

    pub fn load(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        self.preset
            .iter()
            .for_each(|preset| preset.apply(&mut settings));
        if let Some(path) = self.file() {
            settings
                .apply_file(&files::read_text(&path)?)
                .with_context(|| path.display().to_string())?;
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
        output::json(&settings)
    } else {
        output::line(toml::to_string(&settings)?.trim_end())
    }?;
    Ok(ExitCode::SUCCESS)
}
