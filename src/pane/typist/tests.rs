use jiff::tz::TimeZone;

use super::prompt::MOST_ENTERS;
use super::*;
use crate::detect::{Profiles, Reader};
use crate::machine::Step;
use crate::pane::interface::{Presence, View};
use crate::pane::key::Keystroke;
use crate::pane::pending::PendingPaste;
use crate::terminal::capture_screen;
use crate::time::{Period, Timestamp};
use crate::verdict::Kind;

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
    /// Until then, what is pasted stays `unread`.
    frozen_until: Timestamp,
    unread: String,
    /// As over ssh: whether keys have been read cannot be seen.
    is_remote: bool,
    pending: Option<PendingPaste>,
    footer: Option<&'static str>,
    /// Draws the screen of another agent.
    draw: Option<fn(&Fake) -> String>,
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
                "❯ {}\n{rule}\n  {}",
                self.input.replace('\n', "\n  "),
                self.footer.unwrap_or("? for shortcuts")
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
        let text = match self.draw {
            Some(draw) => draw(self),
            None => format!("\x1b[37m●\x1b[m {words}\n\n{rule}\n{bottom}\n"),
        };
        let screen = capture_screen(text.as_bytes());
        Ok(View {
            screen,
            root_pid: None,
            size: None,
            presence: self.presence,
            barrier: self.barrier,
        })
    }

    fn has_changed(&self) -> bool {
        true
    }

    fn paste(&mut self, pieces: &[String]) -> Result<()> {
        self.keys.push("paste".into());
        self.unread += &pieces.concat();
        self.pause(Period::ZERO);
        if let Some(mishap) = self.after_paste.take() {
            mishap(self);
        }
        Ok(())
    }

    fn press(&mut self, key: Keystroke) -> Result<()> {
        self.keys.push(key.to_string());
        match (key.to_string().as_str(), self.selected) {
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

    fn has_unread_keys(&self) -> Option<bool> {
        (!self.is_remote).then_some(!self.unread.is_empty())
    }

    fn pending_paste(&self) -> Result<Option<PendingPaste>> {
        Ok(self.pending.clone())
    }

    fn set_pending_paste(&mut self, paste: Option<PendingPaste>) -> Result<()> {
        self.pending = paste;
        Ok(())
    }

    fn now(&self) -> Timestamp {
        self.now
    }

    fn pause(&mut self, period: Period) {
        self.now = self.now + period;
        if self.now >= self.frozen_until {
            self.input += &std::mem::take(&mut self.unread);
        }
    }
}

fn drive(
    fake: Fake,
    work: impl FnOnce(&mut Typist<Fake>) -> Result<Event>,
) -> (SendOutcome, String, Fake) {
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

/// The list of completions names the last command for the first five seconds.
fn lagging_list(fake: &Fake, mark: &str) -> String {
    let has_caught_up = fake.now >= Timestamp::default() + Period::seconds(5);
    match (fake.input.is_empty(), has_caught_up) {
        (true, _) => String::new(),
        (false, false) => format!("{mark}clear   Start a new session\n"),
        (false, true) => format!("{mark}init   Analyze the project\n"),
    }
}

#[test]
fn enter_waits_while_the_list_of_completions_offers_another_command() {
    let gemini: fn(&Fake) -> String = |fake| {
        let (rule, input, list) = ("─".repeat(80), &fake.input, lagging_list(fake, " "));
        format!(
            "\x1b[37m✦\x1b[m Done\n\n{rule}\n Shift+Tab to accept edits\n\n > {input}\n\n{list} workspace (/directory)\n"
        )
    };
    let qwen: fn(&Fake) -> String = |fake| {
        let (rule, input, list) = ("─".repeat(80), &fake.input, lagging_list(fake, "  > "));
        format!(
            "  \x1b[37m◆\x1b[m Done\n\n{rule}\n> {input}\u{200b}\n{rule}\n{list}  Ask permissions (shift + tab to cycle)\n"
        )
    };
    for draw in [gemini, qwen] {
        for (text, waits) in [("/init", true), ("/clear", false), ("Go on", false)] {
            let fake = Fake {
                draw: Some(draw),
                ..Fake::default()
            };
            let (outcome, reason, fake) = drive(fake, |typist| typist.send(text));
            assert_eq!(outcome, SendOutcome::Delivered, "{reason}");
            let waited = Period::between(Timestamp::default(), fake.now);
            assert_eq!(waited >= Period::seconds(5), waits, "{text} {waited}");
            assert!(waited < Period::seconds(10));
        }
    }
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
        (SendOutcome::Delivered, vec!["one\ntwo".to_owned()])
    );
    assert_eq!(fake.keys, ["paste", "Enter", "Enter", "Enter"]);
}

#[test]
fn text_that_the_agent_draws_otherwise_gets_its_enter_and_a_persons_addition_does_not() {
    let text = "\u{feff}cafe\u{301} जोड़ें 👨\u{200d}👩\u{200d}👧";
    type Mishap = fn(&mut Fake);
    let cases: [(Mishap, _); 2] = [
        (
            |fake| fake.input = "café जड़ें 👨".into(),
            SendOutcome::Delivered,
        ),
        (|fake| fake.input += " और", SendOutcome::Failed),
    ];
    for (after_paste, expected) in cases {
        let fake = Fake {
            after_paste: Some(after_paste),
            ..Fake::default()
        };
        let (outcome, _, fake) = drive(fake, |typist| typist.send(text));
        assert_eq!(outcome, expected);
        assert_eq!(
            fake.keys.contains(&"Enter".into()),
            expected == SendOutcome::Delivered
        );
    }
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
        (SendOutcome::Failed, 1 + MOST_ENTERS)
    );
}

