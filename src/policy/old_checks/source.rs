//! Finding the tests in a source file.
//!
//! Comments and strings are masked first, so that what they hold is never taken for code. The rest goes by brackets or
//! by indentation, which also works on a file that does not compile.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    Go,
    Java,
    Ruby,
    Shell,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "rs" => Self::Rust,
            "py" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Self::JavaScript,
            "go" => Self::Go,
            "java" => Self::Java,
            "rb" => Self::Ruby,
            "sh" | "bash" | "bats" => Self::Shell,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Test,
    /// A class, a module or a `describe`.
    Group,
    /// Rust's `mod name;`.
    Declaration,
    /// Any other function, constant or macro of Rust.
    Item,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Kind,
    pub name: String,
    /// With its attributes or decorators.
    pub range: Range<usize>,
    pub body_start: usize,
}

impl Block {
    pub fn holds(&self, other: &Self) -> bool {
        self.range.start < other.range.start && other.range.end <= self.range.end
    }
}

/// An offset means the same place in each of the three texts.
pub struct Source<'a> {
    pub language: Language,
    pub text: &'a str,
    /// With spaces for comments.
    pub plain: String,
    /// Also with underscores for what strings hold.
    pub code: String,
    /// In the order of their starts.
    pub blocks: Vec<Block>,
}

impl<'a> Source<'a> {
    pub fn new(language: Language, text: &'a str) -> Self {
        let (plain, code) = masked(language, text);
        let blocks = match language {
            Language::Rust => rust_blocks(&code),
            Language::Python => python_blocks(&code),
            Language::JavaScript => javascript_blocks(&code, &plain),
            Language::Go => go_blocks(&code),
            Language::Java => java_blocks(&code),
            Language::Ruby => ruby_blocks(&code, &plain),
            Language::Shell => Vec::new(),
        };
        Self {
            language,
            text,
            plain,
            code,
            blocks,
        }
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    /// The code before the block's body.
    pub fn header(&self, block: &Block) -> &str {
        &self.code[block.range.start..block.body_start]
    }

    /// The block with the comments and blank lines before it.
    pub fn with_lead(&self, block: &Block) -> Range<usize> {
        self.code[..block.range.start].trim_end().len()..block.range.end
    }
}

/// The text with each range replaced. A range that begins inside an earlier one is passed over.
pub fn replaced(text: &str, mut edits: Vec<(Range<usize>, &str)>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let (mut result, mut done) = (String::new(), 0);
    for (range, replacement) in edits {
        if range.start >= done {
            result.extend([&text[done..range.start], replacement]);
            done = range.end;
        }
    }
    result + &text[done..]
}

fn masked(language: Language, text: &str) -> (String, String) {
    // The first group is a comment, and any other is a literal.
    let pattern = match language {
        Language::Rust => regex!(
            r####"(?s)(//[^\n]*|/\*.*?\*/)|(\b[bc]?r(?:###".*?"###|##".*?"##|#".*?"#|".*?")|"(?:\\.|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\])')"####
        ),
        Language::Python | Language::Ruby | Language::Shell => regex!(
            r#"(?s)(#[^\n]*|\n=begin\b.*?\n=end)|(""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"#
        ),
        Language::JavaScript => regex!(
            r#"(?s)(//[^\n]*|/\*.*?\*/)|(`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|[(,=:] *(/(?:\\.|[^/*\\\n])(?:\\.|[^/\\\n])*/)"#
        ),
        Language::Go | Language::Java => regex!(
            r#"(?s)(//[^\n]*|/\*.*?\*/)|(""".*?"""|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"#
        ),
    };
    let (mut plain, mut code) = (text.as_bytes().to_vec(), text.as_bytes().to_vec());
    for found in pattern.captures_iter(text) {
        if let Some(comment) = found.get(1) {
            for at in comment.range().filter(|at| text.as_bytes()[*at] != b'\n') {
                (plain[at], code[at]) = (b' ', b' ');
            }
        } else if let Some(literal) = found.get(2).or(found.get(3)) {
            code[literal.range()].fill(b'_');
            (code[literal.start()], code[literal.end() - 1]) = (b'"', b'"');
        }
    }
    if language == Language::Python {
        // A statement that goes on inside brackets becomes one line.
        let mut depth = 0_usize;
        for byte in &mut code {
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                b'\n' if depth > 0 => *byte = b' ',
                _ => {}
            }
        }
    }
    let as_text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    (as_text(plain), as_text(code))
}

