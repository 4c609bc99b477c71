//! Man pages. The flags and examples of each come from the command's help, and the rest from `pages.md`.
//!
//! In that file, a first-level heading names a page and a second-level heading a section. Below them there may be
//! paragraphs, code blocks and definition lists.

use anyhow::Result;
use clap::Command;
use clap_mangen::roff::{Roff, bold, line_break, roman};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const PAGES: &str = include_str!("pages.md");

/// Like `codeman-goal-show`.
pub fn name_of(command: &Command) -> &str {
    command.get_display_name().unwrap_or(command.get_name())
}

pub fn page(command: &Command) -> Result<String> {
    let source = concat!("codeman ", env!("CARGO_PKG_VERSION"));
    let mut page = Vec::new();
    let without_examples = command.clone().after_help(None).after_long_help(None);
    clap_mangen::Man::new(without_examples)
        .source(source)
        .render(&mut page)?;
    let mut page = String::from_utf8(page)?;

    let markdown = markdown_of(name_of(command));
    let (description, sections) =
        markdown.split_at(markdown.find("\n## ").unwrap_or(markdown.len()));
    let sections = format!("{sections}{}", examples(command).unwrap_or_default());
    for (text, next_section) in [(description, ".SH OPTIONS\n"), (&sections, ".SH VERSION\n")] {
        page.insert_str(
            page.find(next_section).unwrap_or(page.len()),
            &to_roff(text),
        );
    }
    Ok(page)
}

/// The examples in a command's help, as a section. What else follows its flags is told at more length in `pages.md`.
fn examples(command: &Command) -> Option<String> {
    let help = command.get_after_help()?.to_string();
    let block = help.split_once("Examples:\n")?.1.split("\n\n").next()?;
    let lines: Vec<_> = block.lines().map(str::trim_start).collect();
    Some(format!("\n## EXAMPLES\n```\n{}\n```\n", lines.join("\n")))
}

/// The text under a page's heading. What precedes its first section continues the description.
pub fn markdown_of(name: &str) -> &'static str {
    let text = PAGES
        .split_once(&format!("# {name}\n"))
        .unwrap_or_default()
        .1;
    &text[..text.find("\n# codeman").unwrap_or(text.len())]
}

fn to_roff(markdown: &str) -> String {
    let (mut roff, mut line) = (Roff::new(), Vec::new());
    let (mut is_heading, mut is_code) = (false, false);
    for event in Parser::new_ext(markdown, Options::ENABLE_DEFINITION_LIST) {
        match event {
            Event::Start(Tag::Heading { .. }) => is_heading = true,
            Event::End(TagEnd::Heading(_)) => is_heading = false,
            Event::Start(Tag::CodeBlock(_)) => {
                is_code = true;
                roff.control("PP", [])
                    .control("RS", ["2"])
                    .control("nf", []);
            }
            Event::End(TagEnd::CodeBlock) => {
                is_code = false;
                roff.control("fi", []).control("RE", []);
            }
            Event::Start(Tag::Paragraph) => _ = roff.control("PP", []),
            Event::Start(Tag::DefinitionListTitle) => _ = roff.control("TP", []),
            Event::End(
                TagEnd::Paragraph | TagEnd::DefinitionListTitle | TagEnd::DefinitionListDefinition,
            ) => {
                roff.text(std::mem::take(&mut line));
            }
            Event::Text(text) if is_heading => _ = roff.control("SH", [&*text]),
            Event::Text(text) if is_code => _ = roff.text([roman(text.trim_end())]),
            Event::Text(text) | Event::InlineHtml(text) => line.push(roman(&*text)),
            Event::Code(text) => line.push(bold(&*text)),
            Event::SoftBreak => line.push(roman(" ")),
            Event::HardBreak => line.push(line_break()),
            _ => {}
        }
    }
    // The page begins with the same preamble already.
    roff.render().replacen(&Roff::new().render(), "", 1)
}
