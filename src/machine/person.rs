//! A person at the same terminal: their keys hold the loop, and their prompt outdates a hand-off.

use super::echo::{begins_as, is_other_than};
use super::screen::shows_a_turn;
use super::{Machine, Step};
use crate::verdict::{AgentState, Kind, Verdict};

/// An agent can give itself prompts too, so without a sight of the person a hand-off is repeated only this often.
const MOST_REPEATS: u32 = 3;

impl Machine<'_> {
    pub(super) fn on_typing(&mut self) {
        self.state.hold_until = self
            .state
            .hold_until
            .max(self.now + self.config.typing_hold);
        self.state.quiet_since = self.now;
        self.state.person_seen = true;
        self.doubt_delivery();
        self.cancel_quiet_timers();
    }

    fn shows_persons_draft(&self) -> bool {
        self.state.screen.draft == Some(true) && !self.draft_is_ours()
    }

    /// A draft at the prompt, or a menu that no turn has opened.
    pub(super) fn person_has_the_keys(&self) -> bool {
        let screen = &self.state.screen;
        screen.is_at_prompt() && self.shows_persons_draft()
            || screen.state == AgentState::Blocked
                && screen.kind == Some(Kind::Menu)
                && !screen.dismissible
    }

    pub(super) fn watch_for_person(&mut self, old: &Verdict) {
        let screen = &self.state.screen;
        let hand_off = self.text_of(Step::Update).unwrap_or_default();
        let known = self.state.newest_prompt.as_ref();
        let is_followed =
            self.state.person_seen || known.is_some_and(|it| begins_as(it, &hand_off));
        let took_a_prompt = match &screen.last_prompt {
            Some(prompt) => is_followed && Some(prompt) != known && self.is_anothers_task(prompt),
            None => {
                let left_the_box =
                    old.is_at_prompt() && old.draft == Some(true) && screen.draft != Some(true);
                self.state.person_seen && left_the_box && shows_a_turn(screen)
            }
        };
        if let Some(prompt) = &screen.last_prompt {
            self.state.newest_prompt = Some(prompt.clone());
        }
        if took_a_prompt {
            self.outdate_hand_off();
        }
        self.state.person_seen |= self.shows_persons_draft();
    }

    pub(super) fn is_anothers_task(&self, prompt: &str) -> bool {
        let mut ours = [Step::Update, Step::Continue]
            .into_iter()
            .filter_map(|step| self.text_of(step));
        !prompt.starts_with('/') && ours.all(|text| is_other_than(prompt, &text))
    }

    pub(super) fn outdate_hand_off(&mut self) {
        let Some(cycle) = self.state.cycle.as_mut().filter(|cycle| !cycle.outdated) else {
            return;
        };
        cycle.outdated_unseen = cycle
            .outdated_unseen
            .saturating_add(u32::from(!self.state.person_seen));
        cycle.outdated = self.state.person_seen || cycle.outdated_unseen <= MOST_REPEATS;
    }
}
