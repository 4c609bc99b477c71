//! The layouts of a status and of a report.

use insta::assert_snapshot;
use regex::Regex;

use super::morning::Report;
use super::samples::{asking, backlog, clock, eventful_goal};
use super::text::TextStyle;
use super::{describe, html, text, to_do};
use crate::machine::Attention;
use crate::session::history::Call;

const HOSTILE: &str =
    "</pre><script>alert(1)</script><img src='//x' onerror=\"y\">\x1b]0;title\x07&amp;";

fn plain(report: &Report) -> String {
    let style = TextStyle {
        clock: clock(),
        colour: false,
        width: 80,
    };
    text::render(report, &style)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing in:\n{text}");
    }
}

/// Without its style sheet, and with a line for each block, so that a change is easy to read.
fn page(report: &Report) -> String {
    let page = html::render(report, &clock()).replace(include_str!("html/page.css"), "");
    let block = Regex::new(r"<(meta|title|h1|h2|p|pre|div|details|summary|svg|blockquote)\b");
    block.unwrap().replace_all(&page, "\n$0").into_owned()
}

#[test]
fn a_backlog_with_one_task_left_has_not_given_up() {
    let short = describe::short(&backlog(6, "A task").status);
    assert!(short.ends_with(": ended 5/6"), "{short}");
}

#[test]
fn whole_reports_match_their_snapshots() {
    for (name, report) in [
        ("backlog", backlog(4, "of the shop")),
        ("goal", eventful_goal()),
    ] {
        assert_snapshot!(format!("{name}_as_text"), plain(&report));
        assert_snapshot!(format!("{name}_as_a_page"), page(&report));
    }
}

#[test]
fn the_first_screen_says_what_was_done_what_failed_the_cost_and_what_to_do() {
    for total in [5, 5000] {
        let whole = plain(&backlog(total, "of the shop"));
        let first_screen: Vec<_> = whole.lines().take(23).collect();
        assert_has(
            &first_screen.join("\n"),
            &[
                &format!("shop: {} of {total} tasks done, 1 failed", total - 1),
                "2026-12-25 23:00 to 2026-12-26 01:00 (2h)",
                "1.2M tokens, $14.20",
                "[3] Task 3 of the shop failed: `cargo test` exited with 101",
                "| test result: FAILED",
                "codeman ctl retry 3 --run shop",
                &format!(
                    "done    Task {} of the shop",
                    if total == 5 { 5 } else { 4982 }
                ),
            ],
        );
        assert_has(
            &whole,
            &["| test result: FAILED", "branch  codeman/parked-3"],
        );
        assert!(whole.lines().count() < 300);
    }
}

#[test]
fn a_missing_last_hand_off_is_something_to_do() {
    let report = backlog(5, "of the shop");
    let steps = |reason: Attention| {
        let call = Call {
            at: report.status.updated_at,
            message: "why".into(),
            reason: Some(reason),
        };
        to_do::steps(&report.status, &[], &[call], 0, "git")
    };
    let names_it = |reason| {
        steps(reason)
            .iter()
            .any(|step| step.what.contains("no hand-off"))
    };
    assert!(names_it(Attention::NoLastHandOff) && !names_it(Attention::Draft));
}

#[test]
fn uncommitted_work_is_something_to_do_as_soon_as_the_run_has_stopped() {
    let mut status = backlog(5, "of the shop").status;
    status.alive = true;
    for (ending, is_named) in [(Some("it is done"), true), (None, false)] {
        status.ending = ending.map(String::from);
        let steps = to_do::steps(&status, &[], &[], 1, "git");
        let names_it = steps.iter().any(|step| step.what.contains("uncommitted"));
        assert_eq!(names_it, is_named);
    }
}

#[test]
fn text_from_an_agent_stays_text() {
    let report = backlog(5, &format!("{HOSTILE} `{HOSTILE}`"));
    assert!(!plain(&report).contains(['\x1b', '\x07']));
    let page = html::render(&report, &clock());
    let page = page.replace("href=\"#stage-3\"", "");
    for active in ["<script", "<img", "\x1b", "href", "url(", "@import"] {
        assert!(!page.contains(active), "{active}");
    }
    assert_has(
        &page,
        &[
            "<ins>+&lt;/pre&gt;&lt;script&gt;",
            "&amp;amp;",
            "default-src 'none'",
        ],
    );
}

#[test]
fn the_page_is_bounded_and_keeps_the_failure() {
    let page = html::render(
        &backlog(400, &format!("{}\n", "<".repeat(100)).repeat(200)),
        &clock(),
    );
    assert!(page.len() < 3 << 20, "{}", page.len());
    assert_has(
        &page,
        &[
            "codeman/parked-3",
            "200 more are in",
            "The diff is left out",
            "M0 100H300V40H600",
        ],
    );
}

#[test]
fn a_status_shows_the_spending_and_the_open_dialog() {
    let run = asking("shop", "rm -rf build");
    assert_snapshot!("status", describe::long(&run, &clock()));
    assert_eq!(describe::short(&run), "shop: blocked permission! ↻1");
}
