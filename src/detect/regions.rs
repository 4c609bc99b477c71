//! The parts of a screen that rules look at, cut out around the frame.
//!
//! The transcript is a list of entries. An *aside* is an entry that says nothing of how the turn ended, such as a
//! tip. A *notice* is a message of the agent's own, as opposed to the model's or a tool's. Rules see one entry at a
//! time as `last`: at first the newest that is not an aside.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use super::frame::{Frame, FrameContent};
use super::hue::{Hue, is_muted};
use super::menu::FoundMenu;
use super::pattern::{Test, fits};
use super::profile::{Conditions, Profile, Region, TranscriptShape};
use super::row_part::RowPart;
use crate::terminal::{Colour, Style};

/// Text that remembers where on the screen it came from.
#[derive(Clone, Default)]
pub struct Passage<'a> {
    pub text: String,
    /// Each line, with the byte of `text` at which it starts.
    pub lines: Vec<(usize, RowPart<'a>)>,
}

impl<'a> Passage<'a> {
    fn of_rows(lines: impl IntoIterator<Item = RowPart<'a>>) -> Self {
        let mut passage = Self::default();
        for line in lines {
            passage.push(if passage.lines.is_empty() { "" } else { "\n" }, line);
        }
        passage
    }

    /// Rows are joined by a space, and a blank row becomes a newline.
    fn unwrapped(lines: impl IntoIterator<Item = RowPart<'a>>) -> Self {
        let mut passage = Self::default();
        for line in lines.into_iter().map(RowPart::trimmed) {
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

    /// One line of text for each part.
    fn of_parts<'p>(parts: impl Iterator<Item = &'p Self>) -> Self
    where
        'a: 'p,
    {
        let mut joined = Self::default();
        for part in parts {
            for &(start, line) in &part.lines {
                joined.lines.push((start + joined.text.len(), line));
            }
            joined.text += part.text.trim_end();
            joined.text.push('\n');
        }
        joined
    }

    fn of_text(text: String) -> Self {
        Self {
            text,
            lines: Vec::new(),
        }
    }

    fn push(&mut self, joint: &str, line: RowPart<'a>) {
        self.text.push_str(joint);
        self.lines.push((self.text.len(), line));
        self.text.push_str(line.text);
    }

    fn hue_at(&self, byte: usize) -> Option<Hue> {
        let (start, line) = self.lines.iter().rfind(|(start, _)| *start <= byte)?;
        Some(Hue::of(line.style_at(byte - start).foreground))
    }

    /// Whether every letter of its first row with words has such a style.
    fn opens_in(&self, wanted: impl Fn(Style) -> bool) -> bool {
        let mut lines = self.lines.iter().map(|(_, line)| line);
        let first = lines.find(|line| line.text.contains(char::is_alphabetic));
        first.is_some_and(|line| {
            let mut letters = line.text.match_indices(char::is_alphabetic);
            letters.all(|(at, _)| wanted(line.style_at(at)))
        })
    }
}

pub struct Regions<'a> {
    shape: &'a TranscriptShape,
    rows: &'a [RowPart<'a>],
    /// The regions that do not depend on which entry is `last`.
    passages: BTreeMap<Region, Passage<'a>>,
    /// Few rules read it, so it is built on demand.
    screen: OnceCell<Passage<'a>>,
    nothing: Passage<'a>,
    /// The rows of each entry, oldest first, and its text once that has been asked for.
    entries: Vec<(Range<usize>, OnceCell<Passage<'a>>)>,
    /// The newest entry that is not an aside.
    newest: Option<usize>,
    /// The entry that rules see as `last`, and whether it is a notice.
    last: Option<usize>,
    last_is_notice: bool,
    prompt: Option<usize>,
    pub has_colours: bool,
    /// The number of rows in the transcript.
    pub transcript: usize,
}

