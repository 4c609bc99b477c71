//! The three Markdown formats: a checklist, spec-kit's `tasks.md`, and a ralphex plan.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, bail, ensure};

use super::outline::{ListItem, Outline};
use super::{Contents, ParsedTask};
use crate::policy::backlog::{Task, TaskFormat, TaskStatus};
use crate::text::{Fingerprint, line_at};

const MAX_WARNINGS: usize = 5;
const MAX_DEPENDENCIES: usize = 1_000_000;

pub(super) fn read(text: &str) -> Result<Contents> {
    let outline = Outline::of(text)?;
    let mut contents = Contents {
        format: TaskFormat::Ralphex,
        entries: Vec::new(),
        checks: Vec::new(),
        warnings: Vec::new(),
    };
    let mut spans = read_plan(&outline, &mut contents)?;
    if spans.is_empty() {
        contents.format = TaskFormat::Checklist;
        spans = read_checklist(&outline, &mut contents.entries)?;
        let with_id = contents
            .entries
            .iter()
            .filter(|it| spec_kit_id(&it.task.title).is_some());
        if with_id.count() * 2 > contents.entries.len() {
            contents.format = TaskFormat::SpecKit;
            read_as_spec_kit(&outline, &mut contents.entries)?;
        }
    }
    contents.warnings = near_misses(&outline, &spans)?;
    if spans.is_empty() {
        ensure!(
            !text.contains("\"userStories\"") && !text.contains("\"tasks\""),
            "it has no tasks; JSON must start with `{{`, with no comment or code fence before it"
        );
        let usual = "a task is a list item with a box, like `- [ ] Add a flag`, outside code blocks and comments";
        bail!(
            "it has no tasks; {}",
            contents.warnings.first().map_or(usual, String::as_str)
        );
    }
    Ok(contents)
}

/// The `[ ]` at the start of an item.
struct Checkbox {
    inside: Range<usize>,
    status: TaskStatus,
}

impl Checkbox {
    fn at(text: &str, offset: usize) -> Option<Self> {
        let rest = text[offset..].strip_prefix('[')?;
        let length = rest.bytes().take(8).position(|byte| byte == b']')?;
        let (mark, after) = (&rest[..length], &rest[length + 1..]);
        let status = match mark.trim_matches([' ', '\t', '\u{a0}']) {
            // It is a link.
            _ if after.starts_with('(') => return None,
            "" | "/" => TaskStatus::Open,
            "x" | "X" | "✓" | "✔" => TaskStatus::Done,
            "-" | "~" => TaskStatus::Skipped,
            _ => return None,
        };
        Some(Self {
            inside: offset + 1..offset + 1 + length,
            status,
        })
    }

    fn of(outline: &Outline, item: &ListItem) -> Option<Self> {
        Self::at(outline.text, item.lead.start).filter(|it| it.inside.end < item.lead.end)
    }

    fn add_to(&self, entry: &mut ParsedTask) {
        match self.status {
            TaskStatus::Done => entry.to_open.push((self.inside.clone(), " ".into())),
            _ => entry.to_done.push((self.inside.clone(), "x".into())),
        }
    }
}

