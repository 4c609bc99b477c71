//! What holds for any settings and any sequence of events.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::prelude::*;
use crate::seeded;

const SETTINGS: &[&str] = &[
    "completion_confirm=0",
    "hook_confirm=0",
    "inter_step_delay=0",
    "init_grace=0",
    "no_output_timeout=0",
    "clear_fallback=0",
    "delivery_timeout=1s",
    "typing_hold=0",
    "background_wait=0",
    "auto_accept=false",
    "auto_accept_delay=0",
    "ai_idle_check=when-unsure",
    "ai_idle_check=always",
    "ai_plan_check=always",
    "ai_idle_timeout=0",
    "ai_plan_timeout=0",
    "ai_idle_cooldown=0",
    "ai_plan_cooldown=0",
    "limit_grace=0",
    "limit_armed_grace=0",
    "limit_probe=0",
    "error_backoff=0",
    "hung_warning=1ms",
    "hung_interrupt=1s",
    "send_clear=false",
    "send_init=false",
    "kickstart_prompt=",
    "skip_clear_below=50",
    "max_cycles=0",
    "max_duration=0",
    "decline_after=1s",
    "interrupt_hold=0",
    "signal_timeout=0",
];

/// Some events refer to the newest action, so they are made only when their time comes.
#[derive(Clone, Debug)]
enum Move {
    Feed(Event),
    /// The box, or the transcript, shows the newest text.
    Echo(Verdict, bool),
    Report(SendOutcome, Option<Verdict>),
    Answer(AiVerdict),
    Direct(Direction),
    Set(&'static str),
    /// A tick at `wake_at`.
    Wake,
}

fn screens() -> impl Strategy<Value = Verdict> {
    let mut kinds = vec![
        working(),
        working().just_moved(),
        unknown(),
        exited(),
        limited(),
        limit_menu(),
        survey(),
    ];
    kinds.extend(
        [
            Kind::Plan,
            Kind::Permission,
            Kind::Question,
            Kind::Trust,
            Kind::Menu,
        ]
        .map(dialog),
    );
    kinds.extend([Kind::Api, Kind::Auth, Kind::Billing, Kind::Context].map(error));
    kinds.extend([
        unknown().under_named_generic(),
        Verdict {
            background: 1,
            ..idle()
        },
    ]);
    kinds.push(Verdict {
        resets_at: "2026-01-15T22:10:00Z".parse().ok(),
        auto_resume: true,
        ..limited()
    });
    let draft = select(vec![Some(true), None]);
    let parts = (
        prop_oneof![Just(idle()), select(kinds)],
        0..6,
        option::weighted(0.15, draft),
        option::of("[ab/]"),
    );
    parts.prop_map(|(screen, fingerprint, draft, last_prompt)| Verdict {
        fingerprint: format!("{fingerprint}"),
        draft: draft.unwrap_or(Some(false)),
        input: draft.map(|_| "a person's words".into()),
        last_prompt,
        ..screen
    })
}

fn moves() -> impl Strategy<Value = Move> {
    let hooks = [
        Signal::TurnEnded,
        Signal::IdlePrompt,
        Signal::DialogOpened,
        Signal::Cleared,
        Signal::TurnBegan,
        Signal::TurnInterrupted,
        Signal::TurnFailed {
            kind: None,
            message: String::new(),
        },
        Signal::PromptSubmitted("a".into()),
    ];
    let mut events = hooks.map(|hook| Event::Hook { hook }).to_vec();
    events.extend([
        Event::Typing { interrupt: false },
        Event::Typing { interrupt: true },
        Event::AgentRestarted { resumed: true },
        Event::Reattached {},
        Event::AgentRestarted { resumed: false },
        Event::Prompt {
            text: "task".into(),
        },
    ]);
    events.extend([
        Event::Pause {},
        Event::Resume {},
        Event::Resume {},
        Event::Start {},
        Event::Tick {},
    ]);
    events.extend([
        Event::Stop {
            reason: StopReason::Requested,
        },
        Event::Context {
            used: 1,
            size: Some(10),
        },
    ]);
    events.push(Event::WorkTree {
        fingerprint: Some("tree".into()),
    });
    let outcomes = select(vec![
        SendOutcome::Delivered,
        SendOutcome::Refused,
        SendOutcome::Failed,
    ]);
    let answers = vec![
        AiVerdict::Idle,
        AiVerdict::Working,
        AiVerdict::PlanMode,
        AiVerdict::NotPlanMode,
        AiVerdict::Error,
    ];
    prop_oneof![
        8 => Just(Move::Wake),
        6 => screens().prop_map(|screen| Move::Feed(Event::Screen(screen.into()))),
        3 => select(events).prop_map(Move::Feed),
        2 => (screens(), any::<bool>()).prop_map(|(screen, in_box)| Move::Echo(screen, in_box)),
        2 => (outcomes, option::of(screens())).prop_map(|(outcome, screen)| Move::Report(outcome, screen)),
        2 => select(answers).prop_map(Move::Answer),
        1 => select(vec![Direction::Cycle, Direction::Prompt("go on".into())]).prop_map(Move::Direct),
        1 => select(SETTINGS).prop_map(Move::Set),
    ]
}

#[derive(Clone, Debug)]
struct Story {
    settings: Vec<&'static str>,
    owns_agent: bool,
    has_goal: bool,
    /// Each after so many milliseconds.
    moves: Vec<(u64, Move)>,
}

fn stories() -> impl Strategy<Value = Story> {
    let moves = vec(
        (select(vec![0, 0, 0, 300, 1000, 4000, 700_000]), moves()),
        1..120,
    );
    (
        subsequence(SETTINGS, 0..=SETTINGS.len()),
        any::<bool>(),
        prop::bool::weighted(0.2),
        moves,
    )
        .prop_map(|(settings, owns_agent, has_goal, moves)| Story {
            settings,
            owns_agent,
            has_goal,
            moves,
        })
}

fn texts(sim: &Sim) -> impl Iterator<Item = &String> {
    sim.actions.iter().filter_map(|it| {
        if let Action::Type { text, .. } = it {
            Some(text)
        } else {
            None
        }
    })
}

impl Story {
    /// Calls `check` before each event is fed.
    fn tell(self, mut check: impl FnMut(&Sim, &Event)) {
        let mut sim = Sim::new(&self.settings);
        sim.host.owns_agent = self.owns_agent;
        if self.has_goal {
            sim.set_goal("brief");
        }
        for (millis, next) in self.moves {
            let (ticket, text) = (
                sim.actions.last().map_or(0, Action::ticket),
                texts(&sim).last().map_or("", |it| it),
            );
            let event = match next.clone() {
                Move::Feed(event) => event,
                Move::Echo(screen, true) => Event::Screen(screen.with_draft(text).into()),
                Move::Echo(screen, false) => Event::Screen(screen.after_prompt(text).into()),
                Move::Report(outcome, screen) => Event::Sent {
                    ticket: Some(ticket),
                    outcome,
                    reason: String::new(),
                    screen: screen.map(Box::new),
                },
                Move::Answer(verdict) => Event::AiResult {
                    ticket,
                    verdict,
                    reason: String::new(),
                },
                Move::Direct(direction) => Event::Direct { ticket, direction },
                Move::Set(assignment) => Event::Reconfigured {
                    keys: sim.settings.assign(assignment).unwrap(),
                },
                Move::Wake => Event::Tick {},
            };
            let wake_at = sim.wake_at.filter(|_| matches!(next, Move::Wake));
            sim.now = wake_at.unwrap_or(sim.now + Period::millis(millis));
            sim.events.clear();
            check(&sim, &event);
            sim.feed(event);
        }
    }
}

/// Keys go only to an empty idle prompt, or to one of the exceptions that are spelled out here.
fn is_allowed(action: &Action, screen: &Verdict, sim: &Sim) -> bool {
    use AgentState::*;
    let config = &sim.settings.machine;
    match action {
        Action::Type {
            step, text, typed, ..
        } => {
            let has_the_keys = match (screen.state, screen.kind) {
                (Idle, _) => true,
                (Limited, _) | (Error, Some(Kind::Api)) => {
                    *step == Step::Continue && screen.menu.is_none()
                }
                (Error, Some(Kind::Context)) => *step == Step::Clear,
                (Unknown, _) => screen.is_named_generic(),
                _ => false,
            };
            let awaits_enter =
                screen.input.as_ref() == Some(text) && texts(sim).any(|earlier| earlier == text);
            has_the_keys
                && !text.trim().is_empty()
                && if *typed {
                    awaits_enter
                } else {
                    screen.draft == Some(false)
                }
        }
        Action::Choose { label, .. } if screen.state == Limited => {
            screen.menu.is_some() && label == WAIT_ROW
        }
        Action::Choose { label, .. } => {
            screen.kind == Some(Kind::Plan) && config.auto_accept && label == ACCEPT_ROW
        }
        Action::Press {
            key: Key::Dismiss, ..
        } => screen.dismissible && screen.draft == Some(false),
        Action::Press {
            key: Key::Interrupt,
            ..
        } => {
            screen.state == Working
                && screen.draft != Some(true)
                && config.hung_interrupt > Period::ZERO
        }
        Action::Decline { .. } => {
            let asks = matches!(screen.kind, Some(Kind::Permission | Kind::Question));
            asks && screen.draft != Some(true) && config.decline_after > Period::ZERO
        }
        _ => true,
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn keys_go_only_where_the_last_screen_allows_them(story in stories()) {
        let mut last = Verdict::default();
        story.tell(|sim, event| {
            match event {
                Event::Screen(screen) => last = *screen.clone(),
                _ if sim.state.phase() == Stopped => {}
                Event::Sent { screen: Some(screen), .. } => last = *screen.clone(),
                Event::Reattached {} | Event::AgentRestarted { .. } => last = Verdict::default(),
                _ => {}
            }
            let mut after = sim.clone();
            let keys: Vec<_> = after.feed(event.clone()).actions.into_iter().filter(Action::sends_keys).collect();
            assert!(keys.len() <= usize::from(!after.state.paused && after.state.phase() != Stopped), "{keys:?}");
            assert!(keys.iter().all(|action| is_allowed(action, &last, sim)), "{keys:?} at {last:?}");
        });
    }

    #[test]
    fn an_old_ticket_is_no_more_than_a_tick(story in stories()) {
        story.tell(|sim, _| {
            // An action is over once a newer one of its own kind has been asked for.
            let old = |is_kind: fn(&Action) -> bool| {
                sim.actions.iter().rev().filter(|it| is_kind(it)).nth(1).map_or(0, Action::ticket)
            };
            let sent = |outcome| Event::Sent { ticket: Some(old(Action::sends_keys)), outcome, reason: String::new(), screen: None };
            let check = old(|it| matches!(it, Action::AiCheck { .. }));
            let answer = |verdict| Event::AiResult { ticket: check, verdict, reason: String::new() };
            let direct = Event::Direct { ticket: old(|it| matches!(it, Action::TurnEnded { .. })), direction: Direction::Cycle };
            let result = |event| {
                let mut sim = sim.clone();
                let output = sim.feed(event);
                (sim.state, output.actions, output.wake_at)
            };
            let ticked = result(Event::Tick {});
            for event in [sent(SendOutcome::Delivered), sent(SendOutcome::Failed), answer(AiVerdict::Idle), answer(AiVerdict::PlanMode), direct] {
                assert_eq!(result(event), ticked);
            }
        });
    }

    #[test]
    fn saving_and_loading_changes_nothing(story in stories()) {
        story.tell(|sim, event| {
            let (state, event_json) = (serde_json::to_string(&sim.state).unwrap(), serde_json::to_string(event).unwrap());
            let line: StepLine = format!(r#"{{"state": {state}, "event": {event_json}}}"#).parse().unwrap();
            assert_eq!(line.state.as_ref(), Some(&sim.state));
            assert!(matches!(line.request, StepRequest::Event(loaded) if loaded == *event));
        });
    }

    #[test]
    fn an_unchanged_screen_never_makes_the_machine_spin(story in stories()) {
        story.tell(|sim, event| {
            let mut sim = sim.clone();
            sim.feed(event.clone());
            let (end, mut wake_ups) = (sim.now + Period::minutes(1), 0);
            while let Some(wake_at) = sim.wake_at.filter(|at| *at <= end) {
                wake_ups += 1;
                assert!(wake_at >= sim.now && wake_ups <= 40, "{:#?}", sim.state);
                sim.now = wake_at;
                // A shell loop reports the same screen where `run` would tick.
                sim.show(sim.state.screen.clone());
            }
        });
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, ..seeded() })]

    #[test]
    fn the_state_stays_bounded(mut story in stories()) {
        story.moves.push((0, Move::Feed(Event::Prompt { text: "task".into() })));
        story.moves = story.moves.iter().cycle().take(3000).cloned().collect();
        story.tell(|sim, _| assert!(serde_json::to_vec(&sim.state).unwrap().len() < 6000));
    }
}
