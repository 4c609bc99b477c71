//! The parts of a screen that rules look at, cut out around the frame.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::frame::{Content, Frame};
use super::hue::Hue;
use super::line::Line;
use super::pattern::{Test, fits};
use super::profile::{Conditions, Profile, Transcript};
use crate::terminal::Colour;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Region {
    /// `Last`, if it has the shape of the agent's own message.
    Notice,
    /// The newest entry of the transcript that is not an aside, unwrapped.
    Last,
    /// The entry before that.
    Previous,
    /// The entries after it, one on each line.
    Asides,
    /// The rows between the transcript and the box.
    Status,
    Input,
    /// The rows below the box.
    Footer,
    /// A dialog's first row.
    Heading,
    /// The paragraph above its menu, unwrapped.
    Question,
    /// Its menu's labels, one on each line.
    Choices,
    /// Its rows after the last choice.
    Hints,
    /// All of its rows.
    Dialog,
    Title,
    Screen,
}

/// Text that remembers where on the screen it came from.
#[derive(Clone, Default)]
pub struct Passage<'a> {
    pub text: String,
    /// Each line, with the byte of `text` at which it starts.
    pub lines: Vec<(usize, Line<'a>)>,
}

impl<'a> Passage<'a> {
    fn of_rows(lines: impl IntoIterator<Item = Line<'a>>) -> Self {
        let mut passage = Self::default();
        for line in lines {
            passage.push(if passage.lines.is_empty() { "" } else { "\n" }, line);
        }
        passage
    }

    /// Rows are joined by a space, and a blank row becomes a newline.
    fn unwrapped(lines: impl IntoIterator<Item = Line<'a>>) -> Self {
        let mut passage = Self::default();
        for line in lines.into_iter().map(Line::trimmed) {
            let at_start = passage.text.is_empty() || passage.text.ends_with('\n');
            passage.push(
                if at_start {
                    ""
                } else if line.text.is_empty() {
                    "\n"
                } else {
                    " "
                },
                line,
            );
        }
        passage
    }

    fn of_text(text: String) -> Self {
        Self {
            text,
            lines: Vec::new(),
        }
    }

    fn push(&mut self, joint: &str, line: Line<'a>) {
        self.text.push_str(joint);
        self.lines.push((self.text.len(), line));
        self.text.push_str(line.text);
    }

    fn hue_at(&self, byte: usize) -> Option<Hue> {
        let (start, line) = self.lines.iter().rfind(|(start, _)| *start <= byte)?;
        Some(Hue::of(line.style_at(byte - start).foreground))
    }
}

pub struct Regions<'a> {
    passages: BTreeMap<Region, Passage<'a>>,
    /// Few rules read it.
    screen: OnceCell<Passage<'a>>,
    nothing: Passage<'a>,
    has_colours: bool,
    rows: &'a [Line<'a>],
    /// The rows of each entry, oldest first.
    entries: Vec<Range<usize>>,
    /// The number of rows in the transcript.
    pub transcript: usize,
}

