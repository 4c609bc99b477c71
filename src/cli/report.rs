//! `codeman report`

use std::process::ExitCode;

use anyhow::Result;

use super::timeline::clock;
use super::which::WhichArgs;
use super::{goal, output};
use crate::report::overview::Report;
use crate::session::history::{Activity, History};
use crate::text::one_line;
use crate::time::Period;
use crate::verdict::name_of;

const BAR_WIDTH: u64 = 72;
const LIST_LENGTH: usize = 20;

/// Show the morning page: how a run spent its time, what it made, and why it stopped
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman report
  codeman report --run agent --json")]
pub struct Args {
    /// Print one JSON object, with nothing left out
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    which: WhichArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let run = args.which.any()?;
    if args.json {
        output::json(&run.report())
    } else {
        print(&run.report(), &run.record.history)
    }?;
    Ok(ExitCode::SUCCESS)
}

fn cell(activity: Activity) -> String {
    let (glyph, colour) = match activity {
        Activity::Working => ('█', 32),
        Activity::Waiting => ('░', 34),
        Activity::Limited => ('▒', 33),
        Activity::Blocked => ('╳', 31),
        Activity::Off => ('·', 90),
    };
    if output::wants_colour() {
        format!("\x1b[{colour}m{glyph}\x1b[m")
    } else {
        glyph.into()
    }
}

fn print(report: &Report, history: &History) -> Result<()> {
    let status = &report.status;
    let day = jiff::tz::TimeZone::system()
        .to_datetime(history.started_at)
        .date();
    let length = Period::between(history.started_at, history.until).rounded();
    output::line(format_args!(
        "{} in {}: {length} from {day}",
        one_line(&status.target, 40),
        status.dir.display()
    ))?;
    output::line(match &status.ending {
        Some(ending) => format!("Stopped: {ending}\n"),
        None => format!("Not finished: it waits for {}\n", status.waiting_for),
    })?;
    let total = |activity| {
        history
            .totals
            .get(&activity)
            .copied()
            .unwrap_or_default()
            .rounded()
    };
    let shown = Activity::ALL
        .into_iter()
        .filter(|activity| *activity != Activity::Off || total(*activity) > Period::ZERO);
    let legend: Vec<_> = shown
        .map(|it| format!("{} {} {}", cell(it), name_of(&it), total(it)))
        .collect();
    let bar: String = history.bar(BAR_WIDTH).into_iter().map(cell).collect();
    let (from, to, width) = (
        clock(history.started_at),
        clock(history.until),
        BAR_WIDTH as usize / 2,
    );
    output::trusted(format!(
        "{bar}\n{from:width$}{to:>width$}\n{}\n",
        legend.join("   ")
    ))?;

    let cycles = report.cycle_log.iter().map(|it| {
        format!(
            "{}  cycle {} took {}",
            clock(it.ended_at),
            it.cycle,
            it.duration.rounded()
        )
    });
    list("Cycles", cycles.collect())?;
    report.commits.iter().try_for_each(|commits| {
        list(
            "Commits",
            commits.iter().map(|it| one_line(it, 100)).collect(),
        )
    })?;
    list(
        "Needed a person",
        report
            .needed_person
            .iter()
            .map(|it| format!("{}  {}", clock(it.at), it.message))
            .collect(),
    )?;
    status
        .goal
        .iter()
        .try_for_each(|it| output::line(format_args!("\n{}", goal::summary(it).join("\n"))))
}

fn list(title: &str, items: Vec<String>) -> Result<()> {
    let (older, newest) = items.split_at(items.len().saturating_sub(LIST_LENGTH));
    output::line(format_args!("\n{title}: {}", items.len()))?;
    let gap = (!older.is_empty()).then(|| format!("… {} earlier ones are in --json", older.len()));
    gap.iter()
        .chain(newest)
        .try_for_each(|item| output::line(format_args!("  {item}")))
}
