//! Finding the tasks of a frozen list in their file, which an agent or a person may have edited since.
//!
//! The surest evidence is used first, and what it pairs becomes a landmark for the rest. A task stays unpaired where
//! two readings are equally good, because a missing tick costs less than a wrong one.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::{Contents, words_in};
use crate::policy::backlog::{Section, Task, TaskList, TaskStatus};

/// Bounds on comparing each task that is left with each entry that is left.
const MAX_COMPARISONS: usize = 100_000;
const MAX_ROUNDS: usize = 8;

/// What is compared of a task.
struct Features<'a> {
    title: &'a str,
    title_words: Vec<String>,
    /// Without boxes, since marking changes those.
    body: String,
    headings: &'a [String],
    /// Its key, unless that was made from its title or its position.
    own_id: Option<&'a str>,
    is_done: bool,
    /// The nearest paired tasks above and below it, by their index among the frozen ones.
    above: Option<usize>,
    below: Option<usize>,
    /// Its index on the other side.
    partner: Option<usize>,
}

impl<'a> Features<'a> {
    fn of(task: &'a Task, has_own_id: bool, sections: &'a [Section]) -> Self {
        let goal = &task.goal;
        let (title, rest) = goal
            .main_goal
            .split_once('\n')
            .unwrap_or((&goal.main_goal, ""));
        let texts = goal
            .details
            .iter()
            .chain(&goal.subtasks)
            .map(String::as_str);
        let mut body: Vec<_> = texts.chain([rest]).flat_map(words_in).collect();
        body.retain(|word| word != "x");
        // Numbers in front change when a task is added above.
        let is_number = |word: &String| word.chars().all(|c| c.is_ascii_digit());
        let section = task.section.and_then(|index| sections.get(index));
        Self {
            title,
            title_words: words_in(title).into_iter().skip_while(is_number).collect(),
            body: body.join(" "),
            headings: section.map_or(&[][..], |section| &section.headings),
            own_id: has_own_id.then_some(task.key.as_str()),
            is_done: task.status == TaskStatus::Done,
            above: None,
            below: None,
            partner: None,
        }
    }
}

/// For each entry of the file, the task of the list that it is.
pub(super) fn tasks_of<'a>(list: &'a TaskList, contents: &Contents) -> Vec<Option<&'a Task>> {
    let all = list.before_narrowing.as_ref().unwrap_or(&list.tasks);
    let mut tasks: Vec<_> = all.iter().collect();
    tasks.sort_by_key(|task| task.position);
    // A list that was stored without its headings says nothing about them.
    let sections = if list.sections.is_empty() {
        &[][..]
    } else {
        &contents.sections
    };
    let entries = contents.entries.iter();
    let mut sides = Sides {
        old: tasks
            .iter()
            .map(|task| Features::of(task, true, &list.sections))
            .collect(),
        new: entries
            .map(|entry| Features::of(&entry.task, entry.has_own_id, sections))
            .collect(),
    };
    sides.pair_all();
    sides
        .new
        .iter()
        .map(|entry| entry.partner.map(|index| tasks[index]))
        .collect()
}

/// The frozen tasks and the file's present entries, each in file order.
struct Sides<'a> {
    old: Vec<Features<'a>>,
    new: Vec<Features<'a>>,
}

impl<'a> Sides<'a> {
    fn pair_all(&mut self) {
        let (single, several, any) = (|count| count == 1, |count| count > 1, |_| true);
        self.pair_by(single, |task| {
            Some((task.own_id?, task.title, task.body.clone()))
        });
        self.pair_by(single, |task| {
            (!task.body.is_empty()).then(|| (task.title, task.body.clone()))
        });
        self.pair_unique_titles();
        self.pair_by(any, |task| {
            Some((
                task.title,
                task.body.clone(),
                task.headings,
                task.above,
                task.below,
            ))
        });
        self.pair_unique_titles();
        for _ in 0..MAX_ROUNDS {
            if !self.pair_by_clues() {
                break;
            }
        }
        // As many tasks of one title as before were edited where they stand, or moved together.
        self.pair_by(several, |task| {
            Some((task.title, task.headings, task.above, task.below))
        });
        self.pair_by(several, |task| {
            Some((task.title, task.body.clone(), task.headings))
        });
        self.pair_by(several, |task| {
            Some((task.title, task.body.clone(), task.above, task.below))
        });
    }

    /// A title alone is not enough if the task's body now stands under another one.
    fn pair_unique_titles(&mut self) {
        let bodies = |side: &[Features]| -> HashSet<String> {
            unpaired(side).map(|(_, task)| task.body.clone()).collect()
        };
        let mut doubtful = &bodies(&self.old) & &bodies(&self.new);
        doubtful.remove("");
        let tasks = unpaired(&self.old).filter(|(_, task)| doubtful.contains(&task.body));
        let doubtful: HashSet<&'a str> = tasks.map(|(_, task)| task.title).collect();
        self.pair_by(
            |count| count == 1,
            |task| (!doubtful.contains(task.title)).then_some(task.title),
        );
    }

