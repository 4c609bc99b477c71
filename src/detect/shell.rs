//! Evidence that a shell has the terminal, whichever agent had it before.
//!
//! `exited` ends a run, so it takes a prompt to show it. How plain that prompt must be depends on what else is known:
//! a bare `>` is a shell's below an agent's whole frame, but could be anything's on a screen with no frame.

use std::sync::LazyLock;

use super::pattern::Pattern;
use super::row_part::RowPart;

/// Only prompts that no agent uses: a bare `❯` or `>` could be either's.
static PLAIN_PROMPT: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(concat!(
        r"^(?:\([^ ]+\) )?(?:[$#%]|[A-Za-z][-A-Za-z0-9_.]*[$#%]|➜ .*|[^ ]+@[^ ]+[$#>]",
        r"|\[?[-A-Za-z0-9_.]+@[A-Za-z].*[^0-9][$#%>❯]|(?:PS |[-A-Za-z0-9_.]+:)?[~/][^ ]*(?: .*)?[$#>❯])$",
    ))
});

/// A row that ends as prompts do, or starts with a prompt's arrow. `12%` is a figure in a footer.
static LOOSE_PROMPT: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::new(r"(?:[$#>❯λ»\x{E0B0}]|(?:^|[^0-9 ]) ?%)$|^➜ |^[❯λ]    "));

/// `user@host:path$`, with a command or the rest of an overwritten row after it.
static USED_PROMPT: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::new(r"^(?:\([^ ]+\) )?\[?[-A-Za-z0-9_.]+@[A-Za-z][^$#]*[^ ][$#] "));

/// What bash, zsh and fish say of a job that died. It lands wherever the job left the cursor.
static JOB_DIED: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(
        "Killed|Terminated|Aborted|Segmentation fault|(?:killed|terminated|abort|fault)  |by signal SIG",
    )
});

/// Any prompt, perhaps with the rest of an overwritten row after it.
static ANY_PROMPT: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::new(r"^(?: ?[^ ❯>].*)?[$#%>❯➜λ](?: |$)"));

static MENU_ROW: LazyLock<Pattern> = LazyLock::new(|| Pattern::new(r"^[ │]*[❯>] [0-9]+\. "));

/// The last row, if it is an ordinary shell's prompt.
pub fn prompt_at_end(rows: &[RowPart]) -> Option<usize> {
    let last = rows.last()?;
    PLAIN_PROMPT.is_match(last.text).then_some(last.index)
}

/// The row of a prompt among rows that an agent's profile does not know.
pub fn prompt_among_stray(rows: &[RowPart]) -> Option<usize> {
    let last = rows.last().filter(|row| LOOSE_PROMPT.is_match(row.text));
    let prompt = last.or_else(|| rows.iter().find(|row| USED_PROMPT.is_match(row.text)));
    prompt.map(|row| row.index)
}

/// The row of a prompt that comes just after a job's death.
pub fn prompt_after_death(rows: &[RowPart]) -> Option<usize> {
    let deaths = (0..rows.len())
        .rev()
        .filter(|&at| JOB_DIED.is_match(&rows[at].row.text));
    // Some prompts have a blank row and a row of their own before the one that takes the keys.
    let mut following = deaths.flat_map(|at| rows[at + 1..].iter().take(3));
    following
        .find(|row| ANY_PROMPT.is_match(row.text) && !MENU_ROW.is_match(row.text))
        .map(|row| row.index)
}
