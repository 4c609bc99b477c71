//! What an agent says of its task at the end of a reply, in the two conventions of "Ralph" loops.

use crate::verdict::Claim;

pub fn ending(reply: &str) -> Option<Claim> {
    let reply = reply.trim_end_matches(|c: char| c.is_whitespace() || c == '`');
    if reply.ends_with("<promise>COMPLETE</promise>") {
        return Some(Claim::Done);
    }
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
