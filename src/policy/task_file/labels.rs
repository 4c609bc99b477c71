//! The items in a Markdown task that start with `check:` or `after:`.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::ParsedTask;
use super::checkbox::words_of;
use super::outline::Outline;
use crate::text::{line_at, one_line};

/// What follows the label and its colon, in an item that starts so.
pub(super) fn after_label<'a>(words: &'a str, label: &str) -> Option<&'a str> {
    let (first, rest) = words.split_once(':')?;
    let is_label = first
        .trim_matches(['*', '_', ' '])
        .eq_ignore_ascii_case(label);
    is_label.then(|| rest.trim_start_matches('*').trim())
}

/// Gives the task the checks and the dependencies that this part of the file names.
pub(super) fn read_labels(
    outline: &Outline,
    span: &Range<usize>,
    entry: &mut ParsedTask,
) -> Result<()> {
    entry.task.goal.checks = checks_in(outline, span)?;
    for item in outline.items_in(span) {
        let words = words_of(outline, item);
        let Some(rest) = after_label(&words, "after") else {
            continue;
        };
        // Remarks may stand in parentheses.
        let outside = rest
            .split('(')
            .map(|part| part.rsplit(')').next().unwrap_or_default());
        let ids: Vec<_> = outside
            .flat_map(|part| part.split([',', ';', ' ', '\t']))
            .map(|id| id.trim_matches(['`', '#', '*', '_', '.']))
            .filter(|id| !matches!(id.to_lowercase().as_str(), "" | "and" | "task" | "tasks"))
            .collect();
        // Every id has a digit. People also write "Before:" and "After:" to describe a change.
        if ids
            .first()
            .is_some_and(|id| id.contains(|c: char| c.is_ascii_digit()))
        {
            entry.named_needs.extend(ids.into_iter().map(String::from));
        } else {
            entry.remark = Some(format!(
                "has {:?}, which names no id, so it is plain text",
                one_line(&words, 60)
            ));
        }
    }
    Ok(())
}

/// The commands of the `check:` items in this part of the file.
fn checks_in(outline: &Outline, span: &Range<usize>) -> Result<Vec<String>> {
    let mut checks = Vec::new();
    for item in outline.items_in(span) {
        let words = words_of(outline, item);
        let Some(rest) = after_label(&words, "check") else {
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
            _ if rest.is_empty() => checks.extend(
                outline
                    .code_in(&item.span)
                    .map(|code| code.trim().to_owned()),
            ),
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
