//! Regular expressions for a process that may read only one screen. Building a `Regex` costs more than that
//! whole reading, so work is put off in steps: nothing until a text holds a literal that every match needs,
//! then a bare automaton, and the optimised `Regex` only once the pattern has been used often.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use regex::{Regex, RegexBuilder};
use regex_automata::nfa::thompson::Compiler;
use regex_automata::nfa::thompson::backtrack::BoundedBacktracker;
use regex_syntax::ParserBuilder;

use super::needles;
use super::utf8::over_bytes;

const MOST_COMPILED_BYTES: usize = 1 << 20;
const USES_BEFORE_OPTIMISING: u32 = 200;

thread_local! {
    /// Its tables are dearer to set up than most patterns are to compile.
    static COMPILER: Compiler = Compiler::new();
}

/// Where a match's first and last groups are. With no groups, both are the whole match.
#[derive(Debug, PartialEq)]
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
pub struct Matcher {
    source: String,
    needles: OnceLock<Option<Vec<String>>>,
    bare: OnceLock<Option<Box<BoundedBacktracker>>>,
    optimised: OnceLock<Option<Regex>>,
    uses: AtomicU32,
}

enum Engine<'a> {
    Bare(&'a BoundedBacktracker),
    Optimised(&'a Regex),
}

impl Matcher {
    pub fn new(source: String) -> Self {
        Self {
            source,
            ..Self::default()
        }
    }

    pub fn compile(&self) -> Result<Regex, regex::Error> {
        RegexBuilder::new(&self.source)
            .multi_line(true)
            .size_limit(MOST_COMPILED_BYTES)
            .build()
    }

    /// `None` if the pattern cannot match this text.
    fn engine(&self, text: &str) -> Option<Engine<'_>> {
        if let Some(regex) = self.optimised.get() {
            return regex.as_ref().map(Engine::Optimised);
        }
        let needles = self
            .needles
            .get_or_init(|| needles::of_source(&self.source));
        if needles
            .as_ref()
            .is_some_and(|needles| !needles.iter().any(|needle| text.contains(needle)))
        {
            return None;
        }
        let build = || {
            let hir = over_bytes(
                &ParserBuilder::new()
                    .multi_line(true)
                    .build()
                    .parse(&self.source)
                    .ok()?,
            );
            BoundedBacktracker::new_from_nfa(COMPILER.with(|it| it.build_from_hir(&hir).ok())?)
                .ok()
                .map(Box::new)
        };
        let is_rare = self.uses.fetch_add(1, Ordering::Relaxed) < USES_BEFORE_OPTIMISING;
        match self.bare.get_or_init(build) {
            Some(bare) if is_rare && text.len() < bare.max_haystack_len() => {
                Some(Engine::Bare(bare))
            }
            _ => self
                .optimised
                .get_or_init(|| self.compile().ok())
                .as_ref()
                .map(Engine::Optimised),
        }
    }

    pub fn is_match(&self, text: &str) -> bool {
        match self.engine(text) {
            Some(Engine::Bare(bare)) => bare
                .try_is_match(&mut bare.create_cache(), text)
                .is_ok_and(|found| found),
            Some(Engine::Optimised(regex)) => regex.is_match(text),
            None => false,
        }
    }

    pub fn matches(&self, text: &str) -> Vec<Groups> {
        match self.engine(text) {
            Some(Engine::Bare(bare)) => bare
                .try_captures_iter(&mut bare.create_cache(), text)
                .map_while(|groups| {
                    Groups::of(groups.ok()?.iter().flatten().map(|span| span.range()))
                })
                .collect(),
            Some(Engine::Optimised(regex)) if regex.captures_len() == 1 => regex
                .find_iter(text)
                .map(|whole| Groups {
                    first: whole.range(),
                    last: whole.range(),
                })
                .collect(),
            Some(Engine::Optimised(regex)) if regex.is_match(text) => regex
                .captures_iter(text)
                .map_while(|groups| Groups::of(groups.iter().flatten().map(|group| group.range())))
                .collect(),
            _ => Vec::new(),
        }
    }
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
        #![proptest_config(ProptestConfig { cases: 6000, ..crate::seeded() })]

        #[test]
        fn no_shortcut_changes_a_match(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..6),
            text in "[abA❯─é🎉 \n\\]]{0,12}",
        ) {
            let (lazy, plain) = (Matcher::new(pieces.concat()), Matcher::new(pieces.concat()));
            plain.optimised.get_or_init(|| plain.compile().ok());
            prop_assert_eq!(lazy.is_match(&text), plain.is_match(&text));
            prop_assert_eq!(lazy.matches(&text), plain.matches(&text));
        }
    }

    #[test]
    fn a_text_too_long_for_the_bare_automaton_still_matches() {
        assert!(Matcher::new("a.*b$".into()).is_match(&format!("a{}b", "x".repeat(1 << 20))));
    }
}
