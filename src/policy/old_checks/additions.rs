//! New tests, which are no reason for a flag.

use std::collections::BTreeSet;

use super::commands::{Command, file_name, names_file};
use super::layout::{Layout, Role, folders};
use super::source::{Kind, Language, Source, replaced};
use super::{ChangedFile, examples, rust};

/// What a change adds to one file of tests.
pub struct Addition<'a> {
    file: &'a ChangedFile,
    new_names: BTreeSet<String>,
    /// The file has only gained tests, and nothing in those could affect another test.
    pub is_harmless: bool,
}

impl<'a> Addition<'a> {
    pub fn to(file: &'a ChangedFile, role: Role) -> Self {
        let mut addition = Self {
            file,
            new_names: BTreeSet::new(),
            is_harmless: false,
        };
        let (Some(language), Role::Test | Role::Product) = (Language::of(&file.path), role) else {
            return addition;
        };
        if role == Role::Product
            && examples::with_old_examples(language, file.old_text(), file.new_text())
                != file.new_text()
        {
            return addition;
        }
        let [old, new] = [file.old_text(), file.new_text()].map(|text| {
            if role == Role::Product {
                rust::test_code(text)
            } else {
                text.into()
            }
        });
        let (old, new) = (Source::new(language, &old), Source::new(language, &new));
        let old_names: BTreeSet<_> = old.blocks.iter().map(|block| &block.name).collect();
        let mut added: Vec<_> = new.blocks.iter().collect();
        added.retain(|block| !old_names.contains(&block.name));
        // A new helper with a name that the old code uses would take the place of what that code imports.
        let old_words: BTreeSet<_> = words(&old.code).collect();
        added.retain(|block| block.kind == Kind::Test || !old_words.contains(block.name.as_str()));
        let tests = added.iter().filter(|block| block.kind != Kind::Item);
        addition.new_names = tests.map(|block| block.name.clone()).collect();

        addition.is_harmless = if file.old.is_none() {
            // A module without tests may be there to take the place of one of the product's.
            let is_blank = new.code.trim().is_empty();
            (is_blank || new.of_kind(Kind::Test).next().is_some()) && !reaches_out(&new.code)
        } else {
            let rest = replaced(
                new.text,
                added
                    .iter()
                    .map(|block| (new.with_lead(block), ""))
                    .collect(),
            );
            only_gains_imports(old.text, &rest)
                && !added
                    .iter()
                    .any(|block| reaches_out(&new.code[block.range.clone()]))
        };
        addition
    }

    /// Whether the word is the path of this new file or of its new folder, or its name as a module.
    fn is_new_file(&self, layout: &Layout, word: &str, flag: &str) -> bool {
        let path = self.file.path.as_str();
        let word = word
            .split("::")
            .next()
            .unwrap_or(word)
            .trim_end_matches("/...")
            .trim_end_matches('/');
        let is_new_folder = |folder: &str| {
            let inside = format!("{folder}/");
            !layout.base.paths.iter().any(|old| {
                old.starts_with(&inside) || folders(old).any(|old| names_file(word, old))
            })
        };
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let is_module =
            flag == "--test" || stem.to_lowercase().contains("test") && !is_common(stem);
        self.file.old.is_none()
            && (names_file(word, path)
                || is_module && word.split(['.', '=', '#']).any(|part| part == stem)
                || !is_common(word)
                    && folders(path)
                        .any(|folder| names_file(word, folder) && is_new_folder(folder)))
    }

    fn is_new_test(&self, layout: &Layout, word: &str, flag: &str) -> bool {
        let (flag, word) = word.split_once('=').unwrap_or((flag, word));
        let is_filter = regex!(
            r"^-+(?:[kteng]|grep|run|name|example|filter|tests|test-name-pattern|testNamePattern)$"
        )
        .is_match(flag);
        let part = word.trim_matches(['^', '$', '/', '*']);
        let last = word.rsplit([':', '.', '#']).next().unwrap_or(word);
        let name = last.trim_start_matches("def ").trim_start_matches("fn ");
        if is_filter {
            self.new_names.iter().any(|name| name.contains(part))
                && !layout.has_test_named_like(part)
        } else {
            !is_common(name) && self.new_names.contains(name)
        }
    }

