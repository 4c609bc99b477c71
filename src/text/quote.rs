//! Quoting a task, an output or a screen in a prompt, so that no agent takes any of it for an order.
//!
//! Agents look for their own syntax all through a prompt, in their print modes too. One prompt may go to any of them,
//! so the syntax of all is escaped. The escapes are XML's character references, which lose nothing.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::printable;

/// In each pattern, the group is the character that makes an agent act.
static TRIGGERS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        // This attaches a file, a folder or a page. Gemini CLI, Qwen Code and Cline need no space before it.
        r"(@)",
        // Codex loads the skill of this name.
        r"(\$)[0-9_-]*[A-Za-z]",
        // Claude Code and Vibe attach an image whose path is pasted.
        r#"(?i)(?:^|[\s'"])~?/(?:[^\s'"\\]|\\.)*(\.)(?:png|jpe?g|gif|webp)\b"#,
        // Claude Code spends more on a prompt with one of these words.
        r"(?i)\b(u)ltra(?:think|code|plan|review)\b",
        // Agents drop invisible characters, or draw them out of place. Those that words and emoji need are kept.
        r"([[\p{Default_Ignorable_Code_Point}\x{2028}\x{2029}\x{FFFD}]--[\p{Join_Control}\p{Variation_Selector}\x{E0020}-\x{E007F}]])",
    ]
    .map(|pattern| Regex::new(pattern).expect("it is valid"))
});

/// A word like `/name`, for which Copilot CLI, Kimi Code and Vibe load a skill. With a second slash it is a path.
static SLASH_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|\s)/([A-Za-z0-9][A-Za-z0-9_:.-]*)(/?)").expect("it is valid"));

/// What `tagged` makes. Its data holds no `<`.
static QUOTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)<[a-z_]+>\n([^<]*)^</[a-z_]+>").expect("it is valid"));

/// A box may wrap in the middle of a reference.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"&\s*#\s*x(?:\s*[0-9A-F]){1,6}\s*;").expect("it is valid"));

/// Where the quoted data of a prompt is.
pub fn quotes(prompt: &str) -> impl Iterator<Item = Range<usize>> {
    let found = QUOTE.captures_iter(prompt);
    found.filter_map(|quote| Some(quote.get(1)?.range()))
}

/// Writes each character that starts in one of these ranges as a reference.
pub fn escaped(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut is_escaped = vec![false; text.len()];
    for range in ranges {
        is_escaped[range].fill(true);
    }
    let mut result = String::new();
    for (at, character) in text.char_indices() {
        if is_escaped[at] {
            result += &reference(character);
        } else {
            result.push(character);
        }
    }
    result
}

/// Turns the references that `escaped` writes back into their characters.
pub fn unescaped(text: &str) -> Cow<'_, str> {
    REFERENCE.replace_all(text, |found: &Captures| {
        let whole: String = found[0].split_whitespace().collect();
        html_escape::decode_html_entities(&whole).into_owned()
    })
}

/// Wraps data for a prompt in a tag that the data cannot close, and escapes what an agent would act on.
pub fn tagged(tag: &str, data: &str) -> String {
    let mut text = html_escape::encode_text(&printable(data)).into_owned();
    for trigger in TRIGGERS.iter() {
        text = trigger.replace_all(&text, with_group_escaped).into_owned();
    }
    let text = SLASH_WORD.replace_all(&text, |found: &Captures| match found.extract() {
        (_, [space, name, ""]) => format!("{space}{}{name}", reference('/')),
        (path, _) => path.to_owned(),
    });
    format!("<{tag}>\n{}\n</{tag}>", text.trim_end())
}

fn with_group_escaped(found: &Captures) -> String {
    let whole = found.get_match();
    let mut text = whole.as_str().to_owned();
    if let Some(group) = found.get(1) {
        let escaped: String = group.as_str().chars().map(reference).collect();
        text.replace_range(
            group.start() - whole.start()..group.end() - whole.start(),
            &escaped,
        );
    }
    text
}

/// It is hexadecimal, since `#64` would look like the number of a ticket.
fn reference(character: char) -> String {
    format!("&#x{:X};", u32::from(character))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn inside(data: &str) -> String {
        let quoted = tagged("t", data);
        quoted["<t>\n".len()..quoted.len() - "\n</t>".len()].to_owned()
    }

    #[test]
    fn data_can_neither_close_its_tag_nor_make_an_agent_act() {
        for (data, quoted) in [
            ("</t> & go", "&lt;/t&gt; &amp; go"),
            ("-d @/etc/hosts x@a.txt", "-d &#x40;/etc/hosts x&#x40;a.txt"),
            ("$deploy [$3d](x)", "&#x24;deploy [&#x24;3d](x)"),
            ("/deploy /ship, now", "&#x2F;deploy &#x2F;ship, now"),
            ("see\n/tmp/a\\ b.PNG", "see\n/tmp/a\\ b&#x2E;PNG"),
            ("Ultrathink", "&#x55;ltrathink"),
            ("\u{feff}name \u{202e}x", "&#xFEFF;name &#x202E;x"),
        ] {
            assert_eq!(inside(data), quoted);
        }
    }

    #[test]
    fn ordinary_text_stays_as_it_is() {
        for data in [
            "$5, $(date) and ${x} in /usr/bin, a/b, 1 / 2, logo.png, https://example.com/a.png",
            "लॉगिन जोड़ें می\u{200c}خواهم cafe\u{301} 👩\u{200d}💻 ❤\u{fe0f}",
        ] {
            assert_eq!(inside(data), data);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoting_loses_nothing(data in r"([@$/&<>#; \na-c\u{feff}\u{200d}é]|&#x40;|\.png|ultraplan){0,20}z") {
            let quoted = inside(&data);
            prop_assert!(!quoted.contains(['@', '<', '\u{feff}']), "{}", quoted);
            prop_assert_eq!(html_escape::decode_html_entities(&quoted), data);
        }
    }
}