impl<'a> Regions<'a> {
    pub fn cut(
        profile: &'a Profile,
        rows: &'a [RowPart<'a>],
        title: Option<&str>,
        frame: &Frame<'a>,
    ) -> Self {
        let shape = &profile.transcript;
        let mut styles = rows.iter().flat_map(|line| &line.row.styles);
        let has_colours = styles.any(|(_, style)| style.foreground != Colour::Default);
        let above = &rows[..frame.rows.start];
        let status = match &frame.content {
            FrameContent::Input(input) => status_start(profile, above, input, has_colours),
            _ => above.len(),
        };
        let transcript = rows[..status]
            .iter()
            .rposition(|row| !row.text.is_empty())
            .map_or(0, |last| last + 1);
        let title = Passage::of_text(title.unwrap_or_default().to_owned());
        let status = Passage::of_rows(above[status..].iter().copied());
        let mut regions = Self {
            shape,
            rows,
            passages: BTreeMap::from([(Region::Title, title), (Region::Status, status)]),
            screen: OnceCell::new(),
            nothing: Passage::default(),
            entries: entries(shape, &rows[..transcript]),
            newest: None,
            last: None,
            last_is_notice: false,
            prompt: None,
            has_colours,
            transcript,
        };
        match &frame.content {
            FrameContent::Input(input) => regions.cut_box(input, &frame.rows),
            FrameContent::Dialog {
                lines,
                menu,
                opens_at,
            } => {
                regions.cut_border(lines, &(*opens_at..frame.rows.end));
                regions.cut_dialog(lines, menu.as_ref(), frame.clipped);
            }
            FrameContent::Bare => {}
        }
        regions.cut_entries();
        regions
    }

    fn cut_box(&mut self, input: &[RowPart<'a>], frame: &Range<usize>) {
        let caret = input.first().map(|line| self.rows[line.index]);
        let footer = self.rows[frame.end..].iter().copied();
        self.passages.extend([
            (Region::Input, Passage::of_rows(input.iter().copied())),
            (Region::Caret, Passage::of_rows(caret)),
            (Region::Footer, Passage::of_rows(footer)),
        ]);
        self.cut_border(input, frame);
    }

    fn cut_border(&mut self, content: &[RowPart], frame: &Range<usize>) {
        let ends = content.first().zip(content.last());
        let inside = ends.map_or(0..0, |(first, last)| first.index..last.index + 1);
        let around = frame.clone().filter(|row| !inside.contains(row));
        let border = Passage::of_rows(around.map(|row| self.rows[row]));
        self.passages.insert(Region::Border, border);
    }

    fn cut_dialog(&mut self, lines: &[RowPart<'a>], found: Option<&FoundMenu>, clipped: bool) {
        let has_words = |line: &RowPart| line.text.chars().any(char::is_alphanumeric);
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
        let question: Vec<RowPart> = above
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

    fn cut_entries(&mut self) {
        let count = self.entries.len();
        self.newest = self.newest_before(count);
        let asides = (self.newest.map_or(0, |newest| newest + 1)..count).map(|at| self.entry(at));
        self.passages
            .insert(Region::Asides, Passage::of_parts(asides));
        if self.shape.prompt.is_some() {
            self.prompt = (0..count).rfind(|&at| self.is_prompt(self.entry(at)));
        }
        self.return_to_newest();
    }

    fn newest_before(&self, end: usize) -> Option<usize> {
        (0..end).rfind(|&at| !self.is_aside(self.entry(at)))
    }

    fn look_at(&mut self, entry: Option<usize>) {
        self.last = entry;
        self.last_is_notice = entry.is_some_and(|entry| self.is_notice(entry));
    }

    pub fn return_to_newest(&mut self) {
        self.look_at(self.newest);
    }

    /// Makes the entry before `last` the one that rules see, if both are the agent's own messages.
    pub fn step_back(&mut self) -> bool {
        let last = self.last.filter(|&last| self.is_notice_or_muted(last));
        let earlier = last.and_then(|last| self.newest_before(last));
        let earlier = earlier.filter(|&earlier| self.is_notice_or_muted(earlier));
        if earlier.is_some() {
            self.look_at(earlier);
        }
        earlier.is_some()
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub fn entry(&self, index: usize) -> &Passage<'a> {
        let (rows, text) = &self.entries[index];
        text.get_or_init(|| Passage::unwrapped(self.rows[rows.clone()].iter().copied()))
    }

    pub fn is_aside(&self, entry: &Passage) -> bool {
        let aside = self.shape.aside.as_ref();
        aside.is_some_and(|aside| self.passes(aside, entry))
    }

    pub fn is_prompt(&self, entry: &Passage) -> bool {
        let prompt = self.shape.prompt.as_ref();
        prompt.is_some_and(|prompt| self.passes(prompt, entry)) && !self.is_aside(entry)
    }

    pub fn last_is_prompt(&self) -> bool {
        self.last.is_some() && self.last == self.prompt
    }

    pub fn last_is_error(&self) -> bool {
        self.last_is_notice && self.last.is_some_and(|last| self.is_error(last))
    }

    /// Red text is an error for every agent. A profile adds the shapes that its own errors have.
    fn is_error(&self, index: usize) -> bool {
        let entry = self.entry(index);
        let is_red = entry.opens_in(|style| Hue::of(style.foreground) == Hue::Red);
        is_red && !self.is_prompt(entry) || self.has_shape(&self.shape.error, index)
    }

    pub fn is_notice(&self, index: usize) -> bool {
        self.is_error(index) || self.has_shape(&self.shape.notice, index)
    }

    /// Agents write their notes in muted text, so an unknown note is told by that.
    fn is_notice_or_muted(&self, index: usize) -> bool {
        let entry = self.entry(index);
        self.is_notice(index) || entry.opens_in(is_muted) && !self.is_prompt(entry)
    }

    fn has_shape(&self, shapes: &[Conditions], index: usize) -> bool {
        shapes.iter().any(|conditions| {
            let mut conditions = conditions.iter();
            conditions.all(|(region, test)| self.passes(test, self.seen_from(Some(index), *region)))
        })
    }

    pub fn get(&self, region: Region) -> &Passage<'a> {
        match region {
            Region::Notice if self.last_is_notice => self.seen_from(self.last, Region::Last),
            _ => self.seen_from(self.last, region),
        }
    }

    /// A region as it is when this entry is `last`.
    fn seen_from(&self, last: Option<usize>, region: Region) -> &Passage<'a> {
        let entry = |index: Option<usize>| index.map_or(&self.nothing, |index| self.entry(index));
        match region {
            Region::Last => entry(last),
            Region::Previous => entry(last.and_then(|last| last.checked_sub(1))),
            Region::Prompt => entry(self.prompt),
            Region::Screen => self
                .screen
                .get_or_init(|| Passage::of_rows(self.rows.iter().map(|line| line.whole()))),
            _ => self.passages.get(&region).unwrap_or(&self.nothing),
        }
    }

    /// What the test's group matches in a passage.
    pub fn find<'p>(&self, test: &Test, passage: &'p Passage) -> Option<&'p str> {
        let span = test.find(&passage.text, |byte| self.hue_at(passage, byte))?;
        Some(&passage.text[span])
    }

    pub fn passes(&self, test: &Test, passage: &Passage) -> bool {
        test.holds(&passage.text, |byte| self.hue_at(passage, byte))
    }

    fn hue_at(&self, passage: &Passage, byte: usize) -> Option<Hue> {
        passage.hue_at(byte).filter(|_| self.has_colours)
    }

    pub fn meet(&self, conditions: &Conditions) -> bool {
        let mut conditions = conditions.iter();
        conditions.all(|(region, test)| self.passes(test, self.get(*region)))
    }
}

/// Where the transcript ends among the rows above the box.
fn status_start(
    profile: &Profile,
    above: &[RowPart],
    input: &[RowPart],
    has_colours: bool,
) -> usize {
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
        let hue_at = |byte| has_colours.then(|| Hue::of(row.style_at(byte).foreground));
        let status = shape.status.as_ref();
        if status.is_some_and(|status| status.holds(row.text, hue_at)) {
            start = index;
        } else if !fits(&shape.under_status, row.text) {
            break;
        }
    }
    start
}

fn entries<'a>(
    shape: &TranscriptShape,
    rows: &[RowPart],
) -> Vec<(Range<usize>, OnceCell<Passage<'a>>)> {
    let opens = |&index: &usize| match &shape.entry {
        _ if index == 0 => true,
        _ if rows[index].text.is_empty() => false,
        Some(entry) => entry.fits(rows[index].text),
        None => rows[index - 1].text.is_empty(),
    };
    let bounds: Vec<usize> = (0..rows.len()).filter(opens).chain([rows.len()]).collect();
    bounds
        .windows(2)
        .map(|pair| (pair[0]..pair[1], OnceCell::new()))
        .collect()
}
