//! What an agent says of its task at the end of a reply, in the two conventions of "Ralph" loops.

use crate::verdict::Claim;

/// Models put a tag in backticks or in bold.
const MARKUP: [char; 2] = ['`', '*'];

/// Only the very end counts, so that a reply or a prompt can speak of a claim without making it.
pub fn ending(reply: &str) -> Option<Claim> {
    let reply = without_closing_markup(reply);
    promise(reply).or_else(|| status_block(reply))
}

/// The reply without the tag that closes it, which is for codeman and not for people. `None` if nothing is left.
pub fn without_promise(reply: &str) -> Option<String> {
    let words = match split_promise(without_closing_markup(reply)) {
        Some((words, _)) => words.trim_end_matches(MARKUP),
        None => reply,
    };
    Some(words.trim().to_owned()).filter(|words| !words.is_empty())
}

fn without_closing_markup(reply: &str) -> &str {
    reply.trim_end_matches(|c: char| c.is_whitespace() || MARKUP.contains(&c))
}

/// The text before a closing tag, and the text inside it.
fn split_promise(reply: &str) -> Option<(&str, &str)> {
    reply.strip_suffix("</promise>")?.rsplit_once("<promise>")
}

/// `<promise>COMPLETE</promise>`, or `<promise>BLOCKED</promise>` with or without a reason after the word.
fn promise(reply: &str) -> Option<Claim> {
    // A narrow screen can wrap it anywhere.
    let joined: String = reply.split_whitespace().collect();
    let (_, said) = split_promise(&joined)?;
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

#[cfg(test)]
mod tests {
    use super::without_promise;

    #[test]
    fn the_last_words_leave_out_the_closing_tag_and_nothing_else() {
        for (reply, words) in [
            ("Done.\n<promise>COMPLETE</promise>", Some("Done.")),
            (
                "See `a`.\n\n`<promise>COMPLETE</promise>`\n",
                Some("See `a`."),
            ),
            ("**<promise>BLOCKED</promise>**", None),
            ("I ran `make`", Some("I ran `make`")),
        ] {
            assert_eq!(without_promise(reply).as_deref(), words);
        }
    }
}