impl<'a> Regions<'a> {
    pub fn cut(
        profile: &Profile,
        rows: &'a [Line<'a>],
        title: Option<&str>,
        frame: &Frame<'a>,
    ) -> Self {
        let shape = &profile.transcript;
        let lines = |range: Range<usize>| rows[range].iter().copied();
        let status = match &frame.content {
            Content::Input(input) => status_start(profile, &rows[..frame.rows.start], input),
            _ => frame.rows.start,
        };
        let transcript = rows[..status]
            .iter()
            .rposition(|row| !row.text.is_empty())
            .map_or(0, |last| last + 1);
        let mut regions = Self {
            passages: BTreeMap::new(),
            screen: OnceCell::new(),
            nothing: Passage::default(),
            has_colours: rows
                .iter()
                .flat_map(|line| &line.row.styles)
                .any(|(_, style)| style.foreground != Colour::Default),
            rows,
            entries: entries(shape, &rows[..transcript]),
            transcript,
        };
        regions.passages.extend([
            (
                Region::Title,
                Passage::of_text(title.unwrap_or_default().to_owned()),
            ),
            (
                Region::Status,
                Passage::of_rows(lines(status..frame.rows.start)),
            ),
        ]);
        match &frame.content {
            Content::Input(input) => regions.passages.extend([
                (Region::Input, Passage::of_rows(input.iter().copied())),
                (
                    Region::Footer,
                    Passage::of_rows(lines(frame.rows.end..rows.len())),
                ),
            ]),
            Content::Dialog { lines, menu } => {
                regions.cut_dialog(lines, menu.as_ref(), frame.clipped)
            }
            Content::Bare => {}
        }
        regions.cut_entries(shape);
        regions
    }

    fn cut_dialog(
        &mut self,
        lines: &[Line<'a>],
        found: Option<&super::menu::Found>,
        clipped: bool,
    ) {
        let has_words = |line: &Line| line.text.chars().any(char::is_alphanumeric);
        let heading = lines.iter().copied().find(has_words).filter(|_| !clipped);
        self.passages
            .insert(Region::Heading, Passage::unwrapped(heading));
        self.passages
            .insert(Region::Dialog, Passage::of_rows(lines.iter().copied()));
        let Some(found) = found else { return };
        let above = lines
            .iter()
            .copied()
            .rev()
            .filter(|line| line.index < found.rows.start);
        let question: Vec<Line> = above
            .skip_while(|line| !has_words(line))
            .take_while(has_words)
            .collect();
        let labels: Vec<&str> = found
            .menu
            .rows
            .iter()
            .map(|row| row.label.as_str())
            .collect();
        self.passages.extend([
            (
                Region::Question,
                Passage::unwrapped(question.into_iter().rev()),
            ),
            (Region::Choices, Passage::of_text(labels.join("\n"))),
            (
                Region::Hints,
                Passage::unwrapped(
                    lines
                        .iter()
                        .copied()
                        .filter(|line| line.index >= found.rows.end),
                ),
            ),
        ]);
    }

    fn cut_entries(&mut self, shape: &Transcript) {
        let mut newest = self.newest_entries().peekable();
        let mut asides = Vec::new();
        while let Some(aside) = newest.next_if(|entry| fits(&shape.aside, &entry.text)) {
            asides.push(aside);
        }
        let (last, previous) = (
            newest.next().unwrap_or_default(),
            newest.next().unwrap_or_default(),
        );
        drop(newest);
        let mut joined = Passage::default();
        for aside in asides.into_iter().rev() {
            joined.lines.extend(
                aside
                    .lines
                    .iter()
                    .map(|&(start, line)| (start + joined.text.len(), line)),
            );
            joined.text += aside.text.trim_end();
            joined.text.push('\n');
        }
        self.passages.extend([
            (Region::Asides, joined),
            (Region::Last, last.clone()),
            (Region::Previous, previous),
        ]);
        if shape.notice.iter().any(|conditions| self.meet(conditions)) {
            self.passages.insert(Region::Notice, last);
        }
    }

    pub fn newest_entries(&self) -> impl Iterator<Item = Passage<'a>> {
        self.entries
            .iter()
            .rev()
            .map(|rows| Passage::unwrapped(self.rows[rows.clone()].iter().copied()))
    }

    pub fn get(&self, region: Region) -> &Passage<'a> {
        match region {
            Region::Screen => self
                .screen
                .get_or_init(|| Passage::of_rows(self.rows.iter().map(|line| line.whole()))),
            _ => self.passages.get(&region).unwrap_or(&self.nothing),
        }
    }

    /// What the test's group matches in a passage.
    pub fn find<'p>(&self, test: &Test, passage: &'p Passage) -> Option<&'p str> {
        Some(
            &passage.text[test.find(&passage.text, |byte| {
                passage.hue_at(byte).filter(|_| self.has_colours)
            })?],
        )
    }

    pub fn meet(&self, conditions: &Conditions) -> bool {
        conditions
            .iter()
            .all(|(region, test)| self.find(test, self.get(*region)).is_some())
    }
}

/// Where the transcript ends among the rows above the box.
fn status_start(profile: &Profile, above: &[Line], input: &[Line]) -> usize {
    let shape = &profile.transcript;
    let has_text = input.iter().any(|line| !line.text.is_empty());
    let popup = above
        .iter()
        .rev()
        .take_while(|row| has_text && fits(&profile.input.popup, row.text))
        .count();
    let margin = usize::from(
        above
            .last()
            .is_some_and(|row| fits(&shape.margin, row.text)),
    );
    let mut start = above.len() - margin.max(popup);
    for (index, row) in above[..start]
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, row)| !row.text.is_empty())
    {
        if fits(&shape.status, row.text) {
            start = index;
        } else if !fits(&shape.under_status, row.text) {
            break;
        }
    }
    start
}

fn entries(shape: &Transcript, rows: &[Line]) -> Vec<Range<usize>> {
    let opens = |&index: &usize| match &shape.entry {
        _ if index == 0 => true,
        _ if rows[index].text.is_empty() => false,
        Some(entry) => entry.fits(rows[index].text),
        None => rows[index - 1].text.is_empty(),
    };
    let bounds: Vec<usize> = (0..rows.len()).filter(opens).chain([rows.len()]).collect();
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
