//! A pattern's *needles* are literals of which every match holds at least one. A text without any of them cannot
//! match, so most patterns need never be compiled.

/// Literals of which every match holds at least one. This is far cheaper than parsing the pattern, and gives up at any
/// syntax that it does not know.
pub fn of_source(source: &str) -> Option<Vec<String>> {
    let mut rest = source;
    let needles = alternatives(&mut rest)?;
    if rest.is_empty() { needles } else { None }
}

fn rarest(choices: impl Iterator<Item = Vec<String>>) -> Option<Vec<String>> {
    choices.max_by_key(|needles| needles.iter().map(|needle| needle.trim().len()).min())
}

/// The outer `None` is unknown syntax, and the inner one a part that needs no literal.
type Scanned = Option<Option<Vec<String>>>;

fn take(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start)
        .map(|after| *rest = after)
        .is_some()
}

fn take_char(rest: &mut &str) -> Option<char> {
    rest.chars()
        .next()
        .inspect(|c| *rest = &rest[c.len_utf8()..])
}

fn alternatives(rest: &mut &str) -> Scanned {
    let mut all = sequence(rest)?;
    while take(rest, "|") {
        all = all
            .zip(sequence(rest)?)
            .map(|(old, new)| old.into_iter().chain(new).collect());
    }
    Some(all)
}

fn sequence(rest: &mut &str) -> Scanned {
    let (mut choices, mut run) = (Vec::new(), String::new());
    while !rest.is_empty() && !rest.starts_with(['|', ')']) {
        let (literal, needles) = match take_char(rest)? {
            '(' if take(rest, "?:") || take(rest, "?s:") || !rest.starts_with('?') => {
                let needles = alternatives(rest)?;
                if !take(rest, ")") {
                    return None;
                }
                (None, needles)
            }
            '[' => (None, class(rest)?),
            '\\' => match take_char(rest)? {
                'A' | 'z' | 'n' | 'b' | 'd' | 's' | 'w' => (None, None),
                c => (
                    Some(c).filter(|c| "\\.+*?()|[]{}^$".contains(*c))?.into(),
                    None,
                ),
            },
            '.' | '^' | '$' => (None, None),
            '(' | '*' | '+' | '?' | '{' => return None,
            c => (Some(c), None),
        };
        let (is_needed, is_once) = repetition(rest)?;
        if is_needed {
            run.extend(literal);
            choices.extend(needles);
        }
        if (literal.is_none() || !is_once) && !run.is_empty() {
            choices.push(vec![std::mem::take(&mut run)]);
        }
    }
    Some(rarest(
        choices
            .into_iter()
            .chain((!run.is_empty()).then(|| vec![run])),
    ))
}

/// Whether the part before it must be there, and whether just once.
fn repetition(rest: &mut &str) -> Option<(bool, bool)> {
    if !rest.starts_with(['{', '?', '*', '+']) {
        return Some((true, true));
    }
    let is_needed = match take_char(rest)? {
        '{' => {
            let bounds;
            (bounds, *rest) = rest.split_once('}')?;
            bounds.split(',').next()?.parse::<u32>().ok()? > 0
        }
        mark => mark == '+',
    };
    // This only makes it lazy.
    take(rest, "?");
    Some((is_needed, false))
}

fn class(rest: &mut &str) -> Scanned {
    let members;
    (members, *rest) = rest.split_once(']')?;
    if members.contains('[') || members.ends_with('\\') || matches!(members, "" | "^") {
        return None;
    }
    let is_a_list = !members.contains(['^', '-', '\\', '&', '~']);
    Some(is_a_list.then(|| members.chars().map(String::from).collect()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "a", "ab", "❯", " ", "^", "$", r"\A", r"\z", r"\n", ".", "(.*)", "(a|❯)", "(b)?", "(?:ab|)", "[ab]", "[^a]", "[^❯]", "[é-❯]", "a*",
        "b+", "|", "(?i:A)", r"\b", "[❯─]{2}", "?", "*", "+", "{0,1}", "{2}", "(", ")", "[", "]", "(?i)", "-", r"\]", r"\x61",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]

        #[test]
        fn every_text_that_matches_holds_a_needle(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..6),
            texts in prop::collection::vec("[abA❯─é🎉 \n\\]]{0,12}", 8),
        ) {
            let source = pieces.concat();
            let regex = regex::RegexBuilder::new(&source).multi_line(true).build();
            if let (Ok(regex), Some(needles)) = (regex, of_source(&source)) {
                for text in texts.iter().filter(|text| regex.is_match(text)) {
                    prop_assert!(needles.iter().any(|needle| text.contains(needle)));
                }
            }
        }
    }

    #[test]
    fn a_scan_finds_the_rarest_text_or_gives_up() {
        for (source, needles) in [
            (r"^[●⏺] (?:How is|Can I)\?", Some("How is,Can I")),
            (r"a+bcde?", Some("bcd")),
            (r"^[✻✳] [^ ]+", Some("✻,✳")),
            ("one|.*", None),
            ("(?i)word", None),
            (r"\x41bc", None),
        ] {
            assert_eq!(
                of_source(source)
                    .map(|needles| needles.join(","))
                    .as_deref(),
                needles,
                "{source}"
            );
        }
    }
}
