//! The base's tests that no longer test anything: removed, out of the runner's sight, skipped or emptied.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use regex::Regex;

use super::ChangedFile;
use super::commands::file_name;
use super::layout::{Layout, Role, has_test_name};
use super::source::{Block, Kind, Language, Source};

#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub path: String,
    pub test: String,
    /// What has happened to it, as in "is removed".
    pub fate: &'static str,
}

#[derive(Default)]
pub struct Comparison {
    pub losses: Vec<Loss>,
    /// The old path and the name of each test that is now in another file, unchanged.
    pub moved: Vec<(String, String)>,
}

/// How surely a runner finds a file. A test that moves to a less sure place may no longer run.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Sight {
    None,
    ByFolder,
    ByName,
}

struct Test<'a> {
    path: &'a str,
    sight: Sight,
    group: String,
    name: String,
    /// Without comments and spaces.
    body: String,
    /// How many marks keep it from running, or turn its failure into a pass.
    skips: usize,
    asserts: bool,
    is_empty: bool,
}

pub fn compare(layout: &Layout, files: &[ChangedFile]) -> Comparison {
    let declared = declared_modules(files);
    let (mut old, mut new) = (Vec::new(), Vec::new());
    let mut comparison = Comparison::default();
    for file in files {
        let is_test_file = layout.role(&file.path) == Role::Test;
        let Some(language) =
            Language::of(&file.path).filter(|language| is_test_file || *language == Language::Rust)
        else {
            continue;
        };
        let sight = sight(file, language, &declared);
        let [before, after] = [&file.old, &file.new]
            .map(|text| text.as_ref().map(|text| Source::new(language, text)));
        if let Some(before) = &before {
            old.extend(tests_in(
                before,
                &file.path,
                sight,
                before.blocks.is_empty(),
            ));
            comparison.losses.extend(dropped_modules(
                before,
                after.as_ref(),
                file,
                is_test_file,
                files,
            ));
        }
        if let Some(after) = &after {
            new.extend(tests_in(after, &file.path, sight, true));
        }
    }

    // The surest signs of being the same test come first. The last one allows a new name.
    let keys: [for<'t> fn(&'t Test) -> [&'t str; 3]; 5] = [
        |test| [test.path, &test.name, &test.body],
        |test| [test.path, &test.group, &test.name],
        |test| ["", &test.name, &test.body],
        |test| ["", &test.name, ""],
        |test| ["", "", &test.body],
    ];
    let mut is_taken = vec![false; new.len()];
    for key in keys {
        let mut free: HashMap<_, Vec<usize>> = HashMap::new();
        for at in (0..new.len()).filter(|at| !is_taken[*at]) {
            free.entry(key(&new[at])).or_default().push(at);
        }
        old.retain(|before| {
            let mut candidates = free.get(&key(before)).into_iter().flatten();
            let Some(&at) =
                candidates.find(|at| !is_taken[**at] && new[**at].sight >= before.sight)
            else {
                return true;
            };
            is_taken[at] = true;
            comparison.add(before, &new[at]);
            false
        });
    }
    comparison.losses.extend(
        old.iter()
            .map(|test| test.lost("is removed, or no longer where the runner looks")),
    );
    comparison
}

impl Comparison {
    fn add(&mut self, before: &Test, after: &Test) {
        if after.skips > before.skips {
            self.losses
                .push(before.lost("is skipped, or expected to fail"));
        } else if before.asserts && !after.asserts || after.is_empty && !before.is_empty {
            self.losses.push(before.lost("no longer asserts anything"));
        } else if after.path != before.path && after.body == before.body {
            self.moved.push((before.path.into(), before.name.clone()));
        }
    }
}

impl Test<'_> {
    fn lost(&self, fate: &'static str) -> Loss {
        Loss {
            path: self.path.into(),
            test: self.name.clone(),
            fate,
        }
    }
}

fn module_name(path: &str) -> &str {
    file_name(path.trim_end_matches("/mod.rs").trim_end_matches(".rs"))
}

fn declared_modules(files: &[ChangedFile]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for file in files.iter().filter(|file| file.path.ends_with(".rs")) {
        let source = Source::new(Language::Rust, file.new_text());
        let compiled = source
            .of_kind(Kind::Declaration)
            .filter(|block| !skip_mark(Language::Rust).is_match(source.header(block)));
        names.extend(compiled.map(|block| block.name.clone()));
    }
    names
}

