//! What the task formats need to know of a Markdown file: its headings, list items and code, and where each lies.

use std::ops::Range;

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::text::{head, line_at};

const MAX_DEPTH: usize = 32;

pub(super) struct Outline<'a> {
    pub text: &'a str,
    /// Where the front matter ends.
    pub start: usize,
    pub headings: Vec<Heading>,
    /// In the order of their starts, so that what is nested follows its parent. Quoted items are left out.
    pub items: Vec<ListItem>,
    /// Each code block, with its code.
    pub code_blocks: Vec<(Range<usize>, String)>,
    /// Each `[` that begins a line's text outside code, comments and quotes, and is not the start of an item.
    pub stray_brackets: Vec<usize>,
    comments: Vec<Range<usize>>,
}

pub(super) struct Heading {
    pub span: Range<usize>,
    pub level: usize,
    pub words: String,
}

pub(super) struct ListItem {
    /// From its bullet to the end of what is nested under it.
    pub span: Range<usize>,
    /// 0 at the top.
    pub depth: usize,
    /// Its first paragraph.
    pub lead: Range<usize>,
    /// The code spans of its first paragraph.
    pub code: Vec<(Range<usize>, String)>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        let (source, start) = for_the_parser(text);
        let mut outline = Self {
            text,
            start,
            headings: Vec::new(),
            items: Vec::new(),
            code_blocks: Vec::new(),
            stray_brackets: Vec::new(),
            comments: Vec::new(),
        };
        let (mut depth, mut quotes) = (0, 0);
        // Whether the text that comes now belongs to the first paragraph of the last item, or to a code block.
        let (mut is_in_lead, mut is_in_code) = (false, false);
        for (event, span) in Parser::new(&source).into_offset_iter() {
            // The parser may cut between the two spaces that stand for a no-break space.
            let span = head(text, span.start).len()..head(text, span.end).len();
            match event {
                Event::Start(Tag::BlockQuote(_)) => (quotes, is_in_lead) = (quotes + 1, false),
                Event::End(TagEnd::BlockQuote(_)) => quotes -= 1,
                _ if quotes > 0 => {}
                Event::Start(Tag::Item) => {
                    let line = || line_at(text, span.start);
                    ensure!(
                        depth < MAX_DEPTH,
                        "line {}: lists are nested more than {MAX_DEPTH} deep",
                        line()
                    );
                    let item = &text[span.clone()];
                    let bullet = span.end - item.trim_start().len();
                    let after_bullet = item
                        .trim_start()
                        .trim_start_matches(|c: char| !c.is_whitespace());
                    let lead = span.end - after_bullet.trim_start().len();
                    let item = ListItem {
                        span: bullet..span.end,
                        depth,
                        lead: lead..lead,
                        code: Vec::new(),
                    };
                    outline.items.push(item);
                    (depth, is_in_lead) = (depth + 1, true);
                }
                Event::End(TagEnd::Item) => (depth, is_in_lead) = (depth - 1, false),
                Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                    let line = text[span.clone()]
                        .split(['\r', '\n'])
                        .next()
                        .unwrap_or_default();
                    let words = line
                        .trim()
                        .trim_matches('#')
                        .replace("**", "")
                        .trim()
                        .to_owned();
                    outline.headings.push(Heading {
                        span,
                        level: level as usize,
                        words,
                    });
                }
                Event::Start(Tag::CodeBlock(_)) => {
                    outline.code_blocks.push((span, String::new()));
                    (is_in_lead, is_in_code) = (false, true);
                }
                Event::End(TagEnd::CodeBlock) => is_in_code = false,
                Event::Text(code) if is_in_code => {
                    if let Some((_, block)) = outline.code_blocks.last_mut() {
                        *block += &code;
                    }
                }
                Event::Start(Tag::HtmlBlock) => {
                    outline.note_if_comment(span);
                    is_in_lead = false;
                }
                Event::Start(Tag::List(_))
                | Event::End(TagEnd::Paragraph | TagEnd::Heading(_))
                | Event::Rule => is_in_lead = false,
                inline => outline.on_inline(inline, span, is_in_lead),
            }
        }
        Ok(outline)
    }

    fn on_inline(&mut self, event: Event, span: Range<usize>, is_in_lead: bool) {
        match &event {
            Event::InlineHtml(_) => self.note_if_comment(span.clone()),
            Event::Text(words) if words.starts_with('[') => {
                let starts_item = self
                    .items
                    .last()
                    .is_some_and(|it| it.lead.start == span.start);
                let before =
                    self.text[..span.start].trim_end_matches(|c| " \t\u{a0}-*+•–—".contains(c));
                if !starts_item && (before.is_empty() || before.ends_with(['\n', '\r'])) {
                    self.stray_brackets.push(span.start);
                }
            }
            _ => {}
        }
        if let Some(item) = self.items.last_mut().filter(|_| is_in_lead) {
            item.lead.end = item.lead.end.max(span.end);
            if let Event::Code(code) = event {
                item.code.push((span, code.into_string()));
            }
        }
    }

    fn note_if_comment(&mut self, span: Range<usize>) {
        let html = &self.text[span.clone()];
        if html.trim_start().starts_with("<!--") {
            let length = html.find("-->").map_or(html.len(), |at| at + "-->".len());
            self.comments.push(span.start..span.start + length);
        }
    }

    /// This part of the file without its comments, with plain line ends, and moved to the left margin.
    pub fn prose(&self, span: Range<usize>) -> String {
        let (mut prose, mut copied) = (String::new(), span.start);
        let first = self.comments.partition_point(|it| it.start < span.start);
        for comment in self.comments[first..]
            .iter()
            .take_while(|it| it.end <= span.end)
        {
            prose += &self.text[copied..comment.start];
            copied = comment.end;
        }
        prose += &self.text[copied..span.end.max(copied)];
        let prose = prose.replace("\r\n", "\n").replace('\r', "\n");
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let filled = prose.lines().filter(|line| !line.trim().is_empty());
        let margin = filled.map(indent).min().unwrap_or(0);
        let lines: Vec<_> = prose
            .lines()
            .map(|line| &line[margin.min(indent(line))..])
            .collect();
        lines.join("\n").trim().to_owned()
    }

    /// The items that start in this part of the file.
    pub fn items_in(&self, span: &Range<usize>) -> &[ListItem] {
        let index = |offset| self.items.partition_point(|it| it.span.start < offset);
        &self.items[index(span.start)..index(span.end)]
    }

    /// The code of the blocks that start in this part of the file.
    pub fn code_in(&self, span: &Range<usize>) -> impl Iterator<Item = &str> {
        let index = |offset| {
            self.code_blocks
                .partition_point(|(it, _)| it.start < offset)
        };
        let blocks = &self.code_blocks[index(span.start)..index(span.end)];
        blocks.iter().map(|(_, code)| code.as_str())
    }

    pub fn is_code(&self, offset: usize) -> bool {
        let after = self.code_blocks.partition_point(|(it, _)| it.end <= offset);
        self.code_blocks
            .get(after)
            .is_some_and(|(it, _)| it.contains(&offset))
    }

    /// The start of a fenced block or a comment that runs to the end of the file.
    pub fn never_closed(&self) -> Option<usize> {
        let last_block = self.code_blocks.last().map(|(span, _)| span);
        let mut spans = last_block.into_iter().chain(self.comments.last());
        let open = spans.find(|span| {
            let text = self.text[span.start..span.end].trim();
            let pairs = [("```", "```"), ("~~~", "~~~"), ("<!--", "-->")];
            pairs
                .iter()
                .any(|(start, end)| text.starts_with(start) && !text.ends_with(end))
        });
        open.map(|span| span.start)
    }

    /// What follows this heading, up to the next one of its level or a higher one.
    pub fn section(&self, heading: usize) -> Range<usize> {
        let Heading { span, level, .. } = &self.headings[heading];
        let next = self.headings[heading + 1..]
            .iter()
            .find(|it| it.level <= *level);
        span.end..next.map_or(self.text.len(), |it| it.span.start)
    }

    /// How far the item's bullet is from the left margin.
    pub fn indent(&self, item: &ListItem) -> usize {
        let before = self.text[..item.span.start].chars().rev();
        before
            .take_while(|c| matches!(c, ' ' | '\t' | '\u{a0}'))
            .count()
    }
}