/// The first of `wanted` from `start` on that is inside no further brackets, or else the bracket that ends the search.
fn find_outside_brackets(code: &str, start: usize, wanted: &[u8]) -> usize {
    let mut depth = 0_usize;
    for (at, byte) in code.bytes().enumerate().skip(start) {
        match byte {
            _ if depth == 0 && wanted.contains(&byte) => return at,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 => return at,
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
    }
    code.len()
}

/// The offset after the bracket that closes the one at `open`.
fn after_closing(code: &str, open: usize) -> usize {
    (find_outside_brackets(code, open + 1, b"") + 1).min(code.len())
}

/// A block that begins with `head`, and ends with its braces or a semicolon.
fn braced(code: &str, kind: Kind, name: &str, head: Range<usize>) -> Block {
    let body_start = find_outside_brackets(code, head.end, b"{;");
    let end = match code.as_bytes().get(body_start) {
        Some(b'{') => after_closing(code, body_start),
        Some(b';') => body_start + 1,
        _ => body_start,
    };
    Block {
        kind,
        name: name.into(),
        range: head.start..end,
        body_start,
    }
}

/// The end of the line at `start`, and of the lines after it that are indented further.
fn end_of_indented(code: &str, start: usize, indent: usize) -> usize {
    let (mut end, mut at) = (start, start);
    for line in code[start..].split_inclusive('\n') {
        let words = line.trim();
        if at > start && !words.is_empty() && line.len() - line.trim_start().len() <= indent {
            return if words == "end" {
                at + line.trim_end().len()
            } else {
                end
            };
        }
        if !words.is_empty() {
            end = at + line.trim_end_matches('\n').len();
        }
        at += line.len();
    }
    end
}

fn rust_blocks(code: &str) -> Vec<Block> {
    let item = regex!(
        r"((?:#\[(?:[^\[\]]|\[[^\[\]]*\])*\]\s*)*)\b(?:pub(?:\([^)]*\))?\s+)?(?:(?:async|unsafe|const)\s+)*(mod|fn|const|static|macro_rules!)\s+([\w#]+)"
    );
    let marks_test = regex!(r"#\[\s*(?:\w+::)*(?:\w*test|test_case|quickcheck)\b");
    let blocks = item.captures_iter(code).map(|found| {
        let (head, name) = (found.get_match().range(), &found[3]);
        let kind = match &found[2] {
            "mod" if code[head.end..].trim_start().starts_with(';') => Kind::Declaration,
            "mod" => Kind::Group,
            "fn" if marks_test.is_match(&found[1]) => Kind::Test,
            _ => Kind::Item,
        };
        let mut block = braced(code, kind, name, head);
        block.range.end += usize::from(code[block.range.end..].starts_with(';'));
        block
    });
    blocks.collect()
}

fn python_blocks(code: &str) -> Vec<Block> {
    let head = regex!(
        r"(?m)^(?:[ \t]*@.*\n(?:[ \t\r]*\n)*)*([ \t]*)(?:(?:async +)?def +(test\w*)|class +(\w+))"
    );
    let blocks = head.captures_iter(code).filter_map(|found| {
        let name = found.get(2).or(found.get(3))?;
        let body_start = find_outside_brackets(code, name.end(), b":");
        Some(Block {
            kind: if found.get(2).is_some() {
                Kind::Test
            } else {
                Kind::Group
            },
            name: name.as_str().into(),
            range: found.get_match().start()..end_of_indented(code, body_start, found[1].len()),
            body_start,
        })
    });
    blocks.collect()
}

fn javascript_blocks(code: &str, plain: &str) -> Vec<Block> {
    let call = regex!(
        r#"(?:^|[^\w.$])((?:t\.|Deno\.|QUnit\.)?[xf]?(?:it|test|specify|describe|context|suite)(?:\.(?:skip|only|todo|each|for|concurrent|serial|failing|fails|fixme|skipIf|runIf|describe))*)(?:"_*")?\s*\("#
    );
    let blocks = call.captures_iter(code).filter_map(|found| {
        let callee = found.get(1)?;
        let mut open = found.get_match().end() - 1;
        // In `test.each(rows)(name, body)` the second call has the name.
        if code[after_closing(code, open)..].starts_with('(') {
            open = after_closing(code, open);
        }
        let body_start = find_outside_brackets(code, open + 1, b",");
        let is_named = code[open + 1..].trim_start().starts_with('"');
        let is_group = regex!("describe|context|suite").is_match(callee.as_str());
        let end = after_closing(code, open);
        (is_named || code[body_start..].starts_with(',')).then(|| Block {
            kind: if is_group { Kind::Group } else { Kind::Test },
            name: unquoted(&plain[open + 1..body_start]),
            range: callee.start()..end + usize::from(code[end..].starts_with(';')),
            body_start,
        })
    });
    blocks.collect()
}

fn go_blocks(code: &str) -> Vec<Block> {
    let head = regex!(r"(?m)^func\s+(?:\([^)]*\)\s*)?((?:Test|Example|Fuzz)(?:[A-Z0-9_]\w*)?)\b");
    let tests = head
        .captures_iter(code)
        .filter(|found| &found[1] != "TestMain");
    tests
        .map(|found| braced(code, Kind::Test, &found[1], found.get_match().range()))
        .collect()
}

fn java_blocks(code: &str) -> Vec<Block> {
    let head = regex!(
        r"((?:(?:@[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?|\b(?:public|protected|private|static|final|abstract))\s+)*)\b(void|class)\s+(\w+)"
    );
    let goes_by_name = code.contains("extends TestCase");
    let blocks = head.captures_iter(code).filter_map(|found| {
        let is_marked = regex!(r"@[\w.]*Test\b").is_match(&found[1]);
        let kind = match &found[2] {
            "class" => Kind::Group,
            _ if is_marked || goes_by_name && found[3].starts_with("test") => Kind::Test,
            _ => return None,
        };
        Some(braced(code, kind, &found[3], found.get_match().range()))
    });
    blocks.collect()
}

fn ruby_blocks(code: &str, plain: &str) -> Vec<Block> {
    let head = regex!(
        r#"(?m)^([ \t]*)(?:def +(test_\w*)|[xf]?(?:it|specify|scenario|test)\b[ (]*("_*"|)|(?:class|(?:RSpec\.)?[xf]?(?:describe|context|feature))\b[ (]*("_*"|[\w:]+))"#
    );
    let blocks = head.captures_iter(code).filter_map(|found| {
        let name = found.get(2).or(found.get(3)).or(found.get(4))?;
        Some(Block {
            kind: if found.get(4).is_some() {
                Kind::Group
            } else {
                Kind::Test
            },
            name: unquoted(&plain[name.range()]),
            range: found.get_match().start()..end_of_indented(code, name.end(), found[1].len()),
            body_start: name.end(),
        })
    });
    blocks.collect()
}

fn unquoted(name: &str) -> String {
    name.trim().trim_matches(['"', '\'', '`']).into()
}