    /// Pairs, in their order, the tasks that share a key, if both sides have the same wanted number of them.
    fn pair_by<Key: Eq + Hash>(
        &mut self,
        is_wanted: impl Fn(usize) -> bool,
        key_of: impl Fn(&Features<'a>) -> Option<Key>,
    ) {
        let mut groups: HashMap<Key, [Vec<usize>; 2]> = HashMap::new();
        for (number, side) in [&self.old, &self.new].into_iter().enumerate() {
            for (index, task) in unpaired(side) {
                if let Some(key) = key_of(task) {
                    groups.entry(key).or_default()[number].push(index);
                }
            }
        }
        let mut pairs = Vec::new();
        for [olds, news] in groups.into_values() {
            let group = || olds.iter().copied().zip(news.iter().copied());
            // If a tick from before the run is not where it was, the order has changed.
            let has_lost_tick =
                group().any(|(old, new)| self.old[old].is_done && !self.new[new].is_done);
            if olds.len() == news.len()
                && is_wanted(olds.len())
                && !(has_lost_tick && olds.len() > 1)
            {
                pairs.extend(group());
            }
        }
        self.join(&pairs);
    }

    /// Pairs a task and an entry if each fits the other better than any rival does. Returns whether any did.
    fn pair_by_clues(&mut self) -> bool {
        if unpaired(&self.old).count() * unpaired(&self.new).count() > MAX_COMPARISONS {
            return false;
        }
        let entries: Vec<_> = unpaired(&self.new).collect();
        let (mut of_old, mut of_new) = (
            vec![Vec::new(); self.old.len()],
            vec![Vec::new(); self.new.len()],
        );
        for (old, task) in unpaired(&self.old) {
            for &(new, entry) in &entries {
                if let Some(clues) = Clues::between(task, entry) {
                    of_old[old].push((new, clues));
                    of_new[new].push((old, clues));
                }
            }
        }
        let mut pairs = Vec::new();
        for (old, candidates) in of_old.iter().enumerate() {
            if let Some(new) = best_of(candidates)
                && best_of(&of_new[new]) == Some(old)
            {
                pairs.push((old, new));
            }
        }
        self.join(&pairs);
        !pairs.is_empty()
    }

    fn join(&mut self, pairs: &[(usize, usize)]) {
        for &(old, new) in pairs {
            (self.old[old].partner, self.new[new].partner) = (Some(new), Some(old));
        }
        note_landmarks(&mut self.old, |index, task| task.partner.and(Some(index)));
        note_landmarks(&mut self.new, |_, entry| entry.partner);
    }
}

fn unpaired<'s, 'a>(side: &'s [Features<'a>]) -> impl Iterator<Item = (usize, &'s Features<'a>)> {
    side.iter()
        .enumerate()
        .filter(|(_, task)| task.partner.is_none())
}

fn note_landmarks(side: &mut [Features], landmark: impl Fn(usize, &Features) -> Option<usize>) {
    let (mut above, mut below) = (None, None);
    for (index, task) in side.iter_mut().enumerate() {
        task.above = above;
        above = landmark(index, task).or(above);
    }
    for (index, task) in side.iter_mut().enumerate().rev() {
        task.below = below;
        below = landmark(index, task).or(below);
    }
}

/// The ways in which a task and an entry agree.
#[derive(Clone, Copy, PartialEq)]
struct Clues {
    title: bool,
    /// Both have the same body, and it is not empty.
    body: bool,
    id: bool,
    weaker: [bool; 5],
}

impl Clues {
    /// `None` if the entry cannot be this task.
    fn between(task: &Features, entry: &Features) -> Option<Self> {
        let (above, below) = (task.above == entry.above, task.below == entry.below);
        let (same_body, same_headings) = (task.body == entry.body, task.headings == entry.headings);
        let clues = Self {
            title: task.title == entry.title,
            body: same_body && !task.body.is_empty(),
            id: task.own_id == entry.own_id,
            weaker: [same_body, same_headings, above, below, task.is_done],
        };
        let is_reworded = || {
            let is_in_place = (above || below) && same_headings;
            (clues.body || is_in_place || above && below)
                && are_alike(&task.title_words, &entry.title_words)
        };
        // Many tasks have no other body than the same check, so that says nothing of a wholly new title.
        let is_renamed = clues.body && above && below && !task.body.starts_with("check ");
        let has_lost_tick = task.is_done && !entry.is_done;
        (!has_lost_tick && (clues.title || clues.id || is_renamed || is_reworded()))
            .then_some(clues)
    }

    /// Whether these hold all the rival's clues and more, or a strong one where the rival has none.
    fn beat(self, rival: Self) -> bool {
        let strong = |clues: Self| [clues.title, clues.body, clues.id];
        let all = |clues: Self| strong(clues).into_iter().chain(clues.weaker);
        let has_all = all(self).zip(all(rival)).all(|(own, other)| own || !other);
        has_all && self != rival || strong(self).contains(&true) && !strong(rival).contains(&true)
    }
}

fn best_of(candidates: &[(usize, Clues)]) -> Option<usize> {
    let best = candidates
        .iter()
        .reduce(|best, next| if next.1.beat(best.1) { next } else { best })?;
    let beats_all = candidates
        .iter()
        .all(|rival| rival.0 == best.0 || best.1.beat(rival.1));
    beats_all.then_some(best.0)
}

/// Whether words were only added or only removed, or one had a typing mistake. Another word makes another task.
fn are_alike(before: &[String], after: &[String]) -> bool {
    let only_in = |words: &[String], others: &[String]| -> Vec<String> {
        words
            .iter()
            .filter(|word| !others.contains(word))
            .cloned()
            .collect()
    };
    match (&only_in(before, after)[..], &only_in(after, before)[..]) {
        _ if before.is_empty() || after.is_empty() => false,
        ([], _) => true,
        (removed, []) => removed.len() * 2 <= before.len(),
        ([old], [new]) => {
            let is_word =
                |word: &str| (3..40).contains(&word.len()) && word.chars().all(char::is_alphabetic);
            is_word(old) && is_word(new) && strsim::damerau_levenshtein(old, new) == 1
        }
        _ => false,
    }
}