/// The text with every byte in its place, but with blank front matter, and with old Macs' line ends and no-break
/// spaces made plain. The parser's own option for front matter also swallows tasks between two rules further down.
/// Also returns where the front matter ends.
fn for_the_parser(text: &str) -> (String, usize) {
    let plain = text
        .replace("\r\n", "\0")
        .replace('\r', "\n")
        .replace('\0', "\r\n");
    let mut plain = plain.replace('\u{a0}', "  ");
    let end = front_matter_end(&plain).unwrap_or(0);
    plain.replace_range(..end, &"\n".repeat(end));
    (plain, end)
}

/// Two rules around a whole plan are no front matter. That starts with a key, and has no sections.
fn front_matter_end(text: &str) -> Option<usize> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let fence = lines.first()?.trim_end();
    if !matches!(fence, "---" | "+++") {
        return None;
    }
    let count = lines[1..]
        .iter()
        .position(|line| line.trim_end() == fence)?;
    let inside = &lines[1..=count];
    let first = inside
        .iter()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'))?;
    let starts_with_key =
        first.starts_with(|c: char| c.is_alphabetic() || "_\"'".contains(c)) && first.contains(':');
    let has_sections = inside.iter().any(|line| line.starts_with("##"));
    let is_front_matter = fence == "+++" || starts_with_key && !has_sections;
    is_front_matter.then(|| lines[..count + 2].iter().map(|line| line.len()).sum())
}
