use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::style::Color;

use super::*;
use crate::report::samples::{asking, clock, working};

fn view_of(runs: Vec<RunStatus>) -> LiveView {
    let mut view = LiveView::default();
    view.show(runs);
    view
}

fn buffer(view: &LiveView, cols: u16, rows: u16, colour: bool) -> Buffer {
    let mut terminal = Terminal::new(TestBackend::new(cols, rows)).unwrap();
    terminal
        .draw(|frame| view.draw(frame, &clock(), colour))
        .unwrap();
    terminal.backend().buffer().clone()
}

fn drawn(view: &LiveView, cols: u16, rows: u16) -> String {
    let buffer = buffer(view, cols, rows, true);
    let row = |cells: &[ratatui::buffer::Cell]| {
        let text: String = cells.iter().map(|cell| cell.symbol()).collect();
        format!("{}\n", text.trim_end())
    };
    buffer.content.chunks(cols.into()).map(row).collect()
}

/// What the last of these keys asks for. A newline is Enter.
fn press(view: &mut LiveView, keys: &str) -> Option<LiveRequest> {
    let code = |c| {
        if c == '\n' {
            KeyCode::Enter
        } else {
            KeyCode::Char(c)
        }
    };
    let mut requests: Vec<_> = keys.chars().map(|c| view.press(code(c).into())).collect();
    requests.pop().flatten()
}

fn command(words: &[&str]) -> Option<LiveRequest> {
    Some(LiveRequest::Command(
        words.iter().map(|word| word.to_string()).collect(),
    ))
}

#[test]
fn a_phone_shows_every_fact_and_key_with_the_needy_job_first() {
    let mut view = view_of(vec![working("blog"), asking("shop", "rm -rf build")]);
    view.screen = format!("old\nolder\nnewer\n\n{}\n> the end\n\n", "─".repeat(120));
    assert_eq!(
        drawn(&view, 42, 16),
        "\
2 live runs, 1 needs you
> shop/2              ! blocked permission
   Add a login page                 5h 82%
   a person: a permission dialog … 6h left
  blog                             working
   Add a login page                 5h 82%
   the turn to end                 6h left
  shop/1                           working
   Add a login page                 5h 82%
   the turn to end                 6h left
 shop/2 ──────────────────────────────────
newer
──────────────────────────────────────────
> the end
Enter attach  a answer  p pause  s stop
↑↓ select  z zoom  q quit
"
    );
}

#[test]
fn any_size_can_be_drawn_in_any_mode() {
    let mut view = view_of(vec![asking("店\x1b[2J", &"長い ".repeat(200))]);
    view.screen = "漢字\t".repeat(100);
    for keys in ["", "s", "nz", "za漢"] {
        press(&mut view, keys);
        for (cols, rows) in [(1, 1), (2, 30), (42, 3), (99, 24), (100, 2), (300, 80)] {
            assert!(!drawn(&view, cols, rows).contains('\x1b'));
        }
    }
}

#[test]
fn without_colour_no_cell_has_any() {
    let view = view_of(vec![asking("shop", "ls")]);
    let has_colour = |colour| {
        buffer(&view, 120, 20, colour)
            .content
            .iter()
            .any(|cell| cell.fg != Color::Reset || cell.bg != Color::Reset)
    };
    assert_eq!((has_colour(true), has_colour(false)), (true, false));
}

#[test]
fn the_selection_stays_on_its_run_when_the_order_changes() {
    let mut view = view_of(vec![working("blog"), working("shop")]);
    assert_eq!(press(&mut view, "s"), None);
    view.show(vec![working("blog"), asking("shop", "ls")]);
    assert_eq!(
        press(&mut view, "y"),
        command(&["ctl", "stop", "--run", "blog"])
    );

    press(&mut view, "s");
    view.show(vec![working("shop")]);
    assert_eq!(press(&mut view, "y"), None);
    assert_eq!(
        press(&mut view, "p"),
        command(&["ctl", "pause", "--run", "shop"])
    );
    assert_eq!(
        press(&mut view, "\n"),
        Some(LiveRequest::Attach("shop".into()))
    );
}

#[test]
fn an_answer_is_for_the_dialog_that_was_shown() {
    let mut view = view_of(vec![asking("shop", "ls")]);
    view.paste("sy");
    assert_eq!(press(&mut view, "a\n"), None);
    view.show(vec![asking("shop", "rm -rf /")]);
    assert!(drawn(&view, 42, 16).contains("ls\n\n1. Yes\n2. No\n"));
    assert_eq!(
        press(&mut view, "1\n"),
        command(&[
            "answer",
            "--run",
            "shop",
            "--job",
            "2",
            "--dialog",
            "print of ls",
            "--",
            "1"
        ])
    );
}
