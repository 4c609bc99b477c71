//! Draws the live view: a summary, the list of jobs, the selected agent's screen, and the keys.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders, List, ListState, Row, Table, TableState};
use unicode_width::UnicodeWidthChar;

use super::{KeyMode, LiveView};
use crate::report::describe;
use crate::report::status::{Health, JobStatus, OpenDialog, RunStatus};
use crate::report::words::{self, WallClock, count};
use crate::text::{last_lines, one_line, printable};

/// From this width on, a job takes one row of a table. Below it, it takes three lines.
const TABLE_WIDTH: u16 = 100;
const CURSOR: &str = "> ";

/// What the list says of one job.
struct JobCells {
    health: Health,
    name: String,
    state: String,
    task: String,
    waits: String,
    left: String,
    quota: String,
}

impl JobCells {
    fn of(run: &RunStatus, job: &JobStatus, clock: &WallClock) -> Self {
        let health = run.health_of(job);
        let mark = if health <= Health::Dead { "! " } else { "" };
        let (deadline, quota) = if run.alive {
            (run.deadline, run.quota.iter().map(words::quota).collect())
        } else {
            (None, Vec::new())
        };
        Self {
            health,
            name: one_line(&run.name_of(job), 60),
            state: format!("{mark}{}", run.state_of(job)),
            task: one_line(job.task.as_deref().unwrap_or(&run.target), 200),
            waits: one_line(&run.ending.clone().unwrap_or_else(|| clock.wait(job)), 200),
            left: deadline.map(|at| clock.left(at)).unwrap_or_default(),
            quota: one_line(&quota.join(" "), 40),
        }
    }

    fn state_style(&self) -> Style {
        match self.health {
            Health::NeedsPerson | Health::Dead => Style::new().red().bold(),
            Health::Degraded | Health::GaveUp => Style::new().yellow(),
            Health::Ok => Style::new().green(),
            Health::Finished => Style::new(),
        }
    }
}

impl LiveView {
    pub fn draw(&self, frame: &mut Frame, clock: &WallClock, colour: bool) {
        let area = frame.area();
        let rows = self.rows();
        let cells: Vec<_> = rows
            .iter()
            .map(|(run, job)| JobCells::of(run, job, clock))
            .collect();
        let footer = self.footer(area.width.into());
        let is_wide = area.width >= TABLE_WIDTH;
        let wanted = if is_wide {
            cells.len() + 1
        } else {
            cells.len() * 3
        };
        let list_height = match self.mode {
            KeyMode::Answering { .. } => 0,
            _ if self.zoomed => 0,
            _ if is_wide => wanted.min(usize::from(area.height) / 2),
            _ => wanted.min(usize::from(area.height) / 5 * 3),
        };
        let [top, list, screen, bottom] = Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(list_height as u16),
            Constraint::Fill(1),
            Constraint::Length(footer.len() as u16),
        ])
        .areas(area);

        frame.render_widget(Line::from(self.headline(&cells, clock)).bold(), top);
        if is_wide {
            table(frame, list, &cells, self.position());
        } else {
            cards(frame, list, &cells, self.position());
        }
        if let Some((run, job)) = self.selection() {
            let title = format!(" {} ", one_line(&run.name_of(job), 60));
            let block = Block::new().borders(Borders::TOP).title(title);
            let inner = block.inner(screen);
            frame.render_widget(block, screen);
            match &self.mode {
                KeyMode::Answering { dialog, .. } => question(frame, inner, dialog),
                _ => frame.render_widget(end_of_screen(&self.screen, inner), inner),
            }
        }
        frame.render_widget(Text::from_iter(footer), bottom);
        if !colour {
            for cell in &mut frame.buffer_mut().content {
                cell.set_fg(Color::Reset);
            }
        }
    }

    fn headline(&self, cells: &[JobCells], clock: &WallClock) -> String {
        if let Some((run, job)) = self.selection()
            && self.zoomed
        {
            return describe::one_line_of(run, job, clock);
        }
        let live = self.runs.iter().filter(|run| run.alive).count();
        match cells
            .iter()
            .filter(|job| job.health <= Health::Dead)
            .count()
        {
            _ if cells.is_empty() => "No runs yet; `codeman run` starts one".into(),
            0 => format!("{}, nothing needs you", count(live, "live run")),
            1 => format!("{}, 1 needs you", count(live, "live run")),
            needy => format!("{}, {needy} need you", count(live, "live run")),
        }
    }

    fn footer(&self, width: usize) -> Vec<Line<'static>> {
        let mut lines: Vec<_> = fold(&one_line(&self.message, 3 * width), width)
            .into_iter()
            .map(Line::from)
            .collect();
        let (run, job) = self.selection().unzip();
        let pause = if job.is_some_and(|job| job.paused) {
            "resume"
        } else {
            "pause"
        };
        let keys = match &self.mode {
            KeyMode::Browsing => vec![
                ("Enter", "attach"),
                ("a", "answer"),
                ("p", pause),
                ("s", "stop"),
                ("↑↓", "select"),
                ("z", if self.zoomed { "list" } else { "zoom" }),
                ("q", "quit"),
            ],
            KeyMode::ConfirmingStop => {
                let name = one_line(run.map_or("", |run| &run.name), 20);
                lines.push(Line::from(format!("Stop the whole run {name}?")).bold());
                vec![("y", "stop it"), ("n", "leave it")]
            }
            KeyMode::Answering { text, .. } => {
                let typed = fold(&format!("Row or text: {}_", printable(text)), width);
                lines.extend(
                    typed[typed.len().saturating_sub(3)..]
                        .iter()
                        .cloned()
                        .map(Line::from),
                );
                vec![("Enter", "send"), ("Esc", "cancel")]
            }
        };
        let mut line = Line::default();
        for (key, meaning) in keys {
            if line.width() + key.chars().count() + meaning.len() >= width {
                lines.push(std::mem::take(&mut line));
            }
            line.extend([key.bold(), format!(" {meaning}  ").into()]);
        }
        lines.push(line);
        lines
    }
}

