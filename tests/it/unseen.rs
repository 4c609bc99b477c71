//! What the engine makes of words, rows and agents that no profile foresees.

use serde_json::json;

use crate::screens::{assert_state, at_prompt, detect, detect_with, framed, rule, state};
use crate::support::{World, recording};

/// The verdict at the end of an asciicast that shows these screens, 0.3 s apart.
fn after_screens(screens: &[String]) -> serde_json::Value {
    let mut cast = json!({"version": 2, "width": 80, "height": 24}).to_string();
    for (number, screen) in screens.iter().enumerate() {
        let paint = format!("\x1b[2J\x1b[H{}", screen.replace('\n', "\r\n"));
        cast += &format!("\n{}", json!([number as f64 * 0.3, "o", paint]));
    }
    detect(&cast)
}

#[test]
fn a_red_message_is_an_error_whatever_its_words_and_whatever_note_follows() {
    for note in ["", "\n\n\x1b[38;5;244m◎ The goal is paused\x1b[0m"] {
        let transcript = format!("❯ Go\n\n\x1b[31m▲ The moon is in the way\x1b[0m{note}");
        let verdict = detect(&at_prompt(&transcript));
        assert_eq!(
            (&verdict["state"], &verdict["kind"]),
            (&json!("error"), &json!(null))
        );
    }
}

#[test]
fn a_spinner_is_work_whatever_its_words() {
    assert_state(
        &at_prompt("● On it.\n\n◆ Zorbling the widget… (12s)"),
        "working",
    );
    let in_border = format!("● On it.\n\n── ⠹ Zorbling {0}\n❯\n{0}\n", rule());
    assert_state(&in_border, "working");
}

#[test]
fn a_row_that_ticks_above_the_box_is_work() {
    let screen = |margin| format!("● On it.\n\n  {margin}\n{0}\n❯\n{0}\n", rule());
    let ticking = after_screens(&[screen("zorbling 41"), screen("zorbling 42")]);
    let replaced = after_screens(&[screen("update ready"), screen("copied")]);
    assert_eq!([state(&ticking), state(&replaced)], ["working", "idle"]);
}

#[test]
fn a_stray_row_is_doubt_and_not_an_exit() {
    for row in ["? for  shortcuts", "ctx 12%", " ~/project $0.42"] {
        assert_state(&framed("● Done.", "", row), "unknown");
    }
}

#[test]
fn an_agent_without_a_profile_is_unknown() {
    for screen in [
        format!("Acme 1.0\n\n{0}\n❯\n{0}\nacme · ready\n", rule()),
        format!("Worked for 3s\n\n┏{0}┓\n┃ ask me\n┗{0}┛\n", "━".repeat(40)),
    ] {
        let verdict = detect(&screen);
        assert_eq!(
            (&verdict["state"], &verdict["agent"]),
            (&json!("unknown"), &json!("generic"))
        );
        assert_eq!(World::new().codeman(&["classify"], screen).code, 1);
    }
}

#[test]
fn without_colours_a_draft_stays_one_when_the_cursor_moves_to_its_start() {
    let screen = |input| framed("● Done.", input, "");
    let (typed, at_start) = (
        screen("rename it\x1b[7m \x1b[0m"),
        screen("\x1b[7mr\x1b[0mename it"),
    );
    assert_eq!(
        after_screens(&[screen(""), at_start.clone()])["draft"],
        false
    );
    assert_eq!(after_screens(&[typed, at_start])["draft"], true);
}

#[test]
fn a_users_rule_can_come_just_before_the_fallback() {
    let world = World::new();
    let profile = "version = 1\nextends = 'claude'\n[[rule]]\nname = 'mine'\nstate = 'unknown'\npriority = -1\nwhen.last = '.'";
    world.write("work/mine.toml", profile);
    for (transcript, rule) in [("● Done.", "mine"), ("● On it.\n\n✻ Musing…", "spinner")] {
        let arguments = ["detect", "--json", "--agent", "mine.toml"];
        assert_eq!(
            world.codeman(&arguments, at_prompt(transcript)).json()["rule"],
            rule
        );
    }
}

