//! Screens that no recording holds: other releases, other shells, and text written to mislead.

use serde_json::{Value, json};

use crate::support::{World, recording};

const NOW: &str = "2027-01-12T12:00:00Z";
const FOOTER: &str = "  ? for shortcuts";
const PLAN_MENU: &str =
    " Would you like to proceed?\n\n ❯ 1. Yes, and auto-accept edits\n   2. No, keep planning";

pub fn rule() -> String {
    "─".repeat(80)
}

pub fn framed(transcript: &str, input: &str, footer: &str) -> String {
    format!("{transcript}\n\n{0}\n❯ {input}\n{0}\n{footer}\n", rule())
}

pub fn at_prompt(transcript: &str) -> String {
    framed(transcript, "", FOOTER)
}

fn dialog(content: &str) -> String {
    format!("❯ Go on\n\n{}\n{content}\n", rule())
}

pub fn detect_with(arguments: &[&str], screen: &str) -> Value {
    World::new()
        .codeman(
            &[&["detect", "--json", "--now", NOW], arguments].concat(),
            screen,
        )
        .json()
}

pub fn detect(screen: &str) -> Value {
    detect_with(&[], screen)
}

pub fn state(verdict: &Value) -> String {
    ["state", "kind"]
        .iter()
        .filter_map(|key| verdict[key].as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

#[track_caller]
pub fn assert_state(screen: &str, wanted: &str) {
    let verdict = detect(screen);
    assert_eq!(state(&verdict), wanted, "{verdict}\n{screen}");
}

const BANNERS: &[(&str, &str, Option<&str>)] = &[
    (
        "You've hit your limit · resets 10pm (Europe/Berlin)",
        "limited quota",
        Some("2027-01-12T21:00:00Z"),
    ),
    (
        "You’ve hit your weekly limit ∙ resets Jan 15, 8am (Europe/Berlin)",
        "limited quota",
        Some("2027-01-15T07:00:00Z"),
    ),
    (
        "You've hit your Opus limit · resets Mon 12:00am",
        "limited quota",
        Some("2027-01-18T00:00:00Z"),
    ),
    (
        "You're out of extra usage · resets 11:30am (Asia/Colombo)",
        "limited quota",
        Some("2027-01-13T06:00:00Z"),
    ),
    (
        "Weekly limit reached · resets Feb 1",
        "limited quota",
        Some("2027-02-01T00:00:00Z"),
    ),
    (
        "Opus weekly limit reached · resets in 5 hours",
        "limited quota",
        Some("2027-01-12T17:00:00Z"),
    ),
    (
        "Claude usage limit reached. Your limit will reset at 1pm (Etc/GMT+5).",
        "limited quota",
        Some("2027-01-12T18:00:00Z"),
    ),
    (
        "Claude AI usage limit reached|1749924000",
        "limited quota",
        Some("2025-06-14T18:00:00Z"),
    ),
    ("You've hit your session limit", "limited quota", None),
    ("You've hit your monthly spend limit", "error billing", None),
    ("Credit balance is too low", "error billing", None),
    (
        "API Error: Server is temporarily limiting requests (not your usage limit)",
        "error api",
        None,
    ),
    ("API Error: Rate limit reached", "error api", None),
    ("Request timed out", "error api", None),
    (
        "API Error: Repeated 529 Overloaded errors",
        "error api",
        None,
    ),
    ("Login expired · Please run /login", "error auth", None),
    ("Invalid API key", "error auth", None),
    ("API Error: 401", "error auth", None),
    (
        "Context limit reached · /compact or /clear to continue",
        "error context",
        None,
    ),
    ("Prompt is too long", "error context", None),
    (
        "You've used 85% of your session limit · resets 3:45pm",
        "idle",
        None,
    ),
    ("Approaching your 5-hour usage limit", "idle", None),
];

#[test]
fn every_banner_is_read_wherever_it_wraps() {
    for (banner, wanted, resets_at) in BANNERS {
        let one_word_a_row = banner
            .replace(' ', "\n     ")
            .replace("Europe/", "Eur\n     ope/");
        for text in [*banner, &one_word_a_row] {
            let verdict = detect(&at_prompt(&format!(
                "❯ Go on\n  ⎿  {text}\n\n✻ Baked for 0s"
            )));
            assert_eq!(
                (state(&verdict).as_str(), verdict["resets_at"].as_str()),
                (*wanted, *resets_at),
                "{text}"
            );
        }
    }
}

#[test]
fn a_banner_counts_after_a_tool_or_half_a_reply() {
    for before in [
        "⏺ Bash(make)\n  ⎿  ok",
        "● I will start with the",
        "  Read 2 files",
    ] {
        assert_state(
            &at_prompt(&format!("❯ Go on\n\n{before}\n  ⎿  You've hit your limit")),
            "limited quota",
        );
    }
}

#[test]
fn a_banner_that_is_old_or_quoted_does_not_count() {
    let banner = "You've hit your limit · resets 3pm";
    for transcript in [
        format!("❯ Go on\n  ⎿  {banner}\n\n❯ Again\n\n● Done."),
        format!("● {banner}"),
        format!("● It printed this.\n\n  ⎿  {banner}"),
        format!("● It printed this.\n\n  ❯ Go on\n  ⎿  {banner}"),
        format!("● Bash(cat log)\n  ⎿  {banner}"),
        format!("! cat log\n  ⎿  {banner}"),
        format!("❯ Handle this:\n  ⎿  {banner}\n\n● Done."),
        format!("● Search\n  ⎿  \x1b[38;5;246m{banner}\x1b[0m"),
        "\x1b[38;5;231m●\x1b[0m API Error: 500 is what the test expects.".to_owned(),
        "● Usage limit reached is now handled.".to_owned(),
    ] {
        assert_state(&at_prompt(&transcript), "idle");
    }
}

#[test]
fn a_status_line_can_say_anything() {
    let quotes = [
        "✻ Pondering… (3s · esc to interrupt)",
        "esc to interrupt",
        "⚠ Usage limit reached · limit resets 7am",
        "Continuing automatically at 7am",
        &rule()[..90],
        "❯ 1. Yes, and auto-accept edits",
        "Enter to confirm · Esc to cancel",
        "Killed",
        "me@host:~$",
    ];
    let footer: String = quotes.iter().map(|row| format!("  {row}\n")).collect();
    assert_state(&framed("● Done.\n\n✻ Cooked for 4s", "", &footer), "idle");
}

#[test]
fn signs_of_work() {
    for status in [
        "✻ Compacting conversation… (1m 3s)",
        "✶ Write the parser… (4m 2s · ↓ 1.2k tokens)\n  ⎿  ☒ Read the spec\n     ☐ Write the parser\n     ☐ Test it",
        "· Waiting for 2 background agents to finish",
        "✻ Worked for 4s · 2 background agents still running",
        "● Pondering… (3s)",
    ] {
        assert_state(&framed(&format!("⏺ On it.\n\n{status}"), "", ""), "working");
    }
    for footer in [
        "  esc to inter…",
        "  ⏸ plan mode on · esc t…",
        "  -- INSERT -- ⏵⏵ accept edits on · esc to interrupt",
        "  3 teammates · ↓ to view",
    ] {
        assert_state(&framed("⏺ On it.", "", footer), "working");
    }
    assert_eq!(
        detect(&at_prompt("✶ Musing… (4s · ↓ 1.2k tokens)"))["tokens"],
        1200
    );
}

#[test]
fn a_finished_turn_is_described() {
    let screen = format!(
        "❯ Tidy the\n  parser\n\n⏺ Done.\n\n✻ Sautéed for 1h 2m 3s · 2 shells still running\n\n{} tidy ──\n❯\u{a0}\n{}\n  -- INSERT --\n",
        "─".repeat(72),
        rule()
    );
    let verdict = detect(&screen);
    let facts = [
        "state",
        "draft",
        "completion_seconds",
        "background",
        "last_prompt",
    ]
    .map(|key| verdict[key].clone());
    assert_eq!(
        json!(facts),
        json!(["idle", false, 3723, 2, "Tidy the parser"])
    );
}

#[test]
fn drafts_and_suggestions() {
    let tall: String = (0..40).map(|row| format!("\n  row {row}")).collect();
    for (input, draft, text) in [
        ("run the tests", json!(null), json!("run the tests")),
        (
            "\x1b[7mr\x1b[0;2mun the tests\x1b[0m",
            json!(false),
            json!(null),
        ),
        ("\x1b[7mr\x1b[0m", json!(true), json!("r")),
        (
            "/model\x1b[7m \x1b[0;2m[name]\x1b[0m",
            json!(true),
            json!("/model"),
        ),
        (
            "one\n\n  ❯ 1. Yes\n  ───\x1b[7m \x1b[0m",
            json!(true),
            json!("one\n\n❯ 1. Yes\n───"),
        ),
    ] {
        let verdict = detect(&framed("● Done.", input, FOOTER));
        assert_eq!(
            (
                state(&verdict).as_str(),
                &verdict["draft"],
                &verdict["input"]
            ),
            ("idle", &draft, &text),
            "{input}"
        );
    }
    let scrolled_off = detect(&format!("{}\n{}\n", &tall[1..], rule()));
    assert!(
        scrolled_off["input"]
            .as_str()
            .unwrap()
            .ends_with("row 38\nrow 39")
    );
}

#[test]
fn an_exit_is_seen_under_any_prompt() {
    let line = rule();
    for prompt in [
        "me@host:~$",
        "host%",
        "$",
        "❯",
        ">",
        "➜  project git:(main)",
        "\n~/project on main\n❯",
        " ~/project >",
    ] {
        for screen in [
            format!("{}{prompt}", at_prompt("● Done.")),
            format!("{}Killed\n{prompt}", at_prompt("✻ Musing… (3s)")),
            format!("✻ Musing…\n\n{line}\n❯ Killed\n{prompt} ────────\n{FOOTER}"),
            format!("● Done.\n\n{line}\n❯ zsh: killed     claude\n{prompt}"),
            format!("{}{prompt}", dialog(&format!("{PLAN_MENU}\nKilled"))),
            format!("Resume this session with:\nclaude --resume 1234\n{prompt}"),
        ] {
            assert_state(&screen, "exited");
            assert_eq!(
                state(&detect_with(&["--agent", "claude"], &screen)),
                "exited",
                "{screen}"
            );
        }
    }
}

#[test]
fn a_shell_is_never_idle() {
    for prompt in [
        "me@host:~/a b$",
        "[me@host project]#",
        "(venv) me@mac project %",
        "bash-5.2$",
        "me@host ~>",
        "/srv #",
    ] {
        let screen = format!("Worked for 2m 46s\n{prompt}");
        for agent in ["claude", "generic"] {
            assert_eq!(
                state(&detect_with(&["--agent", agent], &screen)),
                "exited",
                "{prompt}"
            );
        }
    }
    assert_state("make: done\n❯", "unknown");
    assert_state("Downloaded 100%", "unknown");
}

#[test]
fn an_agent_started_again_is_read_afresh() {
    let old = format!("{}me@host:~$ agent\n", at_prompt("● Done."));
    assert_state(&format!("{old}{}", at_prompt("")), "idle");
    assert_state(
        &format!(
            "{old}{}",
            recording("claude-2.1.358-100x30/trust-dialog.txt")
        ),
        "blocked trust",
    );
    assert_eq!(
        detect(&format!(
            "{old}{}",
            recording("pi-0.73.1-100x30/turns-done.txt")
        ))["agent"],
        "pi"
    );
}

#[test]
fn a_dialog_is_what_it_asks_and_not_what_it_quotes() {
    let quoted = PLAN_MENU.replace('\n', "\n  ");
    let permission = " Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n Esc to cancel";
    assert_state(
        &dialog(&format!(
            " Bash command\n\n   echo '\n  {quoted}'\n\n{permission}"
        )),
        "blocked permission",
    );
    let question =
        format!(" ☐ Plan\n\n{PLAN_MENU}\n   3. Type something.\n\nEnter to select · Esc to cancel");
    assert_state(&dialog(&question), "blocked question");
    let plan = format!(" Ready to code?\n╌╌╌╌\n Killed\n $ make\n{permission}\n╌╌╌╌\n{PLAN_MENU}");
    assert_state(&dialog(&plan), "blocked plan");
    let help = format!(
        "● It asks:\n\n {quoted}\n\n{}\n Help\n\n Esc to close\n",
        rule()
    );
    assert_eq!(
        (state(&detect(&help)).as_str(), &detect(&help)["menu"]),
        ("blocked menu", &json!(null))
    );
}

#[test]
fn a_question_with_the_cursor_below_its_inner_rule_is_not_a_broken_box() {
    let screen = recording("claude-2.1.25-84x26/dialogs-question.txt");
    assert_state(
        &screen
            .replace("❯ 1.", "  1.")
            .replace("  Chat about", "❯ Chat about"),
        "blocked question",
    );
    let screen = recording("claude-2.1.196-80x24/dialogs-question.txt");
    assert_state(
        &screen
            .replace("❯ 1.", "  1.")
            .replace("  4. Chat", "❯ 4. Chat"),
        "blocked question",
    );
}

#[test]
fn an_unfamiliar_dialog_is_blocked() {
    for content in [
        " This session is old\n\n ❯ 1. Resume from summary\n   2. Resume in full",
        " WARNING: Bypass Permissions mode\n\n ❯ No, exit\n   Yes, I accept",
        " A server asks for input\n\n Name: _\n\n Enter to confirm · Esc to cancel",
    ] {
        assert_state(&dialog(content), "blocked menu");
    }
}

#[test]
fn menu_rows_are_unwrapped_and_given_roles() {
    let rows = "   1. Yes, clear context (41% used) and bypass\n      permissions\n ❯ 2. Yes, auto-accept edits\n   3. Tell Claude what to change\n      or approve with feedback";
    let screen = format!(
        "{}\n Would you like to proceed?\n\n{rows}\n",
        "─".repeat(50)
    );
    let wanted = json!({"selected": 1, "rows": [
        {"label": "Yes, clear context (41% used) and bypass permissions", "roles": ["clear-context", "bypass"]},
        {"label": "Yes, auto-accept edits", "roles": ["auto-accept"]},
        {"label": "Tell Claude what to change"},
    ]});
    assert_eq!(detect(&screen)["menu"], wanted);
}

#[test]
fn a_selection_shown_by_colour_needs_colours() {
    let menu = |name| detect(&recording(&format!("opencode-1.19.5-100x30/{name}")))["menu"].clone();
    let rows = json!([{"label": "Allow once"}, {"label": "Allow always"}, {"label": "Reject"}]);
    assert_eq!(
        menu("dialogs-permission.ansi"),
        json!({"rows": rows, "selected": 0, "horizontal": true})
    );
    assert_eq!(menu("plan-approval.ansi")["selected"], 0);
    assert_eq!(menu("plan-approval.txt")["selected"], json!(null));
}

#[test]
fn each_agents_plan_has_a_row_to_choose_and_each_limit_its_time() {
    for (folder, role) in [
        ("codex-0.177.3", "manual"),
        ("gemini-0.72.0", "auto-accept"),
        ("opencode-1.19.5", "manual"),
    ] {
        let verdict = detect(&recording(&format!("{folder}-100x30/plan-approval.ansi")));
        assert_eq!(
            verdict["menu"]["rows"][0]["roles"],
            json!([role]),
            "{folder}"
        );
    }
    for (screen, resets_at, auto_resume) in [
        (
            "claude-2.1.73-120x40/limit-hit",
            "2027-01-13T07:29:00Z",
            json!(null),
        ),
        (
            "claude-2.1.358-100x30/limit-hit",
            "2027-01-13T07:29:00Z",
            json!(true),
        ),
        (
            "claude-2.1.358-100x30/limit-dismissed",
            "2027-01-13T07:29:00Z",
            json!(null),
        ),
        (
            "claude-2.1.280-72x26/limit-hit",
            "2027-01-13T09:35:00Z",
            json!(true),
        ),
        (
            "claude-2.1.280-72x26/limit-dismissed",
            "2027-01-13T09:35:00Z",
            json!(null),
        ),
        (
            "codex-0.177.3-100x30/limit-hit",
            "2027-01-13T07:26:00Z",
            json!(null),
        ),
        (
            "opencode-1.19.5-64x24/limit-hit",
            "2027-01-12T13:59:00Z",
            json!(true),
        ),
    ] {
        let verdict = detect(&recording(&format!("{screen}.ansi")));
        assert_eq!(
            (&verdict["resets_at"], &verdict["auto_resume"]),
            (&json!(resets_at), &auto_resume),
            "{screen}"
        );
    }
}

#[test]
fn only_the_survey_itself_is_dismissible() {
    let survey = "● How is Claude doing this session? (optional)\n  1: Bad    2: Fine   3: Good   0: Dismiss";
    let upload = "● Can Anthropic look at your session transcript to help us improve?\n\n  1: Yes  2: No  0: Dismiss";
    for (screen, wanted, dismissible) in [
        (
            at_prompt(&format!("● Done.\n\n{survey}")),
            "blocked menu",
            true,
        ),
        (
            framed(&format!("● Done.\n\n{survey}"), "and then", FOOTER),
            "blocked menu",
            false,
        ),
        (
            at_prompt(&format!("✻ Musing…\n\n{survey}")),
            "working",
            false,
        ),
        (
            at_prompt(&format!("● Done.\n\n{upload}")),
            "blocked menu",
            false,
        ),
        (
            at_prompt(&format!("● It says:\n\n  {survey}")),
            "idle",
            false,
        ),
    ] {
        let verdict = detect(&screen);
        assert_eq!(
            (state(&verdict).as_str(), verdict["dismissible"] == true),
            (wanted, dismissible),
            "{screen}"
        );
    }
}

#[test]
fn a_signal_must_end_the_newest_reply() {
    let block = |status, exit| {
        format!(
            "---RALPH_STATUS---\n  STATUS: {status}\n  TESTS_STATUS: PASSING\n  EXIT_SIGNAL: {exit}\n  ---END_RALPH_STATUS---"
        )
    };
    for (transcript, signal) in [
        (
            format!(
                "● Done.\n\n  {}\n\n✻ Baked for 2s",
                block("COMPLETE", "true")
            ),
            json!("done"),
        ),
        (format!("● {}", block("BLOCKED", "false")), json!("blocked")),
        (format!("● {}", block("COMPLETE", "false")), json!(null)),
        (
            format!("● {}", block("IN_PROGRESS | BLOCKED", "true | false")),
            json!(null),
        ),
        (
            "● All done. <promise>COMPLETE</promise>".into(),
            json!("done"),
        ),
        (
            "● I may not say <promise>COMPLETE</promise> yet.".into(),
            json!(null),
        ),
        (
            "❯ At the end say\n\n  <promise>COMPLETE</promise>".into(),
            json!(null),
        ),
        (
            "● Bash(cat PROMPT.md)\n  ⎿  <promise>COMPLETE</promise>".into(),
            json!(null),
        ),
        (
            "● <promise>COMPLETE</promise>\n\n❯ More\n\n● Done.".into(),
            json!(null),
        ),
    ] {
        assert_eq!(
            detect(&at_prompt(&transcript))["signal"],
            signal,
            "{transcript}"
        );
    }
}

#[test]
fn the_fingerprint_follows_the_transcript_and_no_clock() {
    let of = |screen: &str| detect(screen)["fingerprint"].clone();
    let before = of(&framed(
        "● Testing · 2s\n  ⎿  $ make (3s)\n\n✶ Musing… (3s)\n  ⎿  Tip: one",
        "",
        "  10:01",
    ));
    assert_eq!(
        before,
        of(&framed(
            "  Testing · 59s\n  ⎿  $ make (1m 0s)\n\n· Baking… (1m 0s)",
            "a draft",
            "  10:02"
        ))
    );
    assert_ne!(
        before,
        of(&at_prompt("● Testing · 2s\n  ⎿  $ make (3s)\n\n● Done."))
    );
    assert_ne!(before, of(&at_prompt("")));
    for folder in ["claude-1.0.98-100x30", "claude-2.1.358-100x30"] {
        let plan = |name| of(&recording(&format!("{folder}/plan-{name}.ansi")));
        assert_ne!(plan("approval"), plan("approval-moved"));
    }
    for folder in [
        "claude-2.1.358-100x30",
        "codex-0.177.3-100x30",
        "gemini-0.72.0-100x30",
        "opencode-1.19.5-100x30",
    ] {
        let turn = |name| of(&recording(&format!("{folder}/turns-{name}.ansi")));
        assert_eq!(turn("tool-done"), turn("draft"), "{folder}");
        assert_ne!(turn("cleared"), turn("init-done"), "{folder}");
    }
}

#[test]
fn a_moving_transcript_is_work_and_typing_is_not() {
    let state_after = |first: &str, second: &str, quiet: f64| {
        let paint = |time, screen: &str| {
            json!([
                time,
                "o",
                format!("\x1b[2J\x1b[H{}", screen.replace('\n', "\r\n"))
            ])
        };
        let header = json!({"version": 2, "width": 80, "height": 24});
        state(&detect(&format!(
            "{header}\n{}\n{}\n{}\n",
            paint(0, first),
            paint(5, second),
            json!([5.0 + quiet, "m", ""])
        )))
    };
    let (start, more) = (at_prompt("● One."), at_prompt("● One.\n  Two."));
    assert_eq!(state_after(&start, &more, 0.5), "working");
    assert_eq!(state_after(&start, &more, 1.5), "idle");
    assert_eq!(
        state_after(&start, &at_prompt("● One.\n\n✻ Baked for 5s"), 0.1),
        "idle"
    );
    assert_eq!(
        state_after(&start, &framed("● One.", "typing", FOOTER), 0.1),
        "idle"
    );
    assert_eq!(
        state_after(&start, &framed("● One.", "", "  10:02"), 0.1),
        "idle"
    );
}

#[test]
fn generic_text() {
    for (text, unnamed, named) in [
        ("Worked for 2m 46s", "idle", "idle"),
        ("Wor\x1b[32mked\x1b[0m for 2m 46s", "idle", "idle"),
        ("Worked for 1s... Worked for 2m 30s", "idle", "idle"),
        ("Thinking...\nWorked for 3s\n❯", "idle", "idle"),
        ("Worked for 3s\nThinking...", "working", "working"),
        ("Worked for 3s\n❯ rename the", "unknown", "unknown"),
        ("Waiting for 5s before retry", "unknown", "unknown"),
        ("The 'Thinking' file was created", "unknown", "unknown"),
        ("The sequence is: ⠋ ⠙ ⠹", "working", "working"),
        ("Done.\n❯", "unknown", "idle"),
        ("Done.\n>", "unknown", "idle"),
        ("Done.\n＞", "unknown", "unknown"),
        ("Thinking...\n❯", "working", "working"),
        ("Here is the plan, with no options", "unknown", "unknown"),
        ("1. Yes\n2. No", "unknown", "unknown"),
        ("1. Yes\n> 1.\nThinking...", "working", "working"),
        (
            "Thinking...\nDone.\n> 1. Yes\n 2. No",
            "blocked menu",
            "blocked plan",
        ),
        (PLAN_MENU, "blocked menu", "blocked plan"),
        (
            "> 1. Yes\n  2. Yes, and don't ask again",
            "blocked menu",
            "blocked permission",
        ),
        ("", "unknown", "unknown"),
    ] {
        assert_state(text, unnamed);
        assert_eq!(
            state(&detect_with(&["--agent", "generic"], text)),
            named,
            "{text}"
        );
    }
    assert_eq!(detect("Worked for 2m 46s")["completion_seconds"], 166);
    assert_eq!(
        state(&detect_with(&["--agent", "claude"], "Worked for 2m 46s")),
        "unknown"
    );
}

#[test]
fn generic_token_counts() {
    for (text, tokens) in [
        ("999.9k tokens", json!(999_900)),
        ("999.9k tokens\n1.0M tokens", json!(1_000_000)),
        ("used 12,345 tokens", json!(12_345)),
        ("tokens", json!(null)),
        (".k tokens", json!(null)),
    ] {
        assert_eq!(detect(text)["tokens"], tokens, "{text}");
    }
}

#[test]
fn an_explanation_shows_the_rule_and_its_rows() {
    let shown = World::new()
        .codeman(
            &["detect", "--explain"],
            at_prompt("❯ Go on\n  ⎿  Request timed out"),
        )
        .stdout;
    assert!(
        shown.starts_with(
            "error api\nprofile claude, rule api-error\n   2 notice   |   ⎿  Request timed out\n"
        ),
        "{shown}"
    );
}

#[test]
fn text_at_a_bare_prompt_is_a_draft() {
    assert_eq!(
        detect_with(&["--agent", "generic"], "Worked for 3s\n❯ rename the")["draft"],
        true
    );
}

#[test]
fn an_interrupt_is_told_from_a_finished_turn() {
    let sizes = [
        "claude-1.0.98",
        "codex-0.177.3",
        "gemini-0.72.0",
        "opencode-1.19.5",
        "pi-0.73.1",
    ];
    for folder in sizes.map(|release| format!("{release}-100x30")) {
        for (screen, interrupted) in [("interrupted", true), ("done", false)] {
            let verdict = detect(&recording(&format!("{folder}/turns-{screen}.ansi")));
            assert_eq!(
                (state(&verdict).as_str(), verdict["interrupted"] == true),
                ("idle", interrupted),
                "{folder}"
            );
        }
    }
}

#[test]
fn a_long_reply_is_printed_whole_with_its_lines() {
    let items: String = (1..=2000)
        .map(|n| format!("\n- Item {n}\n  Its detail"))
        .collect();
    let reply = format!("Here is the list:\n{items}");
    let frame = "────────────\n❯\n────────────\n  ? for shortcuts";
    let drawn = reply.replace('\n', "\n  ");
    let arguments = ["detect", "--reply", "--agent", "claude"];
    let answer = World::new().codeman(&arguments, format!("❯ List them\n\n● {drawn}\n\n{frame}"));
    assert_eq!((answer.code, answer.stdout), (0, reply + "\n"));
    assert_eq!(answer.stderr, "");
    let answer = World::new().codeman(&arguments, format!("  Its detail\n\n{frame}"));
    assert!(answer.stderr.contains("may start above"), "{answer:?}");
    let answer = World::new().codeman(&arguments, frame);
    assert_eq!((answer.code, answer.stdout.as_str()), (1, ""));
}
