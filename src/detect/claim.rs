//! What an agent says of its task at the end of a reply, in the two conventions of "Ralph" loops.

use crate::verdict::Claim;

/// Only the very end counts, so that a reply or a prompt can speak of a claim without making it.
pub fn ending(reply: &str) -> Option<Claim> {
    let reply = reply.trim_end_matches(|c: char| c.is_whitespace() || "`*".contains(c));
    promise(reply).or_else(|| status_block(reply))
}

/// `<promise>COMPLETE</promise>`, or `<promise>BLOCKED</promise>` with or without a reason after the word.
fn promise(reply: &str) -> Option<Claim> {
    // A narrow screen can wrap it anywhere.
    let joined: String = reply.split_whitespace().collect();
    let (_, said) = joined
        .strip_suffix("</promise>")?
        .rsplit_once("<promise>")?;
    match said {
        "COMPLETE" => Some(Claim::Done),
        _ => said.starts_with("BLOCKED").then_some(Claim::Blocked),
    }
}

fn status_block(reply: &str) -> Option<Claim> {
    let (_, block) = reply
        .strip_suffix("---END_RALPH_STATUS---")?
        .rsplit_once("---RALPH_STATUS---")?;
    let words: Vec<&str> = block.split_whitespace().collect();
    let says = |field: &str, value: &str| {
        let at = words
            .iter()
            .position(|word| word.eq_ignore_ascii_case(field));
        // `true | false` is the template, not an answer.
        let is_choice = |at: usize| {
            words
                .get(at + 2)
                .is_some_and(|word| ["|", "or"].contains(word))
        };
        at.is_some_and(|at| {
            words
                .get(at + 1)
                .is_some_and(|word| word.eq_ignore_ascii_case(value))
                && !is_choice(at)
        })
    };
    if says("STATUS:", "BLOCKED") {
        return Some(Claim::Blocked);
    }
    says("EXIT_SIGNAL:", "true").then_some(Claim::Done)
}
