//! A regular expression that is compiled when it is first used.
//!
//! `detect` often reads one screen and exits, and building a `Regex` for each pattern would take ten times as long as
//! the `tmux capture-pane` that feeds it. So a pattern is left alone until a text holds a literal that it needs. It
//! then runs on the `regex` crate's backtracker, which is quick to build, until it has been used often.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use regex::{Regex, RegexBuilder};
use regex_automata::nfa::thompson::Compiler;
use regex_automata::nfa::thompson::backtrack::BoundedBacktracker;
use regex_automata::util::syntax;

use super::needles;

const MOST_COMPILED_BYTES: usize = 1 << 20;
/// The full build costs about as much as this many searches for needles, or a tenth as many runs of the backtracker.
const FULL_BUILD_COST: u32 = 2000;
const BACKTRACKER_COST: u32 = 10;
/// About the rows of one dialog.
const MOST_RECALLED_TEXTS: usize = 24;
const MOST_RECALLED_BYTES: usize = 4096;

thread_local! {
    /// Setting up its tables costs more than compiling most patterns, so all patterns share one.
    static COMPILER: Compiler = {
        let mut compiler = Compiler::new();
        compiler.syntax(syntax::Config::new().multi_line(true));
        compiler
    };
}

/// Where a match's first and last groups are. With no groups, both are the whole match.
#[derive(Clone, Debug, PartialEq)]
pub struct Groups {
    pub first: Range<usize>,
    pub last: Range<usize>,
}

impl Groups {
    fn of(mut spans: impl Iterator<Item = Range<usize>>) -> Option<Self> {
        let whole = spans.next()?;
        let first = spans.next().unwrap_or(whole);
        Some(Self {
            last: spans.last().unwrap_or(first.clone()),
            first,
        })
    }
}

#[derive(Debug, Default)]
pub struct LazyRegex {
    source: String,
    needles: OnceLock<Option<Vec<String>>>,
    quick: OnceLock<Option<Box<BoundedBacktracker>>>,
    /// For a text of one row, where `^` can only be its start. Most rows are then refused at their first character.
    full_for_row: OnceLock<Option<Regex>>,
    full: OnceLock<Option<Regex>>,
    spent: AtomicU32,
    /// The last texts that matched, newest first, each with its matches.
    recent: Mutex<VecDeque<(String, Vec<Groups>)>>,
}

enum RegexEngine<'a> {
    Quick(&'a BoundedBacktracker),
    Full(&'a Regex),
}

impl LazyRegex {
    pub fn new(source: String) -> Self {
        Self {
            source,
            ..Self::default()
        }
    }

    pub fn compile(&self, multi_line: bool) -> Result<Regex, regex::Error> {
        RegexBuilder::new(&self.source)
            .multi_line(multi_line)
            .size_limit(MOST_COMPILED_BYTES)
            .build()
    }

    /// `None` if the pattern cannot match this text.
    fn engine(&self, text: &str) -> Option<RegexEngine<'_>> {
        let has_rows = memchr::memchr(b'\n', text.as_bytes()).is_some();
        let full = if has_rows {
            &self.full
        } else {
            &self.full_for_row
        };
        if let Some(regex) = full.get() {
            return regex.as_ref().map(RegexEngine::Full);
        }
        if self.spent.fetch_add(1, Ordering::Relaxed) < FULL_BUILD_COST {
            let needles = self
                .needles
                .get_or_init(|| needles::of_source(&self.source));
            if let Some(needles) = needles
                && !needles.iter().any(|needle| text.contains(needle))
            {
                return None;
            }
            let build = || {
                let nfa = COMPILER.with(|compiler| compiler.build(&self.source).ok())?;
                BoundedBacktracker::new_from_nfa(nfa).ok().map(Box::new)
            };
            if let Some(quick) = self.quick.get_or_init(build)
                && text.len() < quick.max_haystack_len()
            {
                self.spent.fetch_add(BACKTRACKER_COST, Ordering::Relaxed);
                return Some(RegexEngine::Quick(quick));
            }
        }
        full.get_or_init(|| self.compile(has_rows).ok())
            .as_ref()
            .map(RegexEngine::Full)
    }

    pub fn is_match(&self, text: &str) -> bool {
        match self.engine(text) {
            Some(RegexEngine::Quick(quick)) => {
                quick.try_is_match(&mut quick.create_cache(), text) == Ok(true)
            }
            Some(RegexEngine::Full(regex)) => regex.is_match(text),
            None => false,
        }
    }

    pub fn matches(&self, text: &str) -> Vec<Groups> {
        match self.engine(text) {
            Some(RegexEngine::Quick(quick)) => quick
                .try_captures_iter(&mut quick.create_cache(), text)
                .map_while(|groups| {
                    Groups::of(groups.ok()?.iter().flatten().map(|span| span.range()))
                })
                .collect(),
            // Most texts have no match, and that is the quickest thing to learn.
            Some(RegexEngine::Full(regex)) if !regex.is_match(text) => Vec::new(),
            Some(RegexEngine::Full(regex)) => self.recall_or_find(regex, text),
            None => Vec::new(),
        }
    }

    /// Finding where the matches are is slow, and most of a screen is the same as at the last look.
    fn recall_or_find(&self, regex: &Regex, text: &str) -> Vec<Groups> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, matches)) = recent.iter().find(|(known, _)| known == text) {
            return matches.clone();
        }
        let matches = find_all(regex, text);
        if text.len() <= MOST_RECALLED_BYTES {
            recent.truncate(MOST_RECALLED_TEXTS - 1);
            recent.push_front((text.to_owned(), matches.clone()));
        }
        matches
    }
}

fn find_all(regex: &Regex, text: &str) -> Vec<Groups> {
    // Groups take a slower engine to find.
    if regex.captures_len() == 1 {
        let wholes = regex.find_iter(text).map(|whole| whole.range());
        return wholes
            .map_while(|whole| Groups::of([whole].into_iter()))
            .collect();
    }
    regex
        .captures_iter(text)
        .map_while(|groups| Groups::of(groups.iter().flatten().map(|group| group.range())))
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "a", "ab", "❯", " ", "^", "$", r"\A", r"\z", r"\n", ".", "(.*)", "(a|❯)", "(b)?", "(?:ab|)", "[ab]", "[^a]", "[^❯]", "[é-❯]", "a*",
        "b+", "|", "(?i:A)", r"\b", "[❯─]{2}", "?", "*", "+", "{0,1}", "{2}", "(", ")", "[", "]", "(?i)", "-", r"\]", r"\x61",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]

        #[test]
        fn no_shortcut_changes_a_match(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..6),
            texts in prop::collection::vec("[abA❯─é🎉 \n\\]]{0,12}", 2),
        ) {
            let lazy = LazyRegex::new(pieces.concat());
            let plain = lazy.compile(true).ok();
            for spent in [0, FULL_BUILD_COST, FULL_BUILD_COST] {
                for text in &texts {
                    lazy.spent.store(spent, Ordering::Relaxed);
                    let matches = plain.as_ref().map_or(Vec::new(), |it| find_all(it, text));
                    prop_assert_eq!(lazy.is_match(text), !matches.is_empty());
                    prop_assert_eq!(lazy.matches(text), matches);
                }
            }
        }
    }

    #[test]
    fn a_text_too_long_for_the_backtracker_still_matches() {
        assert!(LazyRegex::new("a.*b$".into()).is_match(&format!("a{}b", "x".repeat(1 << 20))));
    }
}
