//! Logs as people really have them, and logs that are wrong.

use serde_json::{Value, json};

use crate::support::{Answer, World, repository};

const AGENTS: &[&str] = &[
    "claude-1.0.98-100x30",
    "claude-2.1.196-80x24",
    "claude-2.1.358-100x30",
    "pi-0.73.1-100x30",
];

/// More than codeman may keep. An unoptimised build would take a minute over the full amount.
const HUGE_MB: usize = if cfg!(debug_assertions) { 36 } else { 300 };

fn recording(agent: &str, file: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/recordings/{agent}/{file}"))).unwrap()
}

/// A scene's asciicast up to one of its markers, and the same output as a raw stream.
fn cast_and_raw(agent: &str, scene: &str, marker: &str) -> (String, String) {
    let (mut cast, mut raw) = (String::new(), String::new());
    for line in recording(agent, &format!("{scene}.cast")).split_inclusive('\n') {
        cast += line;
        match serde_json::from_str::<(f64, String, String)>(line) {
            Ok((_, code, data)) if code == "o" => raw += &data,
            Ok((_, code, data)) if code == "m" && data.starts_with(&format!("{marker}=")) => {
                return (cast, raw);
            }
            _ => {}
        }
    }
    panic!("{agent}/{scene} has no marker {marker}");
}

/// The fingerprint and the reply are left out: they can reach up into any scrollback.
fn verdict(world: &World, log: impl Into<Vec<u8>>) -> Value {
    let mut verdict = world
        .codeman(&["detect", "--json", "--now", "2026-12-25T07:00:00Z"], log)
        .json();
    verdict.as_object_mut().unwrap().remove("fingerprint");
    verdict.as_object_mut().unwrap().remove("last_reply");
    verdict
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

/// What editors, shells and other systems do to any file.
fn everyday_variations(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("BOM", format!("\u{feff}{clean}").into()),
        ("UTF-16", utf16(clean, u16::to_le_bytes)),
        ("UTF-16, big-endian", utf16(clean, u16::to_be_bytes)),
        (
            "trailing blank rows",
            format!("{clean}{}", "\n".repeat(2000)).into(),
        ),
    ]
}

/// What happens to captures and raw streams.
fn untimed_variations(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let script = format!(
        "Script started on 2026-12-25 06:00:00+00:00 [COMMAND=\"sh\" TERM=\"xterm\" COLUMNS=\"80\" LINES=\"24\"]\n{clean}\n\
         Script done on 2026-12-25 07:00:00+00:00 [COMMAND_EXIT_CODE=\"0\"]\n"
    );
    let mut variations = everyday_variations(clean);
    variations.extend([
        ("script", script.into()),
        ("starts mid-escape", format!("5;244m\r\n{clean}").into()),
        (
            "starts mid-character",
            [b"\x94\x80", clean.as_bytes()].concat(),
        ),
        ("ends mid-escape", format!("{clean}\x1b[38;5").into()),
        ("ends mid-title", format!("{clean}\x1b]0;⠂ Cl").into()),
        (
            "ends mid-character",
            [clean.as_bytes(), b"\xe2\x94"].concat(),
        ),
    ]);
    variations
}

#[track_caller]
fn assert_same_verdicts(clean: &str, state: &str, variations: Vec<(&str, Vec<u8>)>) {
    let world = World::new();
    let expected = verdict(&world, clean);
    assert_eq!(expected["state"], state, "{clean}");
    for (variation, log) in variations {
        assert_eq!(verdict(&world, log), expected, "{variation}");
    }
}

#[test]
fn a_capture_reads_the_same_however_it_was_kept() {
    for (agent, file, state) in [
        (AGENTS[0], "turns-done.txt", "idle"),
        (AGENTS[1], "turns-tool-0.ansi", "working"),
        (AGENTS[2], "turns-done.ansi", "idle"),
        (AGENTS[2], "plan-approval.txt", "blocked"),
        (AGENTS[2], "turns-exit.txt", "exited"),
    ] {
        let clean = recording(agent, file);
        assert_same_verdicts(&clean, state, untimed_variations(&clean));
    }
}

#[test]
fn a_raw_stream_reads_the_same_however_it_was_kept() {
    for agent in AGENTS {
        let (_, raw) = cast_and_raw(agent, "turns", "done");
        assert_same_verdicts(&raw, "idle", untimed_variations(&raw));
    }
}

#[test]
fn long_scrollback_changes_nothing() {
    let scrollback: String = (0..50_000)
        .map(|line| format!("test {line} ... ok\r\n"))
        .collect();
    for agent in AGENTS {
        for clean in [
            recording(agent, "turns-done.ansi"),
            cast_and_raw(agent, "turns", "done").1,
        ] {
            assert_same_verdicts(
                &clean,
                "idle",
                vec![(agent, format!("{scrollback}{clean}").into())],
            );
        }
    }
}

#[test]
fn a_joined_capture_reads_the_same() {
    let clean = recording(AGENTS[2], "turns-done.txt");
    let padded: String = clean.lines().map(|line| format!("{line:100}\n")).collect();
    let joined = padded.replace("─\n", "─");
    assert_ne!(joined, padded);
    assert_same_verdicts(
        &clean,
        "idle",
        vec![("padded", padded.into()), ("joined", joined.into())],
    );
}

