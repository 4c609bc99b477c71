//! Finds the lines of a check's output that name the failing tests.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::last_lines;

const MAX_LINES: usize = 3;

static FAILED_TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\bFAIL(ED|URE)?\b|^(not ok |ERROR: test|rspec |[✕✗✖×●] )|tests must pass: ")
});
static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(test result:|FAILED \(|FAIL($|\t)|BUILD FAIL|✖ failing tests)|Tests run: ")
});

#[expect(clippy::expect_used, reason = "a test uses each pattern")]
fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// The first few lines that name a failing test, or else the last two.
pub fn telling_lines(output: &str) -> Vec<&str> {
    let mut named: Vec<_> = output.lines().map(str::trim).collect();
    named.retain(|line| FAILED_TEST.is_match(line) && !TOTAL.is_match(line));
    // Only the end of the output is kept, and there cargo lists the bare names.
    if let Some((_, list)) = output.rsplit_once("\nfailures:\n")
        && named.is_empty()
    {
        named.extend(list.lines().map_while(|line| line.strip_prefix("    ")));
    }
    if named.is_empty() {
        return last_lines(output, 2);
    }
    named.truncate(MAX_LINES);
    named
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_failing_test_is_named_rather_than_the_totals() {
        for (before, name, after) in [
            (
                "test a ... ok\n",
                "test b ... FAILED",
                "\ntest result: FAILED. 1 passed",
            ),
            (
                "\nfailures:\n    ",
                "cart::adds",
                "\n\ntest result: FAILED. 1 passed",
            ),
            (
                "",
                "FAILED test_a.py::test_b - assert 0",
                "\n1 failed in 0.1s",
            ),
            (
                "",
                "FAIL: test_b (test_a.T)",
                "\nRan 1 test\nFAILED (failures=1)",
            ),
            ("", "--- FAIL: TestB (0.00s)", "\nFAIL\nFAIL\tshop\t0.1s"),
            ("ok 1 - a\n", "not ok 2 - b", "\n# fail 1"),
        ] {
            let output = format!("{before}{name}{after}\n[exited with 1]");
            assert_eq!(telling_lines(&output), [name]);
        }
        assert_eq!(telling_lines("a\nb\n\nc\n"), ["b", "c"]);
    }
}