/// The item's first paragraph, without its box, on one line.
fn words_of(outline: &Outline, item: &ListItem) -> String {
    let start = Checkbox::of(outline, item).map_or(item.lead.start, |it| it.inside.end + 1);
    let prose = outline.prose(start..item.lead.end);
    prose.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Adds an entry for each item at the top that has a box, and returns where each lies.
fn read_checklist(outline: &Outline, entries: &mut Vec<ParsedTask>) -> Result<Vec<Range<usize>>> {
    let mut found: Vec<(&ListItem, Checkbox, usize)> = Vec::new();
    for item in outline.items.iter().filter(|it| it.depth == 0) {
        match (found.last_mut(), Checkbox::of(outline, item)) {
            // Under `1. [ ] Task`, people indent by two, where Markdown asks for three.
            (Some((task, _, end)), _)
                if outline.indent(item) >= outline.indent(task) + 2
                    && outline.text[*end..item.span.start.max(*end)]
                        .trim()
                        .is_empty() =>
            {
                *end = item.span.end
            }
            (_, Some(checkbox)) => found.push((item, checkbox, item.span.end)),
            (_, None) => {}
        }
    }
    let (mut spans, mut repeats) = (Vec::new(), HashMap::new());
    for (item, checkbox, end) in found {
        let (words, details) = (words_of(outline, item), outline.prose(item.lead.end..end));
        if words.is_empty() && details.is_empty() {
            continue;
        }
        let mut task = Task::new((entries.len() + 1).to_string(), &words);
        let repeat = repeats
            .entry(words.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        task.key = format!("{} {repeat}", Fingerprint::of(&words));
        task.status = checkbox.status;
        task.goal
            .details
            .extend(Some(details).filter(|it| !it.is_empty()));
        task.goal.checks = checks_in(outline, &(item.lead.end..end))?;
        let mut entry = ParsedTask::new(task, item.span.start);
        checkbox.add_to(&mut entry);
        entries.push(entry);
        spans.push(item.span.start..end);
    }
    Ok(spans)
}

/// The id of `T012 [P] [US1] Add the model`, and the rest.
fn spec_kit_id(words: &str) -> Option<(&str, &str)> {
    let (first, rest) = words.split_once(char::is_whitespace)?;
    let id = first.trim_matches(['*', ':', '[', ']']);
    let number = id
        .strip_prefix(['T', 't'])?
        .trim_end_matches(|c: char| c.is_ascii_lowercase());
    let is_id = number.len() >= 2 && number.bytes().all(|byte| byte.is_ascii_digit());
    is_id.then_some((id, rest.trim_start()))
}

/// Gives the tasks their ids and dependencies. A *step* is one task, or neighbours in a phase that all have `[P]`.
/// Each task depends on the step before its own.
fn read_as_spec_kit(outline: &Outline, entries: &mut [ParsedTask]) -> Result<()> {
    let headings = outline.headings.iter();
    let phases =
        headings.filter(|it| it.level <= 2 || it.words.to_lowercase().starts_with("phase"));
    let phase_starts: Vec<_> = phases.map(|it| it.span.start).collect();
    let (mut previous_step, mut step): (Vec<usize>, Vec<usize>) = (Vec::new(), Vec::new());
    let (mut indices, mut parallel_in, mut dependencies) = (HashMap::new(), None, 0);
    for index in 0..entries.len() {
        let is_parallel = take_id_and_labels(&mut entries[index].task);
        let phase = phase_starts.partition_point(|start| *start < entries[index].offset);
        if !is_parallel || parallel_in != Some(phase) {
            // A step with nothing left to do holds nothing back, so what is open before it still counts.
            let is_open = |index: &usize| entries[*index].task.status == TaskStatus::Open;
            let is_finished = !step.iter().any(is_open);
            previous_step.retain(|index| is_finished && is_open(index));
            step.retain(|index| entries[*index].task.status != TaskStatus::Skipped);
            previous_step.append(&mut step);
        }
        parallel_in = is_parallel.then_some(phase);
        step.push(index);

        let entry = &mut entries[index];
        entry.needs = previous_step.clone();
        let words = entry.task.goal.main_goal.to_lowercase();
        if let Some((_, named)) = words.split_once("(depends on") {
            let named = named.split(')').next().unwrap_or_default();
            entry
                .needs
                .extend(named.split([' ', ',']).filter_map(|id| indices.get(id)));
            entry.needs.sort_unstable();
            entry.needs.dedup();
        }
        indices.insert(entry.task.id.to_lowercase(), index);
        dependencies += entry.needs.len() + 1;
        ensure!(
            dependencies <= MAX_DEPENDENCIES,
            "its tasks have more than {MAX_DEPENDENCIES} dependencies"
        );
    }
    Ok(())
}

/// Moves spec-kit's id out of the task's words and drops its labels. Returns whether `[P]` was among them.
fn take_id_and_labels(task: &mut Task) -> bool {
    let words = task.goal.main_goal.clone();
    let mut rest = words.as_str();
    if let Some((id, after)) = spec_kit_id(&words) {
        (task.id, task.key, rest) = (id.into(), id.into(), after);
    }
    let mut is_parallel = false;
    while let Some((label, after)) = rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
        if label.contains(' ') || after.is_empty() || after.starts_with('(') {
            break;
        }
        is_parallel |= label.eq_ignore_ascii_case("P");
        rest = after.trim_start();
    }
    (task.title, task.goal.main_goal) = (Task::title_from(rest), rest.into());
    is_parallel
}

/// Adds an entry for each `### Task 1: …` section, and the shared checks, and returns where each task lies.
fn read_plan(outline: &Outline, contents: &mut Contents) -> Result<Vec<Range<usize>>> {
    let (mut spans, mut checks): (Vec<Range<usize>>, _) = (Vec::new(), Vec::new());
    for (index, heading) in outline.headings.iter().enumerate() {
        if heading.level == 1
            || spans
                .last()
                .is_some_and(|it| it.contains(&heading.span.start))
        {
            continue;
        }
        let mut section = outline.section(index);
        if heading
            .words
            .trim_end_matches(':')
            .eq_ignore_ascii_case("Validation Commands")
        {
            // The tasks often follow under smaller headings.
            section.end = outline
                .headings
                .get(index + 1)
                .map_or(section.end, |it| it.span.start);
            for item in outline.items_in(&section) {
                let words = words_of(outline, item);
                let code = item.code.iter().map(|(_, code)| code.clone()).next();
                checks.extend(code.or(Some(words)).filter(|it| !it.is_empty()));
            }
            let script = outline
                .code_in(&section)
                .collect::<String>()
                .replace("\\\n", " ");
            let lines = script.lines().map(|line| line.trim().to_owned());
            checks.extend(lines.filter(|line| !line.is_empty() && !line.starts_with('#')));
        } else if let Some((id, title)) = plan_heading(&heading.words) {
            let mut entry = ParsedTask::new(Task::new(id, title), heading.span.start);
            let goal = &mut entry.task.goal;
            goal.details
                .extend(Some(outline.prose(section.clone())).filter(|it| !it.is_empty()));
            goal.checks = checks_in(outline, &section)?;
            let boxes = outline
                .items_in(&section)
                .iter()
                .filter_map(|it| Checkbox::of(outline, it));
            for checkbox in boxes.filter(|it| it.status != TaskStatus::Skipped) {
                checkbox.add_to(&mut entry);
            }
            match (entry.to_done.is_empty(), entry.to_open.is_empty()) {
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

/// The id and the title of `Task 1: Add the flag`.
fn plan_heading(words: &str) -> Option<(&str, &str)> {
    let (label, title) = words.split_once(':')?;
    let (kind, id) = label.trim().split_once(char::is_whitespace)?;
    let is_task = kind.eq_ignore_ascii_case("Task") || kind.eq_ignore_ascii_case("Iteration");
    let id = id.trim_start();
    let is_id = id.starts_with(|c: char| c.is_ascii_digit()) && !id.contains(' ');
    (is_task && is_id).then_some((id, title))
}

/// What follows `check:` in an item that starts so.
fn after_check_label(words: &str) -> Option<&str> {
    let (label, rest) = words.split_once(':')?;
    let is_check = label
        .trim_matches(['*', '_', ' '])
        .eq_ignore_ascii_case("check");
    is_check.then(|| rest.trim_start_matches('*').trim())
}

/// The commands of the `check:` items in this part of the file.
fn checks_in(outline: &Outline, span: &Range<usize>) -> Result<Vec<String>> {
    let mut checks = Vec::new();
    for item in outline.items_in(span) {
        let words = words_of(outline, item);
        let Some(rest) = after_check_label(&words) else {
            continue;
        };
        let count = checks.len();
        match item.code.first() {
            Some((first, _)) if rest.starts_with('`') => {
                // In "`a` and `b`" both are commands. In "`a` passes in `src`" only the first is.
                let mut end = first.start;
                for (span, code) in &item.code {
                    let between = outline.text[end..span.start].trim_start_matches(',').trim();
                    if !matches!(between, "" | "and" | "&&") {
                        break;
                    }
                    checks.push(code.trim().to_owned());
                    end = span.end;
                }
            }
            _ if rest.is_empty() => {
                checks.extend(outline.code_in(&item.span).map(|it| it.trim().to_owned()))
            }
            _ => checks.push(rest.to_owned()),
        }
        ensure!(
            checks.len() > count && !checks[count..].contains(&String::new()),
            "line {}: `check:` has no command",
            line_at(outline.text, item.span.start)
        );
    }
    Ok(checks)
}

/// Refuses what was surely meant as a task or a check and is none, and warns of what may have been.
fn near_misses(outline: &Outline, tasks: &[Range<usize>]) -> Result<Vec<String>> {
    let text = outline.text;
    let is_in_task = |offset: usize| {
        let after = tasks.partition_point(|it| it.end <= offset);
        tasks.get(after).is_some_and(|it| it.contains(&offset))
    };
    let mut doubts = Vec::new();
    for &offset in outline
        .stray_brackets
        .iter()
        .filter(|it| Checkbox::at(text, **it).is_some())
    {
        let has_bullet = text[..offset]
            .trim_end_matches([' ', '\t'])
            .ends_with(|c| "-*+•–—".contains(c));
        let cure =
            "this box is not the start of a list item; write `- [ ] `, with a hyphen and a space";
        ensure!(!has_bullet, "line {}: {cure}", line_at(text, offset));
        doubts.push((offset, cure));
    }
    for item in outline.items.iter().filter(|it| !is_in_task(it.span.start)) {
        let words = words_of(outline, item);
        let is_open = Checkbox::of(outline, item).is_some_and(|it| it.status == TaskStatus::Open);
        if is_open && !words.is_empty() {
            doubts.push((
                item.span.start,
                match item.depth {
                    0 => "this box is in no `### Task` section, so it is not a task",
                    _ => "this box is nested under an item without one, so it is not a task",
                },
            ));
        } else if after_check_label(&words).is_some() {
            doubts.push((
                item.span.start,
                "this check is not nested under a task, so it is not run",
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
