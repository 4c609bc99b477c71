//! `codeman status --watch`: the terminal, the keyboard and the clock of the live view.

use std::io::{IsTerminal, Stdout, stdin, stdout};
use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{
    self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen,
};
use ratatui::crossterm::{cursor, execute};

use super::output;
use crate::os::process::{Job, cancel_on_signals, own_program};
use crate::pane::Server;
use crate::report::live::{LiveRequest, LiveView};
use crate::report::overview::{Run, RunCache};
use crate::report::words::WallClock;
use crate::supervisor::detach;
use crate::time::Period;

/// How often the view is drawn when no key is pressed, which is also how soon a signal is noticed.
const TICK: Duration = Duration::from_millis(500);
/// The runs are read again after a hundred times as long as the last reading took, within these bounds.
const READING_GAP: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(5)];

/// What wakes the loop before its next tick.
enum Wakeup {
    Input(std::io::Result<Event>),
    /// What a command printed.
    Finished(String),
}

/// `only` is the key of the one run to show.
pub fn run(server: &Server, only: Option<&str>, zoomed: bool) -> Result<ExitCode> {
    ensure!(
        stdin().is_terminal() && stdout().is_terminal(),
        "the live view needs a terminal; `codeman status --json` is for scripts"
    );
    let signals = cancel_on_signals()?;
    let (sender, wakeups) = mpsc::channel();
    let next_input = read_input(sender.clone());
    let (mut view, mut cache, mut read_at) =
        (LiveView::default(), RunCache::default(), Instant::now());
    view.zoomed = zoomed;
    let mut screen = FullScreen::enter()?;
    next_input.send(())?;
    while !signals.is_cancelled() {
        let began = Instant::now();
        if began >= read_at {
            let runs = cache
                .refresh()?
                .filter(|run| only.is_none_or(|key| run.key() == key));
            view.show(runs.map(Run::status).collect());
            read_at = began + (began.elapsed() * 100).clamp(READING_GAP[0], READING_GAP[1]);
        }
        let shown = view
            .selection()
            .and_then(|(run, job)| cache.get(&run.key)?.screen(job.job));
        view.screen = shown.unwrap_or_default();
        screen
            .0
            .draw(|frame| view.draw(frame, &WallClock::here(), output::wants_colour()))?;

        let request = match wakeups.recv_timeout(TICK) {
            Ok(Wakeup::Input(input)) => match input.context("cannot read the keyboard")? {
                Event::Key(key) => view.press(key),
                Event::Paste(text) => {
                    view.paste(&text);
                    None
                }
                _ => None,
            },
            Ok(Wakeup::Finished(printed)) => {
                (view.message, read_at) = (printed, Instant::now());
                continue;
            }
            Err(_) => continue,
        };
        match request {
            Some(LiveRequest::Quit) => return Ok(ExitCode::SUCCESS),
            Some(LiveRequest::Command(arguments)) => {
                view.message = format!(
                    "codeman {} …",
                    arguments[..2].join(" ").trim_end_matches(" --run")
                );
                start(arguments, sender.clone())?;
            }
            Some(LiveRequest::Attach(key)) if cache.get(&key).is_some_and(Run::owns_caller) => {
                view.message = "This is the run's own terminal.".into();
            }
            Some(LiveRequest::Attach(key)) => match cache
                .get(&key)
                .and_then(|run| detach::viewer_of(&run.status(), server))
            {
                Some(viewer) => {
                    drop(screen);
                    let shown = viewer.show();
                    screen = FullScreen::enter()?;
                    view.message = shown
                        .err()
                        .map(|error| format!("{error:#}"))
                        .unwrap_or_default();
                }
                None => {
                    view.zoomed = true;
                    view.message =
                        "This agent is not in a tmux pane, so it can only be watched.".into();
                }
            },
            None => {}
        }
        next_input.send(())?;
    }
    Ok(ExitCode::from(signals.exit_code()))
}

/// Reads one event each time that it is asked to, so that it takes no keys while tmux has the terminal.
/// It has a thread of its own, because crossterm never returns from a read once the terminal has hung up.
fn read_input(sender: Sender<Wakeup>) -> Sender<()> {
    let (ask, asked) = mpsc::channel();
    std::thread::spawn(move || {
        while asked.recv().is_ok() && sender.send(Wakeup::Input(event::read())).is_ok() {}
    });
    ask
}

/// Runs a codeman command beside the view. It refuses what it would refuse in a shell, and says the same.
fn start(arguments: Vec<String>, sender: Sender<Wakeup>) -> Result<()> {
    let program = own_program()?;
    let argv = [vec![program.to_string_lossy().into_owned()], arguments].concat();
    std::thread::spawn(move || {
        let outcome = Job::new(&argv).timeout(Period::minutes(2)).run();
        let printed = match outcome.output.trim() {
            "" if outcome.succeeded() => "Done.".into(),
            "" => format!("The command {}.", outcome.end),
            text => text.to_owned(),
        };
        sender.send(Wakeup::Finished(printed)).is_ok()
    });
    Ok(())
}

/// Holds the terminal in raw mode on its alternate screen, and restores it when dropped.
/// ratatui's own clean-up is skipped, since it panics if the terminal has gone.
struct FullScreen(ManuallyDrop<Terminal<CrosstermBackend<Stdout>>>);

impl FullScreen {
    fn enter() -> Result<Self> {
        let screen = Self(ManuallyDrop::new(Terminal::new(CrosstermBackend::new(
            stdout(),
        ))?));
        terminal::enable_raw_mode().context("cannot put the terminal in raw mode")?;
        execute!(
            stdout(),
            EnterAlternateScreen,
            Clear(ClearType::All),
            EnableBracketedPaste
        )?;
        Ok(screen)
    }
}

impl Drop for FullScreen {
    fn drop(&mut self) {
        // These fail only when there is no terminal left to restore.
        let _ = execute!(
            stdout(),
            DisableBracketedPaste,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}