#[test]
fn a_profile_can_forbid_a_second_enter() {
    let mut profiles = Profiles::built_in();
    let profile = "version = 1\nextends = 'claude'\ntyping.repeat_enter = false";
    profiles.add(profile, "once.toml".as_ref()).unwrap();
    let fake = Fake {
        enters_to_lose: 99,
        ..Fake::default()
    };
    let mut watcher = Watcher::new(fake, Reader::new(profiles, None, TimeZone::UTC).unwrap());
    let event = Typist(&mut watcher).send("go").unwrap();
    assert!(matches!(
        event,
        Event::Sent {
            outcome: SendOutcome::Delivered,
            ..
        }
    ));
    assert_eq!(watcher.pane.keys, ["paste", "Enter"]);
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
            outcome == SendOutcome::Refused && reason.contains(cause) && fake.keys.is_empty(),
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
            (SendOutcome::Failed, vec!["paste".to_owned()])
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
        accept_edits: false,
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
            (SendOutcome::Delivered, vec![PLAN_ROWS[1].to_owned()])
        );
    }
    let (outcome, _, fake) = drive(
        Fake {
            selected: Some(1),
            ..Fake::default()
        },
        |it| it.perform(&choose(Kind::Quota)),
    );
    assert!(outcome == SendOutcome::Refused && fake.keys.is_empty());
}

#[test]
fn edits_are_allowed_after_a_plan_by_one_key_and_only_from_the_mode_that_asks() {
    for (footer, accept_edits, keys) in [
        ("⏸ manual mode on", true, &["Enter", "BTab"][..]),
        ("esc to interrupt", true, &["Enter", "BTab"]),
        ("⏸ manual mode on", false, &["Enter"]),
        ("⏸ plan mode on · esc to interrupt", true, &["Enter"]),
        ("⏵⏵ accept edits on", true, &["Enter"]),
        ("my own status line", true, &["Enter"]),
    ] {
        let action = Action::Choose {
            ticket: 1,
            step: Step::AutoAccept,
            label: PLAN_ROWS[1].into(),
            kind: Some(Kind::Plan),
            accept_edits,
        };
        let fake = Fake {
            selected: Some(1),
            footer: Some(footer),
            ..Fake::default()
        };
        let (outcome, _, fake) = drive(fake, |typist| typist.perform(&action));
        assert_eq!(outcome, SendOutcome::Delivered);
        assert_eq!(fake.keys, keys, "{footer}");
    }
}

