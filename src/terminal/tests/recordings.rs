//! The emulator against real agents' output.

use std::path::{Path, PathBuf};

use super::{read, text};
use crate::terminal::{Emulator, Screen, Size, Stream, capture_screen};

struct Recording {
    path: PathBuf,
    size: Size,
    /// Codes and data.
    events: Vec<(String, String)>,
}

fn files(extension: &str) -> Vec<PathBuf> {
    let list = |dir: &Path| {
        dir.read_dir()
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .collect::<Vec<_>>()
    };
    let agents = list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings"));
    let files: Vec<_> = agents
        .iter()
        .flat_map(|dir| list(dir))
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect();
    assert!(files.len() >= 10, "the recordings are missing");
    files
}

fn recordings() -> impl Iterator<Item = Recording> {
    files("cast").into_iter().map(|path| {
        let cast = std::fs::read_to_string(&path).unwrap();
        let (header, events) = cast.split_once('\n').unwrap();
        let header: serde_json::Value = serde_json::from_str(header).unwrap();
        let events = events
            .lines()
            .map(|line| serde_json::from_str::<(f64, String, String)>(line).unwrap());
        let size = super::size(&format!("{}x{}", header["width"], header["height"]));
        Recording {
            path,
            size,
            events: events.map(|(_, code, data)| (code, data)).collect(),
        }
    })
}

/// A marker `NAME=STATE` in `SCENE.cast` is the moment of the capture `SCENE-NAME.txt`.
#[test]
fn every_still_moment_is_what_tmux_showed() {
    let (mut compared, mut differing) = (0, Vec::new());
    for Recording { path, size, events } in recordings() {
        let mut emulator = Emulator::new(size);
        for (code, data) in &events {
            match (code.as_str(), data.split_once('=')) {
                ("o", _) => emulator.feed(data.as_bytes()),
                ("m", Some((name, state))) if state != "working" => {
                    let capture =
                        std::fs::read(format!("{}-{name}.txt", path.with_extension("").display()))
                            .unwrap();
                    if text(&emulator.screen()) != text(&capture_screen(&capture)) {
                        differing.push(format!("{path:?} at {name}"));
                    }
                    compared += 1;
                }
                _ => {}
            }
        }
    }
    assert!(compared > 100, "{compared}");
    // A notification or a logo can change in the instant between a capture and its marker.
    assert!(
        differing.len() * 50 <= compared,
        "{differing:#?} of {compared}"
    );
}

#[test]
fn a_raw_stream_ends_as_it_does_at_its_true_size_whatever_came_before() {
    for Recording { path, size, events } in recordings() {
        for scrollback in [0, 45, 1000] {
            let (mut sized, mut raw) = (Emulator::new(size), Stream::new(None));
            raw.push("earlier output\r\n".repeat(scrollback).as_bytes())
                .unwrap();
            for (code, data) in &events {
                if code == "o" {
                    sized.feed(data.as_bytes());
                    raw.push(data.as_bytes()).unwrap();
                } else if code == "m" {
                    let (sized, raw) = (sized.screen(), raw.screen());
                    let (found, expected) = (wrapped(&raw, size), text(&sized));
                    // An agent that names its rows paints over the earlier output, not below the shell's command.
                    let expected = match expected.split_once('\n') {
                        Some((first, rest)) if scrollback > 0 && first.contains("$ ") => rest,
                        _ => &expected,
                    };
                    assert!(
                        without_blank_rows(&found).ends_with(&without_blank_rows(expected)),
                        "{path:?} at {data}:\n{found}\n\n{expected}"
                    );
                    assert_eq!(
                        raw.rows.last().map(|row| &row.styles),
                        sized.rows.last().map(|row| &row.styles)
                    );
                    assert_eq!(raw.title, sized.title);
                }
            }
        }
    }
}

/// Each was piped from a pane that showed 200 lines, ran a turn at 120x40, and shrank to 70x22.
#[test]
fn a_raw_stream_of_a_pane_that_shrank_keeps_nothing_of_the_larger_frame() {
    for agent in [
        "claude-2.1.196",
        "claude-2.1.358",
        "codex-0.177.3-inline",
        "opencode-1.19.5",
    ] {
        let path = |extension| {
            format!(
                "{}/tests/fixtures/shrunk/{agent}.{extension}",
                env!("CARGO_MANIFEST_DIR")
            )
        };
        let [raw, capture] =
            ["raw", "txt"].map(|extension| text(&read(std::fs::read(path(extension)).unwrap())));
        assert!(
            capture.lines().count() > 15 && raw.ends_with(&capture),
            "{agent}:\n{raw}"
        );
    }
}

#[test]
fn a_capture_has_the_same_text_with_and_without_colours() {
    for path in files("txt")
        .into_iter()
        .map(|plain| plain.with_extension("ansi"))
        .filter(|coloured| coloured.exists())
    {
        let plain = std::fs::read_to_string(path.with_extension("txt"))
            .unwrap()
            .replace('\u{a0}', " ");
        let expected = plain
            .lines()
            .map(str::trim_end)
            .collect::<Vec<_>>()
            .join("\n");
        assert_eq!(
            text(&capture_screen(plain.as_bytes())),
            expected.trim_end(),
            "{path:?}"
        );
        let coloured = capture_screen(&std::fs::read(&path).unwrap());
        let stripped = strip_ansi_escapes::strip(std::fs::read(&path).unwrap());
        assert_eq!(
            text(&coloured),
            text(&capture_screen(&stripped)),
            "{path:?}"
        );
    }
}

/// The text as a terminal of that size would wrap the few long lines that a shell or an agent leaves to it.
fn wrapped(screen: &Screen, size: Size) -> String {
    let mut emulator = Emulator::new(Size { rows: 100, ..size });
    emulator.feed(text(screen).replace('\n', "\r\n").as_bytes());
    text(&emulator.screen())
}

/// A move down stops at the real screen's last row, but not on the taller one, which leaves blank rows.
fn without_blank_rows(text: &str) -> String {
    Vec::from_iter(text.lines().filter(|row| !row.is_empty())).join("\n")
}
