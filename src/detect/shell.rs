//! Signs that a shell has the terminal, whichever agent had it before.

use std::sync::LazyLock;

use super::line::Line;
use super::pattern::Pattern;

/// Only prompts that no agent uses: a bare `❯` or `>` could be either's.
static PROMPT: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(concat!(
        r"^(?:\([^ ]+\) )?(?:[$#%]|[A-Za-z][-A-Za-z0-9_.]*[$#%]|➜ .*|[^ ]+@[^ ]+[$#>]",
        r"|\[?[-A-Za-z0-9_.]+@[A-Za-z].*[^0-9][$#%>❯]|(?:PS |[-A-Za-z0-9_.]+:)?[~/][^ ]*(?: .*)?[$#>❯])$",
    ))
});

/// What bash, zsh and fish say of a job that died. It lands wherever the job left the cursor.
static OBITUARY: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(
        "Killed|Terminated|Aborted|Segmentation fault|(?:killed|terminated|abort|fault)  |by signal SIG",
    )
});

/// Any prompt, perhaps with the rest of an overwritten row after it.
static ANY_PROMPT: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::new(r"^(?:[^ ].{0,80})?[$#%>❯➜λ](?: |$)"));

static MENU_ROW: LazyLock<Pattern> = LazyLock::new(|| Pattern::new(r"^[❯>] [0-9]+\. "));

/// The last row, if it is an ordinary shell's prompt.
pub fn prompt(lines: &[Line]) -> Option<usize> {
    lines
        .last()
        .filter(|line| PROMPT.is_match(line.text))
        .map(|line| line.index)
}

/// The row of a prompt that comes just after a job's death.
pub fn prompt_after_death(lines: &[Line]) -> Option<usize> {
    let deaths = (0..lines.len())
        .rev()
        .filter(|&at| OBITUARY.is_match(&lines[at].row.text));
    // Some prompts have a blank row and a row of their own before the one that takes the keys.
    let mut following = deaths.flat_map(|at| lines[at + 1..].iter().take(3));
    following
        .find(|line| ANY_PROMPT.is_match(line.text) && !MENU_ROW.is_match(line.text))
        .map(|line| line.index)
}
