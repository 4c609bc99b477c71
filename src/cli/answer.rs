//! `codeman answer`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::output;
use super::reader::{AgentArgs, SocketArgs};
use crate::machine::{Event, SendOutcome};
use crate::os::files;
use crate::pane::{
    DialogAnswer, DialogReply, TmuxPane, Typist, Watcher, can_be_declined, row_labels, shows_dialog,
};
use crate::report::overview::Run;
use crate::store::inbox::Message;
use crate::verdict::Verdict;

/// Show the dialog that an agent has open, or answer it
///
/// Without an answer, prints what the dialog asks and its numbered rows, and remembers that you have seen it. With one,
/// answers that dialog and no other. A row's number or its whole label chooses the row. Any other text declines a
/// permission dialog or a question, and is then typed as a prompt.
///
/// Exits 1 if no dialog is open, if it is not the one that was shown, or if the agent did not take the answer.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  codeman answer
  codeman answer 1
  codeman answer 'Keep the folder, and clean only the cache'
  codeman answer --tmux agent
  codeman answer --job 2 1")]
pub struct Args {
    /// A row's number or label, or what to tell the agent instead
    #[arg(value_name = "ROW|TEXT")]
    answer: Vec<String>,
    /// Take the answer as text, even if it is a number or a row's label
    #[arg(long, requires = "answer")]
    text: bool,
    /// The run: its folder's name, its key, its id or its target [default: this folder's, or the only one]
    #[arg(long, value_name = "RUN")]
    run: Option<String>,
    /// The job, in a run with --jobs [default: the only one with a dialog]
    #[arg(long, value_name = "N")]
    job: Option<usize>,
    /// The agent in this tmux pane, with or without a run
    #[arg(long, value_name = "TARGET", conflicts_with_all = ["run", "job"])]
    tmux: Option<String>,
    /// Answer the dialog with this fingerprint, in place of the one that was shown last
    #[arg(long, value_name = "FINGERPRINT", requires = "answer")]
    dialog: Option<String>,
    /// Print the dialog as one JSON object
    #[arg(long, conflicts_with = "answer")]
    json: bool,
    #[command(flatten)]
    socket: SocketArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

/// Who has the agent's keyboard.
enum Recipient {
    /// With the job, counted from 0.
    Run(Box<Run>, usize),
    Pane(Box<Watcher<TmuxPane>>),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut recipient = args.recipient()?;
    let verdict = recipient.verdict()?;
    let shown_file = recipient.shown_file()?;
    if !shows_dialog(&verdict) {
        output::note(format_args!("no dialog is open: the agent is {verdict}"));
        return Ok(ExitCode::FAILURE);
    }
    let show = || {
        files::replace(&shown_file, verdict.fingerprint.as_bytes())?;
        print_dialog(&verdict, args.json)
    };
    if args.answer.is_empty() {
        return output::answer(show(), true);
    }
    let shown = match &args.dialog {
        Some(fingerprint) => Some(fingerprint.clone()),
        None => files::read_text_if_present(&shown_file)?,
    };
    if shown.as_ref() != Some(&verdict.fingerprint) {
        output::note(match shown {
            Some(_) => {
                "not answered: the dialog has changed since you saw it; read this one, and answer again"
            }
            None => "not answered: read the dialog first, and answer again",
        });
        return output::answer(show(), false);
    }
    let answer = DialogAnswer {
        reply: reply_to(&verdict, &args.answer.join(" "), args.text)?,
        fingerprint: verdict.fingerprint.clone(),
    };
    // The next dialog has to be read too, even if it looks the same.
    if shown_file.exists() {
        std::fs::remove_file(&shown_file).context("cannot forget the dialog that was shown")?;
    }
    if let Err(reason) = recipient.deliver(answer)? {
        output::note(format_args!("not answered: {reason}"));
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn recipient(&self) -> Result<Recipient> {
        let run = match &self.tmux {
            None => Run::find(self.run.as_deref(), true)?,
            Some(target) => {
                let pane = self.socket.pane(target)?;
                ensure!(
                    !pane.holds_caller(),
                    "only a person may do this, from outside the agent's own terminal"
                );
                // A run has to learn of the answer, and may read the pane with a profile of its own.
                let Ok(run) = Run::find(Some(&pane.run_id), true) else {
                    let watcher = Watcher::new(pane, self.agent.reader()?);
                    return Ok(Recipient::Pane(Box::new(watcher)));
                };
                run
            }
        };
        // The agent may not even look, since that would replace the dialog that the person has seen.
        run.refuse_own_agent()?;
        let job = self.job_of(&run)?;
        Ok(Recipient::Run(Box::new(run), job))
    }

    fn job_of(&self, run: &Run) -> Result<usize> {
        let jobs = &run.record.session.jobs;
        if let Some(number) = self.job {
            let count = jobs.len();
            ensure!(
                (1..=count).contains(&number),
                "there is no job {number}: the run has {count}"
            );
            return Ok(number - 1);
        }
        let asks = |job: &usize| shows_dialog(&jobs[*job].machine.screen);
        match (0..jobs.len()).filter(asks).collect::<Vec<_>>()[..] {
            [] => Ok(0),
            [job] => Ok(job),
            ref several => {
                let numbers: Vec<_> = several.iter().map(|job| (job + 1).to_string()).collect();
                bail!(
                    "several jobs have a dialog open; add --job with one of {}",
                    numbers.join(", ")
                )
            }
        }
    }
}

impl Recipient {
    fn verdict(&mut self) -> Result<Verdict> {
        Ok(match self {
            Self::Run(run, job) => run.record.session.jobs[*job].machine.screen.clone(),
            Self::Pane(watcher) => watcher.look()?.verdict.clone(),
        })
    }