#[test]
fn a_reset_is_in_its_own_zone_or_not_given() {
    for (banner, resets_at) in [
        (
            "You've hit your limit · resets 3pm AEST",
            json!("2027-01-13T05:00:00Z"),
        ),
        ("You've hit your limit · resets 3pm CST", json!(null)),
        ("You've hit your limit · resets 3pm (IST)", json!(null)),
        (
            "API Error: 400 You will regain access on 2027-02-01 at 00:00 UTC.",
            json!("2027-02-01T00:00:00Z"),
        ),
    ] {
        let verdict = detect(&at_prompt(&format!("❯ Go\n  ⎿  {banner}")));
        assert_eq!(
            (state(&verdict).as_str(), &verdict["resets_at"]),
            ("limited quota", &resets_at),
            "{banner}"
        );
    }
    let rounded = recording("opencode-1.19.5-80x24/limit-hit.txt").replace("1h 59m", "1h");
    assert_eq!(detect(&rounded)["resets_at"], "2027-01-12T14:00:00Z");
    let offer = detect(&recording("codex-0.165.0-96x28/limit-hit.txt"));
    assert_eq!(offer["resets_at"], "2027-01-12T22:50:00Z");
}

#[test]
fn a_dialog_says_what_it_asks() {
    for (screen, subject) in [
        ("claude-1.0.98-100x30/dialogs-permission", "touch stamp"),
        ("claude-2.1.358-100x30/dialogs-permission", "touch stamp"),
        ("claude-2.1.358-100x30/dialogs-write", "notes.txt"),
        ("claude-2.1.358-100x30/dialogs-question", "Which database"),
        ("codex-0.177.3-100x30/dialogs-permission", "touch stamp"),
        ("gemini-0.72.0-100x30/dialogs-permission", "touch stamp"),
        ("opencode-1.19.5-100x30/dialogs-permission", "touch stamp"),
        ("qwen-0.24.4-100x30/dialogs-permission", "touch stamp"),
    ] {
        let verdict = detect(&recording(&format!("{screen}.ansi")));
        let asks = verdict["asks"].as_str().unwrap();
        assert!(
            asks.contains(subject) && !asks.contains("Yes"),
            "{screen}: {asks}"
        );
    }
}

#[test]
fn a_finished_turn_gives_its_reply_and_the_claim_that_ends_it() {
    const REPLY: &str = "That step is finished.";
    for release in [
        "claude-2.1.358",
        "codex-0.177.3",
        "gemini-0.72.0",
        "opencode-1.19.5",
        "pi-0.73.1",
    ] {
        let screen = |name| recording(&format!("{release}-100x30/turns-{name}.txt"));
        assert_eq!(detect(&screen("tool-done"))["last_reply"], REPLY);
        for name in ["welcome", "tool-0"] {
            assert_eq!(
                detect(&screen(name))["last_reply"],
                json!(null),
                "{release} {name}"
            );
        }
        for (reply, signal) in [
            ("<promise>COMPLETE</promise>", json!("done")),
            ("<promise>BLOCKED</promise>", json!("blocked")),
            ("Say <promise>COMPLETE</promise> later", json!(null)),
        ] {
            let verdict = detect_with(&[], &screen("tool-done").replace(REPLY, reply));
            assert_eq!(verdict["signal"], signal, "{release}");
        }
    }
}

#[test]
fn a_quota_warning_gives_its_share() {
    let warning = "  You've used 92% of your 5-hour limit · resets 3pm (UTC)";
    let verdict = detect(&framed("● Done.", "", warning));
    let wanted =
        json!({"name": "five_hour", "used_percent": 92.0, "resets_at": "2027-01-12T15:00:00Z"});
    assert_eq!(
        (state(&verdict).as_str(), &verdict["quota"]),
        ("idle", &wanted)
    );
    let recorded = detect(&recording("claude-2.1.358-100x30/quota-warning.ansi"));
    assert_eq!(recorded["quota"]["used_percent"], 92.0);
    let quoted = detect(&at_prompt(&format!("● It said:\n\n{warning}")));
    assert_eq!(quoted["quota"], json!(null));
}

#[test]
fn the_row_that_stops_at_a_limit_is_known_with_its_explanation_too() {
    let screen = recording("gemini-0.72.0-100x30/limit-hit.txt");
    let longer = screen.replace("2. Stop                ", "2. Stop - Abort request");
    assert_eq!(
        detect(&longer)["menu"]["rows"][1],
        json!({"label": "Stop - Abort request", "roles": ["wait"]})
    );
}

#[test]
fn a_spinner_is_work_also_where_it_could_pass_for_a_draft_or_its_completions() {
    let retrying = recording("pi-1.4.0-96x28/faults-retry.txt");
    let clip = |row: &str| row.chars().take(48).chain(['\n']).collect::<String>();
    let clipped: String = retrying.lines().map(clip).collect();
    assert_eq!(state(&detect_with(&["--agent", "pi"], &clipped)), "working");

    let waiting = recording("aider-0.86.2-64x24/turns-stall-0.txt");
    let with_row = format!("{}\n  ─────\n", waiting.trim_end());
    assert_eq!(
        state(&detect_with(&["--agent", "aider"], &with_row)),
        "working"
    );
}
