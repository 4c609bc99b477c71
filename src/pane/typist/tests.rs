use jiff::tz::TimeZone;

use super::*;
use crate::detect::{Profiles, Reader};
use crate::machine::Step;
use crate::pane::interface::{Presence, View};
use crate::terminal::capture_screen;
use crate::time::Timestamp;

const PLAN_ROWS: [&str; 3] = [
    "Yes, clear context and auto-accept edits",
    "Yes, auto-accept edits",
    "No, keep planning",
];

/// An agent on a virtual clock, with the faults that real ones have.
#[derive(Default)]
struct Fake {
    now: Timestamp,
    input: String,
    selected: Option<usize>,
    keys: Vec<String>,
    submitted: Vec<String>,
    enters_to_lose: usize,
    streams: bool,
    barrier: Option<&'static str>,
    presence: Presence,
    after_paste: Option<fn(&mut Fake)>,
}

impl Pane for Fake {
    fn view(&mut self) -> Result<View> {
        let rule = "─".repeat(80);
        let words = if self.streams {
            "word ".repeat(self.now.as_millisecond() as usize / 200 % 10 + 1)
        } else {
            "Done".into()
        };
        let bottom = match self.selected {
            None => format!(
                "❯ {}\n{rule}\n  ? for shortcuts",
                self.input.replace('\n', "\n  ")
            ),
            Some(selected) => {
                let row = |(at, label)| {
                    format!(
                        " {} {}. {label}\n",
                        if at == selected { '❯' } else { ' ' },
                        at + 1
                    )
                };
                let rows: String = PLAN_ROWS.iter().enumerate().map(row).collect();
                format!(" Ready to code?\n\n Would you like to proceed?\n\n{rows}")
            }
        };
        let screen =
            capture_screen(format!("\x1b[37m●\x1b[m {words}\n\n{rule}\n{bottom}\n").as_bytes());
        Ok(View {
            screen,
            root_pid: None,
            presence: self.presence,
            barrier: self.barrier,
        })
    }

    fn has_changed(&self) -> bool {
        true
    }

    fn paste(&mut self, pieces: &[String]) -> Result<()> {
        self.keys.push("paste".into());
        self.input += &pieces.concat();
        self.after_paste.into_iter().for_each(|mishap| mishap(self));
        Ok(())
    }

    fn press(&mut self, key: &str) -> Result<()> {
        self.keys.push(key.into());
        match (key, self.selected) {
            ("Enter", _) if self.enters_to_lose > 0 => self.enters_to_lose -= 1,
            ("Enter", None) => self.submitted.push(std::mem::take(&mut self.input)),
            ("Enter", Some(_)) => self
                .submitted
                .extend(self.selected.take().map(|row| PLAN_ROWS[row].to_owned())),
            ("Down", Some(row)) => self.selected = Some(row + 1),
            ("Up", Some(row)) => self.selected = Some(row - 1),
            _ => {}
        }
        Ok(())
    }

    fn now(&self) -> Timestamp {
        self.now
    }

    fn pause(&mut self, period: Period) {
        self.now = self.now + period;
    }
}

fn drive(
    fake: Fake,
    work: impl FnOnce(&mut Typist<Fake>) -> Result<Event>,
) -> (Outcome, String, Fake) {
    let mut watcher = Watcher::new(
        fake,
        Reader::new(Profiles::built_in(), None, TimeZone::UTC).unwrap(),
    );
    let Event::Sent {
        outcome, reason, ..
    } = work(&mut Typist(&mut watcher)).unwrap()
    else {
        panic!("not an outcome")
    };
    (outcome, reason, watcher.pane)
}

#[test]
fn a_lost_enter_is_repeated_and_the_text_is_not() {
    let (outcome, _, fake) = drive(
        Fake {
            enters_to_lose: 2,
            ..Fake::default()
        },
        |typist| typist.send("one\ntwo"),
    );
    assert_eq!(
        (outcome, fake.submitted),
        (Outcome::Delivered, vec!["one\ntwo".to_owned()])
    );
    assert_eq!(fake.keys, ["paste", "Enter", "Enter", "Enter"]);
}

#[test]
fn enters_are_bounded() {
    let (outcome, _, fake) = drive(
        Fake {
            enters_to_lose: 99,
            ..Fake::default()
        },
        |typist| typist.send("go"),
    );
    assert_eq!(
        (outcome, fake.keys.len()),
        (Outcome::Failed, 1 + MOST_ENTERS)
    );
}

#[test]
fn a_pane_that_is_not_free_gets_no_key() {
    for (fake, cause) in [
        (
            Fake {
                input: "mine".into(),
                ..Fake::default()
            },
            "draft",
        ),
        (
            Fake {
                selected: Some(0),
                ..Fake::default()
            },
            "dialog",
        ),
        (
            Fake {
                barrier: Some("copy mode"),
                ..Fake::default()
            },
            "copy mode",
        ),
        (
            Fake {
                presence: Presence::Gone,
                ..Fake::default()
            },
            "shell",
        ),
        (
            Fake {
                streams: true,
                ..Fake::default()
            },
            "working",
        ),
    ] {
        let (outcome, reason, fake) = drive(fake, |typist| typist.send("go"));
        assert!(
            outcome == Outcome::Refused && reason.contains(cause) && fake.keys.is_empty(),
            "{cause}: {reason}"
        );
    }
}

#[test]
fn nothing_that_happens_after_the_paste_gets_an_enter() {
    let mishaps: [fn(&mut Fake); 5] = [
        |fake| fake.selected = Some(0),
        |fake| fake.input.push_str(" and a person's words"),
        |fake| fake.input.clear(),
        |fake| fake.barrier = Some("copy mode"),
        |fake| fake.presence = Presence::Gone,
    ];
    for mishap in mishaps {
        let (outcome, _, fake) = drive(
            Fake {
                after_paste: Some(mishap),
                ..Fake::default()
            },
            |typist| typist.send("go"),
        );
        assert_eq!(
            (outcome, fake.keys),
            (Outcome::Failed, vec!["paste".to_owned()])
        );
    }
}

#[test]
fn text_left_in_the_box_gets_only_its_enter() {
    let (text, fingerprint) = ("go on".into(), String::new());
    let action = Action::Type {
        ticket: 1,
        step: Step::Update,
        text,
        on: AgentState::Idle,
        fingerprint,
        typed: true,
    };
    for (input, keys) in [("go on", &["Enter"][..]), ("go on, but gently", &[])] {
        let (_, _, fake) = drive(
            Fake {
                input: input.into(),
                ..Fake::default()
            },
            |typist| typist.perform(&action),
        );
        assert_eq!(fake.keys, keys);
    }
}

#[test]
fn a_row_is_chosen_by_its_label_from_anywhere() {
    let choose = |kind| Action::Choose {
        ticket: 1,
        step: Step::AutoAccept,
        label: PLAN_ROWS[1].into(),
        kind: Some(kind),
    };
    for start in 0..PLAN_ROWS.len() {
        let (outcome, _, fake) = drive(
            Fake {
                selected: Some(start),
                ..Fake::default()
            },
            |it| it.perform(&choose(Kind::Plan)),
        );
        assert_eq!(
            (outcome, fake.submitted),
            (Outcome::Delivered, vec![PLAN_ROWS[1].to_owned()])
        );
    }
    let (outcome, _, fake) = drive(
        Fake {
            selected: Some(1),
            ..Fake::default()
        },
        |it| it.perform(&choose(Kind::Quota)),
    );
    assert!(outcome == Outcome::Refused && fake.keys.is_empty());
}