    /// Holds the fingerprint of the dialog that was shown last.
    fn shown_file(&self) -> Result<PathBuf> {
        let name = match self {
            Self::Run(run, job) => format!("{}.{}", run.record.id, job + 1),
            Self::Pane(watcher) => watcher.pane.run_id.clone(),
        };
        Ok(files::state_dir("panes")?.join(format!("{name}.shown")))
    }

    /// `Ok(Err)` says why the agent did not get the answer.
    fn deliver(self, answer: DialogAnswer) -> Result<Result<(), String>> {
        match self {
            Self::Run(run, job) => {
                let reply = run.dir.inbox().of_job(job).ask(&Message::Answer(answer))?;
                Ok(reply.and(Ok(())))
            }
            Self::Pane(mut watcher) => Ok(match Typist(&mut watcher).answer(&answer)? {
                Event::Sent {
                    outcome: SendOutcome::Refused | SendOutcome::Failed,
                    reason,
                    ..
                } => Err(reason),
                _ => Ok(()),
            }),
        }
    }
}

fn print_dialog(verdict: &Verdict, as_json: bool) -> Result<()> {
    if as_json {
        return output::json(&json!({
            "agent": verdict.agent,
            "state": verdict.state,
            "kind": verdict.kind,
            "asks": verdict.asks,
            "menu": verdict.menu,
            "fingerprint": verdict.fingerprint,
        }));
    }
    let mut lines = vec![format!("{}: {verdict}", verdict.agent)];
    lines.extend(verdict.asks.iter().map(|asks| format!("\n{asks}")));
    lines.push(String::new());
    for (at, label) in row_labels(verdict).iter().enumerate() {
        lines.push(format!("  {}. {label}", at + 1));
    }
    lines.push(match can_be_declined(verdict) {
        true => {
            "\nAnswer with a row's number, or with text to decline and say that instead.".into()
        }
        false => "\nAnswer with a row's number.".into(),
    });
    output::line(lines.join("\n"))
}

fn reply_to(verdict: &Verdict, answer: &str, is_text: bool) -> Result<DialogReply> {
    let (labels, word) = (row_labels(verdict), answer.trim());
    ensure!(!word.is_empty(), "the answer is empty");
    // A row is shown as `1.`, and may be typed that way.
    let digits = word.trim_end_matches('.');
    if !is_text && !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit()) {
        let row = digits.parse().ok();
        let row = row.filter(|row| (1..=labels.len()).contains(row));
        return row.map(DialogReply::Row).with_context(|| {
            let count = labels.len();
            format!(
                "there is no row {digits}: the dialog has {count}; --text sends a number as text"
            )
        });
    }
    let is_meant = |at: &usize| !is_text && labels[*at].to_lowercase() == word.to_lowercase();
    match (0..labels.len()).filter(is_meant).collect::<Vec<_>>()[..] {
        [at] => Ok(DialogReply::Row(at + 1)),
        [] if can_be_declined(verdict) => Ok(DialogReply::Text(answer.to_owned())),
        [] => bail!("this dialog takes no text; give a row's number"),
        _ => bail!("several rows have that label; give a row's number"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::{Kind, Menu, MenuRow};

    fn dialog(kind: Kind) -> Verdict {
        let row = |label: &str| MenuRow {
            label: label.into(),
            roles: Vec::new(),
        };
        Verdict {
            kind: Some(kind),
            menu: Some(Menu {
                rows: ["Yes", "Yes, always", "No"].map(row).into(),
                selected: Some(0),
                horizontal: false,
            }),
            ..Verdict::default()
        }
    }

    #[test]
    fn only_a_number_or_a_whole_label_chooses_a_row() {
        let reply = |answer, is_text| reply_to(&dialog(Kind::Permission), answer, is_text).unwrap();
        for (answer, row) in [("2", 2), (" 3. ", 3), ("yes", 1), ("NO", 3)] {
            assert_eq!(reply(answer, false), DialogReply::Row(row));
        }
        for (answer, is_text) in [("y", false), ("Yes, but", false), ("1", true), ("No", true)] {
            assert_eq!(reply(answer, is_text), DialogReply::Text(answer.into()));
        }
    }

    #[test]
    fn an_answer_that_does_not_fit_says_why() {
        for (answer, cause) in [
            ("0", "no row 0"),
            ("4", "no row 4"),
            (" ", "empty"),
            ("ok", "no text"),
        ] {
            let error = reply_to(&dialog(Kind::Trust), answer, false).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
