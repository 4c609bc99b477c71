//! The rule and the rows behind a verdict.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::judge::Findings;
use crate::terminal::Row;
use crate::verdict::{Verdict, name_of};

/// How much to show of a screen on which nothing was found.
const UNREAD_ROWS: usize = 10;

#[derive(Serialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub verdict: Verdict,
    evidence: Vec<CitedRow>,
}

#[derive(Serialize)]
struct CitedRow {
    /// From 1; null for the title.
    row: Option<usize>,
    region: String,
    text: String,
}

impl Explanation {
    pub(super) fn new(findings: Findings, rows: &[Row], title: Option<&str>) -> Self {
        let name = |region: Option<_>| region.map_or("frame".to_owned(), |region| name_of(&region));
        let mut parts: BTreeMap<_, _> = findings
            .evidence
            .into_iter()
            .map(|(row, part)| (row, name(part)))
            .collect();
        if parts.is_empty() {
            parts.extend(
                (rows.len().saturating_sub(UNREAD_ROWS)..rows.len())
                    .map(|row| (row, "screen".to_owned())),
            );
        }
        let title = title.filter(|_| findings.by_title);
        let title = title.map(|text| CitedRow {
            row: None,
            region: "title".into(),
            text: text.into(),
        });
        let shown = parts
            .into_iter()
            .filter(|(row, _)| !rows[*row].text.is_empty());
        let shown = shown.map(|(row, region)| CitedRow {
            row: Some(row + 1),
            region,
            text: rows[row].text.clone(),
        });
        Self {
            verdict: findings.verdict,
            evidence: title.into_iter().chain(shown).collect(),
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = &self.verdict;
        write!(out, "{verdict}\nprofile {}, ", verdict.agent)?;
        match &verdict.rule {
            Some(rule) => write!(out, "rule {rule}")?,
            None => write!(out, "no rule matched")?,
        }
        match verdict.draft {
            Some(true) => write!(out, ", with a draft")?,
            None => write!(out, ", with a draft or a suggestion")?,
            Some(false) => {}
        }
        self.evidence
            .iter()
            .try_for_each(|CitedRow { row, region, text }| {
                write!(
                    out,
                    "\n{:>4} {region:<8} | {text}",
                    row.map(|row| row.to_string()).unwrap_or_default()
                )
            })
    }
}
