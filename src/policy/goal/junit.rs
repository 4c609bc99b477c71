//! How each test of a suite went, as a JUnit XML file says, and how that compares with an earlier run.

use std::collections::BTreeMap;

use anyhow::Result;
use roxmltree::{Document, Node};
use serde::{Deserialize, Serialize};

/// How many tests of one name ended in each way. Tests with parameters often share a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tally {
    passed: u32,
    failed: u32,
}

/// The tests that ran, by name. One that was skipped did not run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestResults(BTreeMap<String, Tally>);

impl TestResults {
    /// Adds the tests of one file.
    pub fn read(&mut self, xml: &str) -> Result<()> {
        let document = Document::parse(xml.trim_start_matches('\u{feff}').trim_start())?;
        for test in document
            .descendants()
            .filter(|node| node.has_tag_name("testcase"))
        {
            let has = |tag| test.children().any(|child| child.has_tag_name(tag));
            if has("failure") || has("error") {
                self.0.entry(name_of(test)).or_default().failed += 1;
            } else if !has("skipped") {
                self.0.entry(name_of(test)).or_default().passed += 1;
            }
        }
        Ok(())
    }

    pub fn failing(&self) -> Vec<&str> {
        self.names(|_, tally| tally.failed > 0)
    }

    /// Those that fail now, and passed at the base or are new.
    pub fn newly_failing(&self, base: &Self) -> Vec<&str> {
        self.names(|name, tally| tally.failed > base.tally(name).failed)
    }

    /// Those that ran at the base, and are gone or skipped now.
    pub fn vanished<'a>(&self, base: &'a Self) -> Vec<&'a str> {
        let runs = |tally: Tally| tally.passed + tally.failed;
        base.names(|name, tally| runs(self.tally(name)) < runs(tally))
    }

    fn tally(&self, name: &str) -> Tally {
        self.0.get(name).copied().unwrap_or_default()
    }

    fn names(&self, is_wanted: impl Fn(&str, Tally) -> bool) -> Vec<&str> {
        let wanted = self
            .0
            .iter()
            .filter(|(name, tally)| is_wanted(name, **tally));
        wanted.map(|(name, _)| name.as_str()).collect()
    }
}

/// A suite's name stands in only where there is no class, since some runners put the time of the run in it.
fn name_of(test: Node) -> String {
    let name = test.attribute("name").unwrap_or_default();
    let class = test
        .attribute("classname")
        .filter(|class| !class.is_empty());
    match class.or_else(|| test.parent()?.attribute("name")) {
        Some(group) if group != name => format!("{group}.{name}"),
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a test's name, which `!` makes fail, `?` makes an error and `-` skips.
    fn results(tests: &str) -> TestResults {
        let cases = tests.split(' ').map(|test| {
            let (name, mark) = test.split_at(1);
            let inner = match mark {
                "!" => "<failure message='a &lt; b'/>",
                "?" => "<error/>",
                "-" => "<skipped/>",
                _ => "<system-out><![CDATA[<failure/>]]></system-out>",
            };
            format!("<testcase classname='c' name='{name}'>{inner}</testcase>")
        });
        let cases: String = cases.collect();
        let xml = format!(
            "\u{feff}<?xml version='1.0'?>\r\n<testsuites><testsuite name='s'>{cases}</testsuite></testsuites>"
        );
        let mut results = TestResults::default();
        results.read(&xml).unwrap();
        results
    }

    #[test]
    fn only_what_failed_at_the_base_may_fail() {
        let base = results("a b! c d d! e-");
        assert_eq!(base.failing(), ["c.b", "c.d"]);
        assert!(results("a b! c d! d n").newly_failing(&base).is_empty());
        let now = results("a? b! c d! d! e! n!");
        assert_eq!(now.newly_failing(&base), ["c.a", "c.d", "c.e", "c.n"]);
    }

    #[test]
    fn a_test_that_is_gone_or_skipped_has_vanished_even_if_it_was_red() {
        let base = results("a b! c d d e-");
        assert_eq!(results("a- c d").vanished(&base), ["c.a", "c.b", "c.d"]);
    }

    #[test]
    fn a_file_that_is_cut_off_is_refused() {
        assert!(
            TestResults::default()
                .read("<testsuite><testcase name='a'/>")
                .is_err()
        );
    }
}