/// Sends the text again and again, each time through a new watcher as a shell loop does, until it is delivered.
fn send_until_delivered(mut fake: Fake) -> Fake {
    for attempt in 0..100 {
        let outcome;
        (outcome, _, fake) = drive(fake, |typist| typist.send("go"));
        if outcome == SendOutcome::Delivered {
            return fake;
        }
        fake.pause(Period::seconds(2).doubled(attempt, Period::minutes(5)));
    }
    panic!("the text was refused for ever");
}

#[test]
fn a_frozen_agent_gets_the_text_once() {
    for (seconds, is_remote) in [
        (10, false),
        (20, false),
        (3600, false),
        (20, true),
        (600, true),
    ] {
        let fake = send_until_delivered(Fake {
            frozen_until: Timestamp::default() + Period::seconds(seconds),
            is_remote,
            ..Fake::default()
        });
        assert_eq!(fake.keys, ["paste", "Enter"], "{seconds} s");
        assert_eq!(
            (fake.submitted, fake.pending),
            (vec!["go".to_owned()], None)
        );
    }
}

#[test]
fn a_text_that_was_lost_is_pasted_again_but_not_at_once() {
    for (is_remote, minutes) in [(false, 0.75..1.5), (true, 30.0..36.0)] {
        let fake = send_until_delivered(Fake {
            after_paste: Some(|fake| fake.input.clear()),
            is_remote,
            ..Fake::default()
        });
        assert_eq!(fake.keys, ["paste", "paste", "Enter"]);
        assert!(
            minutes.contains(&(fake.now.as_second() as f64 / 60.0)),
            "{}",
            fake.now
        );
    }
}

#[test]
fn a_dialog_gets_no_key_behind_unread_ones() {
    let fake = Fake {
        selected: Some(0),
        unread: "x".into(),
        frozen_until: Timestamp::MAX,
        ..Fake::default()
    };
    let (outcome, reason, fake) = drive(fake, |typist| {
        let fingerprint = typist.0.look()?.verdict.fingerprint.clone();
        let reply = DialogReply::Row(1);
        typist.answer(&DialogAnswer { fingerprint, reply })
    });
    assert!(outcome == SendOutcome::Refused && reason.contains("frozen") && fake.keys.is_empty());
}

#[test]
fn an_answer_goes_only_to_the_dialog_that_was_shown() {
    let answer = |shown: Option<&str>, reply: DialogReply| {
        let fake = Fake {
            selected: Some(0),
            ..Fake::default()
        };
        let (outcome, reason, fake) = drive(fake, |typist| {
            let open = typist.0.look()?.verdict.fingerprint.clone();
            let fingerprint = shown.map_or(open, String::from);
            typist.answer(&DialogAnswer { fingerprint, reply })
        });
        (outcome, reason, fake.keys)
    };
    let (outcome, _, keys) = answer(None, DialogReply::Row(3));
    assert!(outcome == SendOutcome::Delivered && keys == ["Down", "Down", "Enter"]);
    for (shown, reply, cause) in [
        (Some("another"), DialogReply::Row(1), "has changed"),
        (None, DialogReply::Row(0), "no row 0"),
        (None, DialogReply::Row(4), "no row 4"),
        // This dialog is a plan.
        (None, DialogReply::Text("No".into()), "can be declined"),
    ] {
        let (outcome, reason, keys) = answer(shown, reply);
        assert!(
            outcome == SendOutcome::Refused && reason.contains(cause) && keys.is_empty(),
            "{reason}"
        );
    }
}