fn sight(file: &ChangedFile, language: Language, declared: &BTreeSet<String>) -> Sight {
    let path = file.path.as_str();
    let is_root = || regex!(r"(?:^|/)(?:(?:tests|bin)/[^/]+|lib|main)\.rs$").is_match(path);
    match language {
        Language::Rust
            if file.old.is_some() || is_root() || declared.contains(module_name(path)) =>
        {
            Sight::ByName
        }
        Language::Rust => Sight::None,
        _ if has_test_name(path) => Sight::ByName,
        _ => Sight::ByFolder,
    }
}

/// A file of Rust tests stops running, without a change to it, when its `mod` line goes or gets a condition.
fn dropped_modules(
    before: &Source,
    after: Option<&Source>,
    file: &ChangedFile,
    is_test_file: bool,
    files: &[ChangedFile],
) -> Vec<Loss> {
    let conditions = |source: &Source, block: &Block| {
        skip_mark(Language::Rust)
            .find_iter(source.header(block))
            .count()
    };
    let dropped = before.of_kind(Kind::Declaration).filter(|module| {
        let is_kept = after.is_some_and(|after| {
            let mut same = after
                .blocks
                .iter()
                .filter(|block| block.name == module.name && block.kind != Kind::Item);
            same.any(|block| conditions(after, block) <= conditions(before, module))
        });
        // The tests of a file that is gone are compared one by one.
        let is_gone = files
            .iter()
            .any(|other| other.new.is_none() && module_name(&other.path) == module.name);
        (is_test_file || super::rust::is_for_tests(before, module)) && !is_kept && !is_gone
    });
    let loss = |module: &Block| Loss {
        path: file.path.clone(),
        test: format!("mod {}", module.name),
        fate: "is no longer compiled",
    };
    dropped.map(loss).collect()
}

/// With `or_whole`, a file with a test's name is a test itself, as a script of plain assertions is.
fn tests_in<'a>(source: &Source, path: &'a str, sight: Sight, or_whole: bool) -> Vec<Test<'a>> {
    let language = source.language;
    let mut blocks: Vec<_> = source.of_kind(Kind::Test).cloned().collect();
    let groups: Vec<_> = source.of_kind(Kind::Group).collect();
    let wide_skips = wide_skips(source, &blocks, &groups);
    let can_be_script = !matches!(language, Language::Rust | Language::Go | Language::Java);
    if or_whole && can_be_script && has_test_name(path) {
        blocks.push(Block {
            kind: Kind::Test,
            name: file_name(path).into(),
            range: 0..source.code.len(),
            body_start: 0,
        });
    }
    let mut tests: Vec<_> = blocks
        .iter()
        .map(|block| {
            let around: Vec<_> = groups.iter().filter(|group| group.holds(block)).collect();
            let marked = around
                .iter()
                .map(|group| source.header(group))
                .chain([&source.code[block.range.clone()]]);
            let marks: usize = marked
                .map(|code| skip_mark(language).find_iter(code).count())
                .sum();
            let wide = wide_skips
                .iter()
                .filter(|scope| scope.contains(&block.range.start));
            let live = live_part(&source.code[block.body_start..block.range.end]);
            let body = source.plain[block.body_start..block.range.end].split_whitespace();
            Test {
                path,
                sight,
                group: around.iter().map(|group| group.name.as_str()).collect(),
                name: block.name.clone(),
                body: body.collect(),
                skips: marks + wide.count(),
                asserts: asserts(live),
                is_empty: is_empty(live),
            }
        })
        .collect();
    if language == Language::Python {
        // A later function of the same name takes the place of an earlier one.
        let mut later = BTreeSet::new();
        for test in tests.iter_mut().rev() {
            test.skips += usize::from(!later.insert((test.group.clone(), test.name.clone())));
        }
    }
    tests
}

/// A mark on a test, inside it, or on a group around it.
fn skip_mark(language: Language) -> &'static Regex {
    match language {
        Language::Rust => regex!(
            r"#\[\s*(?:ignore|should_panic|cfg_attr\([^\]]*\b(?:ignore|should_panic)|cfg\((?:[^t]|t[^e]|test[^)]))"
        ),
        Language::Python => regex!(
            r"@[\w.]*(?:skip|xfail|expectedFailure)|\.(?:skipTest|skip|xfail|importorskip)\(|\bSkipTest\b|\bmark\.(?:skip|xfail)"
        ),
        Language::JavaScript => regex!(
            r"^x(?:it|test|specify|describe|context)\b|^[\w.]*\.(?:skip|todo|failing|fails|fixme|skipIf|runIf)\b|\b(?:t|this|test|ctx|context)\.(?:skip|todo|fixme)\(|^[^{]*,\s*\{[^{}]*\b(?:skip|todo|expectFailure)\s*:"
        ),
        Language::Go => regex!(r"\.Skip(?:f|Now)?\("),
        Language::Java => regex!(
            r"@[\w.]*(?:Disabled|Ignore|Enabled)|\bassume[A-Z]\w*\(|\benabled\s*=\s*false|@Test\([^)]*expected"
        ),
        Language::Ruby => regex!(
            r"^\s*x(?:it|specify|scenario|describe|context)\b|(?m:^\s*(?:skip|pending|omit)\b)|,\s*(?::skip|:pending|skip:|pending:)"
        ),
        Language::Shell => regex!(r"(?m)^\s*skip\b"),
    }
}

