//! A profile's patterns, and the tests made of them.
//!
//! A *pattern* is a regular expression, or a list of alternatives. Each is compiled when a text first holds one of
//! its needles, because one screen needs only a few of them. A *test* adds what must not be there, and the colour that a
//! match must have.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use regex::{Captures, Regex, RegexBuilder};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::hue::Hue;
use super::needles;

const MAX_SOURCE_BYTES: usize = 4096;
const MAX_COMPILED_BYTES: usize = 1 << 20;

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

/// Where a match's first and last groups are. With no groups, both are the whole match.
struct Groups {
    first: Range<usize>,
    last: Range<usize>,
}

impl Groups {
    fn of(captures: Captures) -> Self {
        let mut groups = captures.iter().skip(1).flatten();
        let first = groups.next().unwrap_or(captures.get_match());
        Self {
            first: first.range(),
            last: groups.last().unwrap_or(first).range(),
        }
    }
}

#[derive(Debug, Default)]
struct Alternative {
    source: String,
    needles: OnceLock<Option<Vec<String>>>,
    regex: OnceLock<Option<Regex>>,
}

impl Alternative {
    fn compile(&self) -> Result<Regex, regex::Error> {
        RegexBuilder::new(&self.source)
            .multi_line(true)
            .size_limit(MAX_COMPILED_BYTES)
            .build()
    }

    /// The regular expression, if it matches. Most texts have no match, and that is the quickest thing to learn.
    fn matching(&self, text: &str) -> Option<&Regex> {
        if self.regex.get().is_none()
            && let Some(needles) = self
                .needles
                .get_or_init(|| needles::of_source(&self.source))
            && !needles.iter().any(|needle| text.contains(needle))
        {
            return None;
        }
        let regex = self.regex.get_or_init(|| self.compile().ok()).as_ref()?;
        regex.is_match(text).then_some(regex)
    }
}

/// `^` and `$` match at each row. Written as a string, or as a list of alternatives.
#[derive(Debug)]
pub struct Pattern(Vec<Alternative>);

impl Pattern {
    pub fn new(source: impl Into<String>) -> Self {
        Self(vec![Alternative {
            source: source.into(),
            ..Alternative::default()
        }])
    }

    fn read<E: de::Error>(source: &str) -> Result<Self, E> {
        let pattern = Self::new(source);
        if CHECKING.get() {
            if source.len() > MAX_SOURCE_BYTES {
                return Err(E::custom(format!(
                    "the pattern is over the limit of {MAX_SOURCE_BYTES} bytes; split it"
                )));
            }
            pattern.0[0].compile().map_err(E::custom)?;
        }
        Ok(pattern)
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0
            .iter()
            .any(|alternative| alternative.matching(text).is_some())
    }

    /// For each match, one alternative after another: its last group, or else all of it.
    pub fn spans(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.matches(text).map(|groups| groups.last)
    }

    pub fn span(&self, text: &str) -> Option<Range<usize>> {
        self.spans(text).next()
    }

    fn matches(&self, text: &str) -> impl Iterator<Item = Groups> {
        let regexes = self
            .0
            .iter()
            .filter_map(|alternative| alternative.matching(text));
        regexes
            .flat_map(|regex| regex.captures_iter(text))
            .map(Groups::of)
    }
}

/// One way to pass a test.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Clause {
    #[serde(rename = "match")]
    wanted: Option<Pattern>,
    not: Option<Pattern>,
    hue: Vec<Hue>,
    /// Whether `hue` counts as met on a screen without colours.
    plain: bool,
}

impl Clause {
    fn find(&self, text: &str, hue_at: impl Fn(usize) -> Option<Hue>) -> Option<Range<usize>> {
        if text.is_empty() {
            return self.wanted.is_none().then_some(0..0);
        }
        let has_hue = |span: &Range<usize>| {
            self.hue.is_empty()
                || hue_at(span.start).map_or(self.plain, |hue| self.hue.contains(&hue))
        };
        let span = match &self.wanted {
            Some(pattern) => pattern
                .matches(text)
                .find(|groups| has_hue(&groups.first))
                .map(|groups| groups.last),
            None => Some(0..text.len()).filter(has_hue),
        };
        let span = span?;
        (!self.forbids(text)).then_some(span)
    }

    fn fits(&self, text: &str) -> bool {
        let wanted = self.wanted.as_ref();
        wanted.is_none_or(|pattern| pattern.is_match(text)) && !self.forbids(text)
    }

    fn forbids(&self, text: &str) -> bool {
        let not = self.not.as_ref();
        not.is_some_and(|pattern| pattern.is_match(text))
    }
}

/// Passed by a text that meets any of its clauses. The default is passed by every text.
#[derive(Debug)]
pub struct Test(Vec<Clause>);

impl Default for Test {
    fn default() -> Self {
        Self(vec![Clause::default()])
    }
}

impl Test {
    /// Where the group of the first match is. `hue_at` gives the hue of a byte, if the screen has colours.
    pub fn find(&self, text: &str, hue_at: impl Fn(usize) -> Option<Hue>) -> Option<Range<usize>> {
        self.0.iter().find_map(|clause| clause.find(text, &hue_at))
    }

    /// Whether `find` would find something. This is quicker, since it looks for groups only to check a hue.
    pub fn holds(&self, text: &str, hue_at: impl Fn(usize) -> Option<Hue>) -> bool {
        self.0.iter().any(|clause| {
            if clause.hue.is_empty() && !text.is_empty() {
                clause.fits(text)
            } else {
                clause.find(text, &hue_at).is_some()
            }
        })
    }

    /// For the shape of a row, where colour plays no part and a pattern may ask for a blank row.
    pub fn fits(&self, text: &str) -> bool {
        self.0.iter().any(|clause| clause.fits(text))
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
        Pattern::read(source)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Pattern, A::Error> {
        let branches = Vec::<Pattern>::deserialize(SeqAccessDeserializer::new(list))?;
        Ok(Pattern(
            branches.into_iter().flat_map(|branch| branch.0).collect(),
        ))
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
        out.write_str("a regular expression, a table with `match`, `not`, `hue` and `plain`, or a list of these")
    }

    fn visit_str<E: de::Error>(self, source: &str) -> Result<Test, E> {
        Ok(Test(vec![Clause {
            wanted: Some(Pattern::read(source)?),
            ..Clause::default()
        }]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Test, A::Error> {
        let tests = Vec::<Test>::deserialize(SeqAccessDeserializer::new(list))?;
        Ok(Test(tests.into_iter().flat_map(|test| test.0).collect()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Test, A::Error> {
        let clause = Clause::deserialize(MapAccessDeserializer::new(table))?;
        Ok(Test(vec![clause]))
    }
}

impl<'de> Deserialize<'de> for Test {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TestVisitor)
    }
}

impl JsonSchema for Pattern {
    fn schema_name() -> Cow<'static, str> {
        "Pattern".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "array"], "items": {"type": "string"}})
    }
}

impl JsonSchema for Test {
    fn schema_name() -> Cow<'static, str> {
        "Test".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (pattern, hues) = (
            generator.subschema_for::<Pattern>(),
            generator.subschema_for::<Vec<Hue>>(),
        );
        let keys = serde_json::json!({"match": pattern, "not": pattern, "hue": hues, "plain": {"type": "boolean"}});
        let table = serde_json::json!({"type": "object", "properties": keys, "additionalProperties": false});
        json_schema!({"anyOf": [pattern, table, {"type": "array", "items": {"anyOf": [pattern, table]}}]})
    }
}
