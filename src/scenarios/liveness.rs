//! The shell loop: a small agent that is polled once a second, with no word of what became of the keys.

use std::collections::VecDeque;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::prelude::*;
use crate::seeded;

const HAND_OFF: &str = "Write the hand-off.";

/// What happens to one `send`.
#[derive(Clone, Copy, Debug)]
enum Fate {
    Arrives,
    /// Copy mode, which leaves no trace on the screen.
    Refused,
    LosesEnter,
    /// A person gets there first, and sends their own prompt.
    Preempted,
    /// The same, between two polls.
    PreemptedUnseen,
    MenuOpens,
}

#[derive(Default)]
struct Agent {
    prompts: Vec<String>,
    busy_seconds: u32,
    input: Option<String>,
    /// Seconds until the person presses Enter, or closes their menu.
    person: Option<u32>,
    turn_lengths: VecDeque<u32>,
    /// Replies so far.
    replies: usize,
    clears: u32,
}

impl Agent {
    fn screen(&self) -> Verdict {
        let screen = match &self.input {
            _ if self.busy_seconds > 0 => working(),
            Some(text) => idle().with_draft(text),
            None if self.person.is_some() => dialog(Kind::Menu),
            None => idle(),
        };
        // Drafts and dialogs push the transcript about.
        let fingerprint = format!(
            "{} {} {}",
            self.prompts.len(),
            self.replies,
            !self.is_free()
        );
        Verdict {
            fingerprint,
            last_prompt: self.prompts.last().cloned(),
            ..screen
        }
    }

    fn is_free(&self) -> bool {
        self.busy_seconds == 0 && self.input.is_none() && self.person.is_none()
    }

    fn submit(&mut self, text: String) {
        if text == "/clear" {
            assert_eq!(
                self.prompts.last().map(|it| &**it),
                Some(HAND_OFF),
                "no hand-off: {:?}",
                self.prompts
            );
            self.clears += 1;
        } else {
            self.busy_seconds = self.turn_lengths.pop_front().unwrap_or(2);
        }
        self.prompts.push(text);
    }

    fn pass_a_second(&mut self) {
        self.replies += usize::from(self.busy_seconds > 0);
        self.busy_seconds = self.busy_seconds.saturating_sub(1);
        if self.person == Some(0) {
            self.input
                .take()
                .into_iter()
                .for_each(|text| self.submit(text));
        }
        self.person = self.person.and_then(|seconds| seconds.checked_sub(1));
    }

    fn own_task(&self) -> String {
        format!("a person's task {}", self.prompts.len())
    }

    fn begin_draft(&mut self) {
        if self.is_free() {
            (self.input, self.person) = (Some(self.own_task()), Some(2));
        }
    }

    fn send(&mut self, text: String, typed: bool, fate: Fate) {
        assert_eq!(
            (&self.input, self.busy_seconds, self.person),
            (&typed.then(|| text.clone()), 0, None)
        );
        match fate {
            Fate::Refused => {}
            Fate::LosesEnter => self.input = Some(text),
            Fate::Preempted if !typed => self.begin_draft(),
            // Until the transcript has shown a hand-off, such a prompt looks like any unrelated recorded screen.
            Fate::PreemptedUnseen if !typed && self.prompts.iter().any(|it| it == HAND_OFF) => {
                self.submit(self.own_task())
            }
            Fate::MenuOpens if !typed => self.person = Some(20),
            _ => {
                self.input = None;
                self.submit(text);
            }
        }
    }
}

fn run(turn_lengths: Vec<u32>, fates: Vec<Fate>, drafts: &[u32]) -> Agent {
    let mut sim = Sim::new(&[
        &format!("update_prompt={HAND_OFF}"),
        "kickstart_prompt=Carry on.",
        "max_cycles=0",
    ]);
    let mut agent = Agent {
        turn_lengths: turn_lengths.into(),
        ..Agent::default()
    };
    let (mut fates, mut unseen) = (VecDeque::from(fates), 0);
    for second in 0..7200 {
        if fates.is_empty() && agent.clears >= 5 {
            return agent;
        }
        sim.now = sim.now + Period::seconds(1);
        agent.pass_a_second();
        if drafts.contains(&second) {
            agent.begin_draft();
        }
        for action in sim.show(agent.screen()).actions {
            let Action::Type { text, typed, .. } = action else {
                panic!("{action:?}")
            };
            let fate = fates.pop_front().unwrap_or(Fate::Arrives);
            // More of these look like an agent that prompts itself, which must not hold the cycle for ever.
            unseen += u32::from(matches!(fate, Fate::PreemptedUnseen));
            let is_spent = matches!(fate, Fate::PreemptedUnseen) && unseen > 2;
            agent.send(text, typed, if is_spent { Fate::Arrives } else { fate });
        }
    }
    panic!("stalled after {:?}: {:#?}", agent.prompts, sim.state);
}

fn turn_lengths() -> impl Strategy<Value = Vec<u32>> {
    vec(select(vec![0, 0, 1, 2, 7, 40]), 0..30)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_prompt_arrives_once_and_in_order(
        turn_lengths in turn_lengths(),
        // A third failure of one prompt would abandon its cycle.
        mishaps in vec(vec(select(vec![Fate::LosesEnter, Fate::MenuOpens]), 0..3), 0..10),
    ) {
        let fates = mishaps.into_iter().flat_map(|it| it.into_iter().chain([Fate::Arrives])).collect();
        let agent = run(turn_lengths, fates, &[]);
        let expected = [HAND_OFF, "/clear", "/init", "Carry on."].into_iter().cycle().take(agent.prompts.len());
        prop_assert_eq!(agent.prompts, expected.collect::<Vec<_>>());
    }

    #[test]
    fn cycles_go_on_and_no_clear_goes_out_without_a_finished_hand_off(
        turn_lengths in turn_lengths(),
        fates in vec(prop_oneof![Just(Fate::Arrives), select(vec![
            Fate::Refused, Fate::LosesEnter, Fate::Preempted, Fate::PreemptedUnseen, Fate::MenuOpens,
        ])], 0..25),
        drafts in vec(0..200u32, 0..10),
    ) {
        run(turn_lengths, fates, &drafts);
    }
}