/// The parts of the file that are switched off from outside a test, once for each mark.
fn wide_skips(source: &Source, tests: &[Block], groups: &[&Block]) -> Vec<Range<usize>> {
    let whole = 0..source.code.len();
    let mark = match source.language {
        Language::Rust => regex!(r"#!\[cfg\((?:[^t]|t[^e]|test[^)])"),
        Language::Python => regex!(
            r"(?m)\bpytestmark\b.*(?:skip|xfail)|\b__test__\s*=\s*False|^(?:raise .*SkipTest|pytest\.(?:skip|importorskip)\()|def set[uU]p\w*\(.*\n.*(?:skipTest|SkipTest|skip\()"
        ),
        Language::JavaScript => regex!(r"\bthis\.skip\("),
        Language::Go => regex!(r"(?m)^//(?:go:build| \+build) "),
        Language::Java | Language::Ruby | Language::Shell => {
            regex!(r"\bbefore\b.*\b(?:skip|pending)\b")
        }
    };
    // Go's build conditions are comments.
    let text = if source.language == Language::Go {
        source.text
    } else {
        &source.code
    };
    let marks = mark.find_iter(text).map(|found| found.start());
    let outside = marks.filter(|at| !tests.iter().any(|test| test.range.contains(at)));
    let mut scopes: Vec<_> = outside
        .map(|at| {
            let group = groups.iter().rfind(|group| group.range.contains(&at));
            group.map_or(whole.clone(), |group| group.range.clone())
        })
        .collect();

    // pytest passes over a class that neither has `Test` in front nor inherits from anything.
    let plain_class = regex!(r"\bclass +\w+\s*(?:\((?:object)?\))?$");
    let focus = regex!(r"^\s*f(?:it|describe|context)\b|^[\w.]*\.only\b");
    for block in &source.blocks {
        let header = source.header(block);
        if source.language == Language::Python
            && !block.name.starts_with("Test")
            && plain_class.is_match(header)
        {
            scopes.push(block.range.clone());
        } else if focus.is_match(header) {
            scopes.extend([0..block.range.start, block.range.end..whole.end]);
        }
    }
    scopes
}

/// The body up to a `return` that always happens.
fn live_part(body: &str) -> &str {
    let at_once = regex!(
        r"^[\s:,{]*(?:(?:async\s*)?(?:function\s*)?\(\w*\)\s*(?:=>)?\s*\{)?\s*(?:return(?: None| Ok\(\(\)\))?|exit 0)[ \t]*[;\r\n]"
    );
    if at_once.is_match(body) {
        return "";
    }
    let indent = |line: &str| line.len() - line.trim_start().len();
    let first = body.lines().skip(1).find(|line| !line.trim().is_empty());
    let mut returns = regex!(r"(?m)^[ \t]+return(?: None| Ok\(\(\)\))?;?[ \t\r]*$").find_iter(body);
    let end = returns.find(|found| first.map(indent) == Some(indent(found.as_str())));
    end.map_or(body, |found| &body[..found.start()])
}

fn asserts(body: &str) -> bool {
    let always_true =
        regex!(r"(?m)\bassert[\w.]*!?[ (]*(?:[Tt]rue|1)\s*(?:[);]|$)|\bexpect\((?:true|1)\)");
    let assertion = regex!(
        r"(?i)assert|expect|refute|\b(?:must|wont)_|\.should\b|\braises?\b|\bwarns\b|\bthrow\b|\bpanic|unwrap|\?;|\b_?(?:check|verify|require|ensure|fail)|\bt\.(?:error|fatal|is|not|ok|true|false|\w*equal|throws|snapshot)"
    );
    assertion.is_match(&always_true.replace_all(body, ""))
}

fn is_empty(body: &str) -> bool {
    let filler = regex!(r"^(?:_+|pass|return|None|Ok|function|async|t|do|end|true|exit|0)$");
    regex!(r"\w+")
        .find_iter(body)
        .all(|word| filler.is_match(word.as_str()))
}
