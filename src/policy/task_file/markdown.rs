//! Which of the Markdown formats a file has, what stands around its tasks, and what may have been meant as one.

use std::ops::Range;

use anyhow::{Result, bail, ensure};

use super::checkbox::{Checkbox, words_of};
use super::labels::after_label;
use super::outline::{Heading, Outline};
use super::{Contents, Hints, checklist, plan, spec_kit};
use crate::policy::backlog::{Section, Task, TaskFormat, TaskStatus};
use crate::text::line_at;

const MAX_WARNINGS: usize = 5;

pub(super) fn read(text: &str, hints: &Hints) -> Result<Contents> {
    let outline = Outline::of(text)?;
    let mut contents = Contents::new(TaskFormat::Ralphex);
    let mut spans = plan::read(&outline, &mut contents)?;
    if spans.is_empty() {
        contents.format = kind_of_list(&outline, hints);
        spans = checklist::read(&outline, &mut contents)?;
    }
    read_surroundings(&outline, &mut contents);
    if contents.format != TaskFormat::Ralphex {
        checklist::heed_headings(&outline, &mut contents);
    }
    let may_be_spec_kit = matches!(contents.format, TaskFormat::Checklist | TaskFormat::Kiro);
    if may_be_spec_kit && spec_kit::is_spec_kit(&outline, &contents.entries) {
        contents.format = TaskFormat::SpecKit;
        spec_kit::read(&outline, &mut contents.entries)?;
    }
    // A person who ticks one item of a plain list would otherwise lose the rest without a word.
    let has_only_ticks = contents.format == TaskFormat::Checklist
        && contents
            .entries
            .iter()
            .all(|entry| entry.task.status == TaskStatus::Done);
    contents.warnings = near_misses(&outline, &spans, has_only_ticks && !spans.is_empty())?;
    if spans.is_empty() {
        ensure!(
            !["\"userStories\"", "\"tasks\"", "\"title\""]
                .iter()
                .any(|key| text.contains(key)),
            "it has no tasks; JSON must start with `{{` or `[`, with no comment or code fence before it"
        );
        let usual =
            "a task is a list item, like `- [ ] Add a flag`, outside code blocks and comments";
        bail!(
            "it has no tasks; {}",
            contents.warnings.first().map_or(usual, String::as_str)
        );
    }
    Ok(contents)
}

fn kind_of_list(outline: &Outline, hints: &Hints) -> TaskFormat {
    let (mut items, mut strays) = (outline.items.iter(), outline.stray_brackets.iter());
    let has_box = items.any(|item| Checkbox::of(outline, item).is_some())
        || strays.any(|offset| Checkbox::at(outline.text, *offset).is_some());
    let cites_requirements = outline
        .items
        .iter()
        .any(|item| outline.text[item.lead.start..].starts_with("_Requirements:"));
    if !has_box || hints.format == Some(TaskFormat::Bullets) {
        TaskFormat::Bullets
    } else if cites_requirements || hints.format == Some(TaskFormat::Kiro) {
        TaskFormat::Kiro
    } else {
        TaskFormat::Checklist
    }
}

/// Notes the prose above the first task, and the section in which each task stands.
fn read_surroundings(outline: &Outline, contents: &mut Contents) {
    let mut headings = outline.headings.iter().peekable();
    let (mut above, mut last_start): (Vec<&Heading>, _) = (Vec::new(), None);
    for (index, entry) in contents.entries.iter_mut().enumerate() {
        while let Some(heading) = headings.next_if(|heading| heading.span.start <= entry.offset) {
            above.retain(|outer| outer.level < heading.level);
            // A plan's task is itself a heading, and only happens to follow the plan's checks.
            if heading.span.start < entry.offset && !plan::lists_checks(heading) {
                above.push(heading);
            }
        }
        if index == 0 {
            // The headings right above the first task are its own, and say nothing of the others.
            let mut end = entry.offset;
            for heading in above.iter().rev() {
                if outline.prose(heading.span.end.min(end)..end).is_empty() {
                    end = heading.span.start;
                }
            }
            contents.prose = outline.prose(outline.start.min(end)..end);
        }
        let Some(nearest) = above.last() else {
            continue;
        };
        if last_start.replace(nearest.span.start) != Some(nearest.span.start) {
            let intro = nearest.span.end.min(entry.offset)..entry.offset;
            let prose = if index == 0 {
                String::new()
            } else {
                outline.prose(intro)
            };
            let names = above.iter().map(|heading| Task::title_from(&heading.words));
            contents
                .sections
                .push(Section::new(names.collect(), &prose));
        }
        entry.task.section = Some(contents.sections.len() - 1);
    }
}

/// Refuses what was surely meant as a task or a check and is none, and warns of what may have been.
fn near_misses(
    outline: &Outline,
    tasks: &[Range<usize>],
    has_only_ticks: bool,
) -> Result<Vec<String>> {
    let text = outline.text;
    let is_in_task = |offset: usize| {
        let after = tasks.partition_point(|task| task.end <= offset);
        tasks.get(after).is_some_and(|task| task.contains(&offset))
    };
    let mut doubts = Vec::new();
    for &offset in outline
        .stray_brackets
        .iter()
        .filter(|offset| Checkbox::at(text, **offset).is_some())
    {
        let has_bullet = text[..offset]
            .trim_end_matches([' ', '\t'])
            .ends_with(|c| "-*+•–—".contains(c));
        let cure =
            "this box is not the start of a list item; write `- [ ] `, with a hyphen and a space";
        ensure!(!has_bullet, "line {}: {cure}", line_at(text, offset));
        doubts.push((offset, cure));
    }
    for item in outline
        .items
        .iter()
        .filter(|item| !is_in_task(item.span.start))
    {
        let words = words_of(outline, item);
        let is_open =
            Checkbox::of(outline, item).is_some_and(|found| found.status == TaskStatus::Open);
        if is_open && !words.is_empty() {
            doubts.push((
                item.span.start,
                match item.depth {
                    0 => "this box is in no `### Task` section, so it is not a task",
                    _ => "this box is nested under an item without one, so it is not a task",
                },
            ));
        } else if after_label(&words, "check").is_some() {
            doubts.push((
                item.span.start,
                "this check is not nested under a task, so it is not run",
            ));
        } else if item.depth == 0 && after_label(&words, "after").is_some() {
            doubts.push((
                item.span.start,
                "this `after:` is not nested under a task, so nothing waits",
            ));
        } else if item.depth == 0 && has_only_ticks && !words.is_empty() {
            doubts.push((
                item.span.start,
                "this item has no box, though others have, so it is not a task",
            ));
        }
    }
    if let Some(offset) = outline.never_closed() {
        doubts.push((
            offset,
            "this code block or comment is never closed, so nothing after it is a task",
        ));
    }
    let mut escapes = text.match_indices("\n\x1b").map(|(offset, _)| offset + 1);
    if let Some(offset) = escapes.find(|offset| !outline.is_code(*offset)) {
        doubts.push((
            offset,
            "this line starts with a terminal's colour code, so it is read as plain text",
        ));
    }
    doubts.sort_unstable();
    let first = doubts.into_iter().take(MAX_WARNINGS);
    Ok(first
        .map(|(offset, doubt)| format!("line {}: {doubt}", line_at(text, offset)))
        .collect())
}
