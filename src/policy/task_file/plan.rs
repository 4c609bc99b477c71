//! A ralphex plan, in which each task is a section.

use std::ops::Range;

use anyhow::Result;

use super::checkbox::{add_steps, words_of};
use super::labels::read_labels;
use super::outline::{Heading, Outline};
use super::{Contents, ParsedTask};
use crate::policy::backlog::{Task, TaskFormat, TaskStatus};

/// Adds an entry for each `### Task 1: …` section, and the shared checks, and returns where each task lies.
pub(super) fn read(outline: &Outline, contents: &mut Contents) -> Result<Vec<Range<usize>>> {
    let (mut spans, mut checks): (Vec<Range<usize>>, _) = (Vec::new(), Vec::new());
    for (index, heading) in outline.headings.iter().enumerate() {
        if heading.level == 1
            || spans
                .last()
                .is_some_and(|span| span.contains(&heading.span.start))
        {
            continue;
        }
        let mut section = outline.section(index);
        if lists_checks(heading) {
            // The tasks often follow under smaller headings.
            section.end = outline
                .headings
                .get(index + 1)
                .map_or(section.end, |next| next.span.start);
            for item in outline.items_in(&section) {
                let words = words_of(outline, item);
                let code = item.code.iter().map(|(_, code)| code.clone()).next();
                checks.extend(code.or(Some(words)).filter(|check| !check.is_empty()));
            }
            let script = outline
                .code_in(&section)
                .collect::<String>()
                .replace("\\\n", " ");
            let lines = script.lines().map(|line| line.trim().to_owned());
            checks.extend(lines.filter(|line| !line.is_empty() && !line.starts_with('#')));
        } else if let Some((id, title)) = plan_heading(&heading.words) {
            let mut entry = ParsedTask::new(Task::new(id, title), heading.span.start);
            entry.has_own_id = true;
            let details = outline.prose(section.clone());
            if !details.is_empty() {
                entry.task.goal.details.push(details);
            }
            read_labels(outline, &section, &mut entry)?;
            add_steps(outline, &section, TaskFormat::Ralphex, &mut entry);
            match (entry.to_done.is_empty(), entry.done_steps.is_empty()) {
                (true, false) => entry.task.status = TaskStatus::Done,
                // With no box to tick, it gets one.
                (true, true) => {
                    let end = outline.text[..section.start].trim_end().len();
                    let is_crlf = outline.text[end..section.start].contains('\r');
                    let line_end = if is_crlf { "\r\n" } else { "\n" };
                    // The comment ends the list, so that what follows does not become a part of it.
                    let mark = format!("{line_end}- [x] Done{line_end}<!-- marked by codeman -->");
                    entry.to_done.push((end..end, mark));
                }
                (false, _) => {}
            }
            contents.entries.push(entry);
            spans.push(heading.span.start..section.end);
        }
    }
    if !spans.is_empty() {
        contents.checks = checks;
    }
    Ok(spans)
}

pub(super) fn lists_checks(heading: &Heading) -> bool {
    heading
        .words
        .trim_end_matches(':')
        .eq_ignore_ascii_case("Validation Commands")
}

/// The id and the title of `Task 1: Add the flag`.
fn plan_heading(words: &str) -> Option<(&str, &str)> {
    let (label, title) = words.split_once(':')?;
    let (kind, id) = label.trim().split_once(char::is_whitespace)?;
    let is_task = kind.eq_ignore_ascii_case("Task") || kind.eq_ignore_ascii_case("Iteration");
    let id = id.trim_start();
    let is_id = id.starts_with(|c: char| c.is_ascii_digit()) && !id.contains(' ');
    (is_task && is_id).then_some((id, title))
}