#[test]
fn an_asciicast_reads_the_same_however_it_was_kept() {
    let (cast, _) = cast_and_raw(AGENTS[2], "plan", "approval");
    let (header, events) = cast.split_once('\n').unwrap();
    let sized = |cols: u32, rows: u32| json!({"version": 2, "width": cols, "height": rows});
    let mut variations = everyday_variations(&cast);
    variations.extend([
        (
            "cut-off last line",
            format!("{cast}[99.5, \"o\", \"\\u001b[2J").into(),
        ),
        (
            "resized first",
            format!("{}\n[0, \"r\", \"100x30\"]\n{events}", sized(40, 10)).into(),
        ),
        (
            "resized last",
            format!("{header}\n{events}[99, \"r\", \"140x50\"]\n").into(),
        ),
        ("claims 0x0", format!("{}\n{events}", sized(0, 0)).into()),
        (
            "claims 60000x60000",
            format!("{}\n{events}", sized(60_000, 60_000)).into(),
        ),
    ]);
    assert_same_verdicts(&cast, "blocked", variations);
}

#[test]
fn a_packed_log_is_refused_with_the_command_that_unpacks_it() {
    let world = World::new();
    world
        .codeman(&["detect"], b"\x1f\x8b\x08\0\0\0\0\0\0\x03")
        .assert_refused("gzip -dc");
    world
        .codeman(&["detect"], b"\x28\xb5\x2f\xfd\x04\x58")
        .assert_refused("zstd -dc");
}

/// Runs `detect` on what a shell command prints, with 32 MB of data and 256 MB of address space.
fn detect_capped(world: &World, source: &str) -> Answer {
    // Other systems do not enforce these limits, or refuse to set them.
    let caps = if cfg!(target_os = "linux") {
        "ulimit -d 32768 && ulimit -v 262144 &&"
    } else {
        ""
    };
    let mut shell = assert_cmd::Command::from_std(world.command("sh"));
    shell.args([
        "-c",
        &format!("{{ {source}; }} | {{ {caps} codeman detect; }}"),
    ]);
    shell
        .timeout(std::time::Duration::from_secs(120))
        .output()
        .unwrap()
        .into()
}

/// `start`, then `filler` over and over.
fn endless(start: &str, filler: &str) -> Answer {
    let world = World::new();
    world.write("work/start", start);
    world.write("work/megabyte", filler.repeat(1_000_000 / filler.len()));
    detect_capped(
        &world,
        &format!("cat start; for _ in $(seq {HUGE_MB}); do cat megabyte || break; done"),
    )
}

#[track_caller]
fn assert_unknown(answer: Answer) {
    assert_eq!(
        (answer.code, answer.stdout.as_str(), answer.stderr.as_str()),
        (0, "unknown\n", "")
    );
}

#[test]
fn nonsense_is_unknown() {
    let mut seed = 1u64;
    let mut random = || {
        seed = seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (seed >> 56) as u8
    };
    let world = World::new();
    for log in [
        Vec::new(),
        (0..2_000_000).map(|_| random()).collect(),
        vec![0xff; 1_000_000],
        "x\x1b[65535b\x1b[65535@\x1b[65535X\x1b[65535L\x1b[65535S\x1b[65535T\r\n"
            .repeat(3000)
            .into(),
        format!("e{}", "\u{301}".repeat(1_000_000)).into(),
        "[".repeat(1_000_000).into(),
        "{\"a\":".repeat(1_000_000).into(),
    ] {
        world.write("work/log", log);
        assert_unknown(detect_capped(&world, "cat log"));
    }
}

#[test]
fn a_line_without_end_is_read_in_little_memory() {
    assert_unknown(endless("", "x"));
}

#[test]
fn a_title_without_end_is_read_in_little_memory() {
    assert_unknown(endless("\x1b]0;", "x"));
}

#[test]
fn an_asciicast_event_without_end_is_refused() {
    let header = "{\"version\": 3, \"term\": {\"cols\": 80, \"rows\": 24}}\n";
    endless(&format!("{header}[1, \"o\", \""), "x").assert_refused("longer than 4 MB");
    endless(header, "[").assert_refused("longer than 4 MB");
    endless(header, "#").assert_refused("does not end");
}

#[test]
fn json_nested_a_million_deep_in_an_event_is_refused() {
    let (world, depth) = (World::new(), 1_000_000);
    let event = format!("[1, \"o\", {}{}]", "[".repeat(depth), "]".repeat(depth));
    world.write(
        "work/log",
        format!("{{\"version\": 2, \"width\": 80, \"height\": 24}}\n{event}\n"),
    );
    detect_capped(&world, "cat log").assert_refused("event 1 of the asciicast is broken");
}

#[test]
fn escapes_on_a_screen_do_not_reach_the_output() {
    let log = format!(
        "\x1b]0;a\u{9b}2J\x07\x1b]52;c;eA==\x07\u{9d}0;b\x7f\r\n{}",
        recording(AGENTS[2], "plan-approval.ansi")
    );
    let answer = World::new().codeman(&["detect", "--explain"], log);
    assert!(answer.stdout.contains("blocked"), "{answer:?}");
    assert!(
        !answer
            .stdout
            .contains(|c: char| c.is_control() && c != '\n'),
        "{answer:?}"
    );
}