fn table(frame: &mut Frame, area: Rect, cells: &[JobCells], selected: Option<usize>) {
    let header = ["run", "state", "task", "waits for", "time", "quota"];
    let widest = |column: usize, text: fn(&JobCells) -> &str| {
        let widths = cells.iter().map(|job| Span::from(text(job)).width());
        Constraint::Length(widths.max().unwrap_or(0).clamp(header[column].len(), 22) as u16)
    };
    let widths = [
        widest(0, |job| &job.name),
        widest(1, |job| &job.state),
        Constraint::Fill(1),
        Constraint::Fill(1),
        widest(4, |job| &job.left),
        widest(5, |job| &job.quota),
    ];
    let rows = cells.iter().map(|job| {
        let state = Span::styled(&job.state, job.state_style());
        Row::new([
            Span::from(&job.name),
            state,
            Span::from(&job.task),
            Span::from(&job.waits),
            Span::from(&job.left),
            Span::from(&job.quota),
        ])
    });
    let table = Table::new(rows, widths)
        .header(Row::new(header).dim())
        .column_spacing(2)
        .highlight_symbol(CURSOR)
        .row_highlight_style(Style::new().bold());
    frame.render_stateful_widget(table, area, &mut TableState::new().with_selected(selected));
}

fn cards(frame: &mut Frame, area: Rect, cells: &[JobCells], selected: Option<usize>) {
    let width = usize::from(area.width).saturating_sub(CURSOR.len());
    // The text on the left gives way to the one on the right.
    let pair = |left: &str, style: Style, right: Span<'static>| {
        let room = width.saturating_sub(right.width() + usize::from(right.width() > 0));
        let left = Span::styled(shortened(left, room), style);
        let gap = " ".repeat(width.saturating_sub(left.width() + right.width()));
        Line::from(vec![left, gap.into(), right])
    };
    let items = cells.iter().map(|job| {
        Text::from(vec![
            pair(
                &job.name,
                Style::new().bold(),
                Span::styled(job.state.clone(), job.state_style()),
            ),
            pair(
                &format!(" {}", job.task),
                Style::new(),
                job.quota.clone().dim(),
            ),
            pair(
                &format!(" {}", job.waits),
                Style::new().dim(),
                job.left.clone().dim(),
            ),
        ])
    });
    let list = List::new(items).highlight_symbol(CURSOR);
    frame.render_stateful_widget(
        list,
        area,
        &mut ListState::default().with_selected(selected),
    );
}

/// The whole command or question, since the person must see all that they would approve.
fn question(frame: &mut Frame, area: Rect, dialog: &OpenDialog) {
    let width = usize::from(area.width);
    let mut choices = Vec::new();
    for (number, choice) in (1..).zip(&dialog.choices) {
        choices.extend(fold(&format!("{number}. {}", one_line(choice, 200)), width));
    }
    let asks = printable(dialog.asks.as_deref().unwrap_or_default());
    let mut lines: Vec<_> = asks.lines().flat_map(|line| fold(line, width)).collect();
    let room = usize::from(area.height).saturating_sub(choices.len() + 1);
    if lines.len() > room {
        lines.truncate(room.saturating_sub(1));
        lines.push("… cut; `codeman answer` shows it all".into());
    }
    lines.push(String::new());
    lines.extend(choices);
    frame.render_widget(Text::from_iter(lines), area);
}

/// The agent's terminal is mostly wider than ours, so its rules are shortened and its other rows are folded.
fn end_of_screen(screen: &str, area: Rect) -> Text<'static> {
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let mut lines = Vec::new();
    for row in last_lines(&printable(screen), height) {
        let row = row.trim_end_matches([' ', '│']);
        let folded = fold(row, width);
        let has_words = |part: &&String| part.chars().any(char::is_alphanumeric);
        lines.extend(folded.first().cloned());
        lines.extend(
            folded
                .iter()
                .skip(1)
                .filter(has_words)
                .map(|part| part.trim_start().to_owned()),
        );
    }
    Text::from_iter(lines.split_off(lines.len().saturating_sub(height)))
}

/// Cuts a line into pieces of at most `width` columns.
fn fold(line: &str, width: usize) -> Vec<String> {
    let (mut pieces, mut room) = (Vec::<String>::new(), 0);
    for c in line.replace('\t', " ").chars() {
        let columns = c.width().unwrap_or(0);
        if pieces.is_empty() || columns > room {
            pieces.push(String::new());
            room = width;
        }
        room = room.saturating_sub(columns);
        if let Some(piece) = pieces.last_mut() {
            piece.push(c);
        }
    }
    pieces
}

fn shortened(text: &str, width: usize) -> String {
    if Span::from(text).width() <= width {
        return text.into();
    }
    let start = fold(text, width.saturating_sub(1)).into_iter().next();
    format!("{}…", start.unwrap_or_default())
}