    /// Whether a command with these words needs the file as it is now.
    pub fn is_needed_by(&self, layout: &Layout, command: &Command) -> bool {
        let is_named = command
            .arguments
            .iter()
            .any(|word| names_file(word, &self.file.path));
        command.only_looks() && is_named
            || words_with_flags(command).any(|(word, flag)| self.is_meant(layout, word, flag))
    }

    pub fn is_meant(&self, layout: &Layout, word: &str, flag: &str) -> bool {
        self.is_new_file(layout, word, flag) || self.is_new_test(layout, word, flag)
    }
}

/// Whether running this check again could say anything about the old tests.
pub fn runs_old_tests(layout: &Layout, check: &str, additions: &[&Addition]) -> bool {
    Command::all_in(check).iter().any(|command| {
        let means_new = |(word, flag)| {
            additions
                .iter()
                .any(|addition| addition.is_meant(layout, word, flag))
        };
        let is_old_test = |word: &String| {
            let selects_new = |addition: &&Addition| {
                names_file(word, &addition.file.path)
                    && words_with_flags(command)
                        .any(|(word, flag)| addition.is_new_test(layout, word, flag))
            };
            let mut old = layout
                .base
                .paths
                .iter()
                .filter(|path| names_file(word, path));
            old.any(|path| layout.role(path) == Role::Test) && !additions.iter().any(selects_new)
        };
        !command.only_looks()
            && (!words_with_flags(command).any(means_new)
                || command.arguments.iter().any(is_old_test))
    })
}

/// Each word of the command, with the one before it.
fn words_with_flags(command: &Command) -> impl Iterator<Item = (&str, &str)> {
    let words = [&command.program]
        .into_iter()
        .chain(&command.arguments)
        .map(String::as_str);
    words.clone().zip([""].into_iter().chain(words))
}

/// Such a word is in a check whatever the tests are called.
fn is_common(word: &str) -> bool {
    regex!(r"^(?:|tests?|check|run|all|discover|pytest|unittest|conftest|vitest)$").is_match(word)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    regex!(r"\w+|\*").find_iter(text).map(|word| word.as_str())
}

/// Whether this code could end the runner, or change what other tests see. A wrong yes only costs a run of the checks.
fn reaches_out(code: &str) -> bool {
    let sign = regex!(
        r"(?im)exit|abort|\bkill|TestMain|load_tests|setUpModule|setup_module|autouse|pytest_|\b(?:set|del)attr\b|\bsys\.|builtins|__dict__|\bglobal|prototype|defineProperty|Object\.assign|require\.cache|\.only\b|\bf(?:it|describe)\b|\.start\(\)|\breload|\bexec\b|eval\b|write|remove|unlink|rename|set_var|setenv|environ|define_method|^\s*module |^func init|^(?:before|after|mock|sinon)"
    );
    let mut assigned =
        regex!(r"(?m)(?:^|[;{])\s*(\w+)(?:\.\w+|\[[^\]\n]*\]|\([^)\n]*\))+\s*=[^=>]")
            .captures_iter(code);
    sign.is_match(code) || assigned.any(|found| !matches!(&found[1], "self" | "this"))
}

/// Whether the two differ only by imports of names that the old text does not use.
fn only_gains_imports(old: &str, new: &str) -> bool {
    let import = regex!(r"^\s*(?:import|from|use|require|require_relative)\b|\brequire\(.*\);?$");
    let [(old_imports, old_rest), (new_imports, new_rest)] = [old, new].map(|text| {
        let lines = text
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty());
        lines.partition::<Vec<_>, _>(|line| import.is_match(line))
    });
    let mut gained: Vec<_> = new_imports.iter().flat_map(|line| words(line)).collect();
    for word in old_imports.iter().flat_map(|line| words(line)) {
        let Some(at) = gained.iter().position(|new| *new == word) else {
            return false;
        };
        gained.remove(at);
    }
    let used: BTreeSet<_> = old_rest
        .iter()
        .flat_map(|line| words(line))
        .chain(["*", "as"])
        .collect();
    old_rest == new_rest && !gained.iter().any(|word| used.contains(word))
}
