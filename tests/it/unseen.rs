//! What the engine makes of words, rows and agents that no profile foresees.

use serde_json::json;

use crate::screens::{assert_state, at_prompt, detect, detect_with, framed, rule, state};
use crate::support::{World, recording};

/// The verdict at the end of an asciicast that shows these screens, 0.3 s apart.
fn after_screens(screens: &[String]) -> serde_json::Value {
    let mut cast = json!({"version": 2, "width": 100, "height": 30}).to_string();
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

#[test]
fn a_status_row_without_a_glyph_is_work_whatever_its_words() {
    let screen = recording("reported/codex-no-animation.txt");
    for row in [
        "Weighing the options (1m 05s • esc to interrupt)",
        "réflexion (3s • ctrl + x to interrupt)\n  └ a detail",
        "Reading the code that parses the flags of every command and noting which of…",
        "Working (0s)\n\n• Messages to be submitted after next tool call\n  ↳ Go on",
    ] {
        assert_state(
            &screen.replace("Working (1s • esc to interrupt)", row),
            "working",
        );
    }
    assert_state(
        &at_prompt("● It shows:\n\n  Working (3s • esc to interrupt)\n\n  That is all."),
        "idle",
    );
}

#[test]
fn an_error_that_is_drawn_like_a_reply_is_known_by_its_words() {
    for (words, wanted) in [
        ("Login expired · Please run /login", "error auth"),
        ("OAuth token revoked · Please run /login", "error auth"),
        (
            "Your ANTHROPIC_API_KEY belongs to a disabled organization · Update or unset the\n  environment variable",
            "error auth",
        ),
        (
            "Your organization has disabled Claude subscription access for Claude Code · Use an\n  Anthropic API key instead",
            "error auth",
        ),
        (
            "Your account does not have access to Claude. Please login again.",
            "error auth",
        ),
        (
            "The model big-1 is not available on your bedrock deployment.",
            "error",
        ),
        ("Credit balance is too low", "error billing"),
        (
            "You're out of usage credits. /model to switch models.",
            "limited quota",
        ),
        ("Login expired tokens are now refreshed.", "idle"),
        (
            "Login expired · Please run /login\n\n  That is the new wording.",
            "idle",
        ),
        ("Goal paused is what the button now says.", "idle"),
    ] {
        let transcript = format!("❯ Go\n\n● {words}\n\n✻ Brewed for 0s");
        assert_state(&at_prompt(&transcript), wanted);
        assert_state(
            &at_prompt(&transcript.replace('●', "\x1b[38;5;231m●\x1b[39m")),
            wanted,
        );
    }
}

#[test]
fn a_fault_of_the_account_is_not_taken_for_an_api_error() {
    for (words, wanted) in [
        ("Insufficient credits", "error billing"),
        ("This organization has been disabled", "error auth"),
    ] {
        for release in ["claude-1.0.98", "claude-2.1.358", "pi-0.73.1"] {
            let screen = recording(&format!("{release}-100x30/faults-error.ansi"));
            assert_state(&screen.replace("Internal server error", words), wanted);
        }
    }
}

#[test]
fn the_offer_of_a_cheaper_model_can_be_left_with_nothing_changed() {
    let verdict = detect(&recording("reported/codex-model-offer.ansi"));
    let rows = verdict["menu"]["rows"].as_array().unwrap();
    let free = Vec::from_iter(rows.iter().filter(|row| row["roles"] == json!(["wait"])));
    assert_eq!(verdict["dismissible"], true);
    assert_eq!(
        free,
        [&json!({"label": "Keep current model", "roles": ["wait"]})]
    );
}

#[test]
fn a_plan_keeps_auto_mode_only_for_an_agent_that_was_last_seen_in_it() {
    let [auto, planning, manual, plan] = [
        "reported/mode-auto",
        "reported/mode-plan",
        "claude-2.1.358-100x30/turns-done",
        "claude-2.1.358-100x30/plan-approval",
    ]
    .map(|name| recording(&format!("{name}.txt")));
    let quoted = at_prompt("● It said:\n\n  ⏵⏵ auto mode on");
    for (before, keeps) in [(&auto, true), (&manual, false), (&quoted, false)] {
        let screens = [&auto, before, &planning, &plan].map(|screen| screen.trim_end().to_owned());
        let roles = &after_screens(&screens)["menu"]["rows"][0]["roles"];
        assert_eq!(
            roles.as_array().unwrap().contains(&json!("keep-auto-mode")),
            keeps
        );
    }
}

#[test]
fn the_word_of_paid_credits_counts_beside_the_box_but_not_in_a_reply() {
    let named = "You're now using usage credits · Your weekly limit resets 3pm (UTC)";
    let above_box = |word| format!("● Done.\n\n    {word}\n{0}\n❯\n{0}\n", rule());
    assert_eq!(
        detect(&above_box(named))["quota"],
        json!({"name": "weekly", "used_percent": 100.0, "resets_at": "2027-01-12T15:00:00Z", "paid": true})
    );
    for word in [named, "Now using usage credits", "Now using extra usage"] {
        let below_box = framed("● Done.", "", &format!("  {word}"));
        for screen in [above_box(word), below_box] {
            assert_eq!(detect(&screen)["quota"]["paid"], true, "{screen}");
        }
        let quoted = detect(&at_prompt(&format!("● It said:\n\n  {word}")));
        assert_eq!(quoted["quota"], json!(null));
    }
}

#[test]
fn gemini_cli_tells_of_paid_credits_in_a_message() {
    let screen = recording("gemini-0.72.0-100x30/turns-tool-done.txt");
    let (before, reply) = screen.split_at(screen.rfind('✦').unwrap());
    let paid = format!("{before}ℹ Using AI Credits for this request.\n\n{reply}");
    assert_eq!(detect(&screen)["quota"], json!(null));
    assert_eq!(detect(&paid)["quota"]["paid"], true);
}
