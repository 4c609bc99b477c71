//! A profile's regular expressions. Compiling one costs more than reading a screen, so a pattern is compiled
//! only once a text holds a literal that every match needs.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::hue::Hue;

const MOST_SOURCE_BYTES: usize = 4096;
const MOST_COMPILED_BYTES: usize = 1 << 20;

thread_local! {
    /// Serde passes no context down, and only an error raised while a value is read gets its line number.
    static CHECKING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `parse` with every pattern compiled as it is read.
pub fn checking<T>(parse: impl FnOnce() -> T) -> T {
    CHECKING.set(true);
    let parsed = parse();
    CHECKING.set(false);
    parsed
}

/// `^` and `$` match at each row. Written as a string, or as a list of alternatives.
#[derive(Debug)]
pub struct Pattern {
    source: String,
    needles: OnceLock<Option<Vec<String>>>,
    regex: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn new(source: impl Into<String>) -> Self {
        Self { source: source.into(), needles: OnceLock::new(), regex: OnceLock::new() }
    }

    fn read<E: de::Error>(source: String) -> Result<Self, E> {
        let pattern = Self::new(source);
        if CHECKING.get() {
            if pattern.source.len() > MOST_SOURCE_BYTES {
                return Err(E::custom(format!("the pattern is over the limit of {MOST_SOURCE_BYTES} bytes; split it")));
            }
            pattern.compile().map_err(E::custom)?;
        }
        Ok(pattern)
    }

    fn compile(&self) -> Result<Regex, regex::Error> {
        RegexBuilder::new(&self.source).multi_line(true).size_limit(MOST_COMPILED_BYTES).build()
    }

    /// `None` if the pattern cannot match this text.
    fn regex_for(&self, text: &str) -> Option<&Regex> {
        let needles = self.needles.get_or_init(|| needles(&regex_syntax::parse(&self.source).ok()?));
        if needles.as_ref().is_some_and(|needles| !needles.iter().any(|needle| text.contains(needle))) {
            return None;
        }
        self.regex.get_or_init(|| self.compile().ok()).as_ref()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex_for(text).is_some_and(|regex| regex.is_match(text))
    }

    /// For each match, the first and the last of its groups that took part. With none, both are all of it.
    fn groups<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + 'a {
        self.regex_for(text).into_iter().flat_map(|regex| regex.captures_iter(text)).map(|groups| {
            let mut parts = groups.iter().skip(1).flatten().map(|group| group.range());
            let first = parts.next().unwrap_or_else(|| groups.get_match().range());
            (first.clone(), parts.last().unwrap_or(first))
        })
    }

    /// For each match: its last group, or else all of it.
    pub fn spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.groups(text).map(|(_, last)| last)
    }

    pub fn span(&self, text: &str) -> Option<Range<usize>> {
        self.spans(text).next()
    }
}

/// Literals of which every match holds at least one.
fn needles(hir: &Hir) -> Option<Vec<String>> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(vec![String::from_utf8(literal.0.to_vec()).ok()?]),
        HirKind::Class(Class::Unicode(class)) => {
            let members = class.iter().flat_map(|range| range.start()..=range.end());
            Some(members.take(13).map(String::from).collect::<Vec<_>>()).filter(|members| members.len() < 13)
        }
        HirKind::Capture(group) => needles(&group.sub),
        HirKind::Repetition(repeat) if repeat.min > 0 => needles(&repeat.sub),
        HirKind::Alternation(branches) => Some(branches.iter().map(needles).collect::<Option<Vec<_>>>()?.concat()),
        HirKind::Concat(parts) => {
            let rarity = |needles: &Vec<String>| needles.iter().map(|needle| needle.trim().len()).min();
            parts.iter().filter_map(needles).max_by_key(rarity)
        }
        _ => None,
    }
}

/// A pattern, with what must not be there and the colour that the match must have.
#[derive(Debug, Default, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Test {
    #[serde(rename = "match")]
    wanted: Option<Pattern>,
    not: Option<Pattern>,
    hue: Vec<Hue>,
    /// Whether `hue` counts as met on a screen without colours.
    plain: bool,
}

impl Test {
    /// `hue_at` gives the hue of a byte of the text, if the screen has colours.
    pub fn find(&self, text: &str, hue_at: impl Fn(usize) -> Option<Hue>) -> Option<Range<usize>> {
        let has_hue = |span: &Range<usize>| {
            self.hue.is_empty() || hue_at(span.start).map_or(self.plain, |hue| self.hue.contains(&hue))
        };
        let span = match &self.wanted {
            Some(pattern) => pattern.groups(text).find(|(first, _)| has_hue(first)).map(|(_, last)| last),
            None => Some(0..text.len()).filter(has_hue),
        };
        span.filter(|_| !self.forbids(text))
    }

    /// For the shape of a row, where colour plays no part.
    pub fn fits(&self, text: &str) -> bool {
        self.wanted.as_ref().is_none_or(|pattern| pattern.is_match(text)) && !self.forbids(text)
    }

    fn forbids(&self, text: &str) -> bool {
        self.not.as_ref().is_some_and(|pattern| pattern.is_match(text))
    }
}

/// Whether there is a test, and the text fits it.
pub fn fits(test: &Option<Test>, text: &str) -> bool {
    test.as_ref().is_some_and(|test| test.fits(text))
}

struct PatternVisitor;

impl<'de> Visitor<'de> for PatternVisitor {
    type Value = Pattern;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a regular expression, or a list of them")
    }

    fn visit_str<E: de::Error>(self, source: &str) -> Result<Pattern, E> {
        Pattern::read(source.to_owned())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Pattern, A::Error> {
        let branches = Vec::<Pattern>::deserialize(SeqAccessDeserializer::new(list))?;
        if branches.is_empty() {
            return Err(de::Error::invalid_length(0, &self));
        }
        Pattern::read(branches.iter().map(|branch| format!("(?:{})", branch.source)).collect::<Vec<_>>().join("|"))
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PatternVisitor)
    }
}

struct TestVisitor;

impl<'de> Visitor<'de> for TestVisitor {
    type Value = Test;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a regular expression, a list of them, or a table with `match`, `not`, `hue` and `plain`")
    }

    fn visit_str<E: de::Error>(self, source: &str) -> Result<Test, E> {
        Ok(Test { wanted: Some(PatternVisitor.visit_str(source)?), ..Test::default() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Test, A::Error> {
        Ok(Test { wanted: Some(PatternVisitor.visit_seq(list)?), ..Test::default() })
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Test, A::Error> {
        Test::deserialize(MapAccessDeserializer::new(table))
    }
}

impl<'de> Deserialize<'de> for Test {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TestVisitor)
    }
}
