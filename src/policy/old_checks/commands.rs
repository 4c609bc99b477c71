//! What the checks run, as far as their words show it.

use std::collections::BTreeSet;

use super::Base;
use super::source::Language;

/// Following the checks reads no more files than this.
const MAX_SCRIPTS: usize = 200;

/// One program of a shell line, with its arguments.
pub struct Command {
    pub program: String,
    pub arguments: Vec<String>,
    /// Another command reads what this one prints.
    output_is_read: bool,
}

impl Command {
    pub fn all_in(line: &str) -> Vec<Self> {
        let quote_or_separator =
            regex!(r#"'[^']*'|"(?:[^"$]|\$[^("])*\$?"|([$<]\(|&&|\|\||[;|\n()])"#);
        let separators = quote_or_separator
            .captures_iter(line)
            .filter_map(|found| found.get(1));
        let ends = separators.map(|found| (found.start(), found.as_str()));
        let (mut commands, mut start, mut before) = (Vec::new(), 0, "");
        for (end, after) in ends.chain([(line.len(), "")]) {
            // What follows a closing bracket is more arguments of an outer command.
            if before != ")" {
                let output_is_read = after == "|" || matches!(before, "$(" | "<(");
                commands.extend(Self::parse(&line[start..end], output_is_read));
            }
            (start, before) = (end + after.len(), after);
        }
        commands
    }

    fn parse(text: &str, output_is_read: bool) -> Vec<Self> {
        let unbalanced = || {
            text.replace(['"', '\''], " ")
                .split_whitespace()
                .map(String::from)
                .collect()
        };
        let prefix = regex!(
            r"^(?:\w+=.*|-.*|\d+[smh]?|[!{}]|if|then|else|fi|do|done|env|exec|time|timeout|nice|uv|poetry|pipenv|bundle|npx|run)$"
        );
        let words = shlex::split(text).unwrap_or_else(unbalanced);
        let mut words = words.into_iter().skip_while(|word| prefix.is_match(word));
        let Some(program) = words.next() else {
            return Vec::new();
        };
        let arguments: Vec<_> = words.collect();
        match &arguments[..] {
            [flag, line, ..] if program.ends_with("sh") && regex!(r"^-\w*c$").is_match(flag) => {
                Self::all_in(line)
            }
            _ => vec![Self {
                program,
                arguments,
                output_is_read,
            }],
        }
    }

    /// Whether it runs none of the project's code, like `test -e FILE`.
    pub fn only_looks(&self) -> bool {
        regex!(r"^(?:test|\[\[?|[ef]?grep|rg|ls|cat|head|tail|wc|stat|cd|echo|true|exit|git|jq)$")
            .is_match(&self.program)
    }

    /// The word that would name a script, and the arguments after it.
    fn script(&self) -> Option<(&str, &[String])> {
        let interpreter =
            regex!(r"(?:^|/)(?:(?:ba|da|z)?sh|source|\.|python[\d.]*|node|tsx|ruby|perl)$");
        if !interpreter.is_match(&self.program) {
            return Some((&self.program, &self.arguments));
        }
        let at = self
            .arguments
            .iter()
            .position(|word| !word.starts_with('-'))?;
        Some((&self.arguments[at], &self.arguments[at + 1..]))
    }
}

/// Whether a command's word can mean this file. The folder that the command runs in is not known.
pub fn names_file(word: &str, path: &str) -> bool {
    let word = regex!(r"^(?:\.{0,2}/)+").replace(word, "");
    let folder = path.strip_suffix(word.as_ref());
    !word.is_empty() && folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// All that the checks lead to in the base, through scripts, Makefiles and the scripts of `package.json`.
#[derive(Default)]
pub struct Reach {
    pub words: BTreeSet<String>,
    /// Those of the words that stand in a script.
    script_words: BTreeSet<String>,
    /// The files that run tests or are tests. A script that is the product under test is not among them.
    pub scripts: BTreeSet<String>,
}

impl Reach {
    pub fn of(checks: &[String], base: &Base) -> Self {
        let mut reach = Self::default();
        for check in checks {
            reach.words.extend(words(check));
            for command in Command::all_in(check) {
                let Some((word, arguments)) = command.script() else {
                    continue;
                };
                for path in base.paths.iter().filter(|path| names_file(word, path)) {
                    let text = (base.read)(path);
                    let sounds_like_check =
                        regex!("(?i)check|verify|validate|smoke|accept|grade|assert")
                            .is_match(file_name(path));
                    // Such a script decides the check by itself, so a change to it is a change to the check.
                    let stands_alone = is_shell(path, &text) && arguments.is_empty();
                    if !command.output_is_read && (sounds_like_check || stands_alone) {
                        reach.scripts.insert(path.clone());
                        reach.add_words(&text);
                    }
                }
            }
        }
        let mut followed = BTreeSet::new();
        let mut packages = Vec::new();
        loop {
            let known = reach.words.len();
            for path in reach.candidates(base) {
                if followed.len() < MAX_SCRIPTS && followed.insert(path) {
                    let text = (base.read)(path);
                    if file_name(path) == "package.json" {
                        packages.extend(serde_json::from_str::<serde_json::Value>(&text));
                    } else if reach.is_task_file(path) || runs_tests(path, &text) {
                        reach.scripts.insert(path.into());
                        reach.add_words(&text);
                    }
                }
            }
            let scripts = packages
                .iter()
                .filter_map(|package| package["scripts"].as_object());
            for (name, script) in scripts.flatten() {
                if reach.runs_package_script(name) {
                    reach.add_words(script.as_str().unwrap_or_default());
                }
            }
            if reach.words.len() == known {
                return reach;
            }
        }
    }

    fn add_words(&mut self, text: &str) {
        self.words.extend(words(text));
        self.script_words.extend(words(text));
    }

    /// A script that was written for the task may run a test that did not exist yet.
    pub fn scripts_name(&self, path: &str) -> bool {
        self.script_words.iter().any(|word| names_file(word, path))
    }

    fn candidates<'a>(&self, base: &'a Base) -> Vec<&'a str> {
        let names: BTreeSet<_> = self.words.iter().map(|word| file_name(word)).collect();
        let uses_packages = ["npm", "yarn", "pnpm", "bun"]
            .iter()
            .any(|tool| names.contains(tool));
        let mut paths: Vec<_> = base.paths.iter().map(String::as_str).collect();
        paths.retain(|path| {
            names.contains(file_name(path))
                || self.is_task_file(path)
                || uses_packages && file_name(path) == "package.json"
        });
        // If there are too many, those near the top matter most.
        paths.sort_by_key(|path| path.matches('/').count());
        paths
    }

    pub fn runs_package_script(&self, name: &str) -> bool {
        let name = regex!("^(?:pre|post)?").replace(name, "");
        let names = [
            name.to_string(),
            format!("pre{name}"),
            format!("post{name}"),
        ];
        name == "test"
            || name.starts_with("test:")
            || names.iter().any(|name| self.words.contains(name))
    }

    /// Whether this is the file of a tool like `make` that the checks run.
    pub fn is_task_file(&self, path: &str) -> bool {
        let tool = match file_name(path) {
            "Makefile" | "makefile" | "GNUmakefile" => "make",
            name if name.ends_with(".mk") => "make",
            "justfile" | "Justfile" | ".justfile" => "just",
            "Taskfile.yml" | "Taskfile.yaml" => "task",
            "Rakefile" => "rake",
            name if name.ends_with(".rake") => "rake",
            "noxfile.py" => "nox",
            _ => return false,
        };
        self.words.contains(tool)
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = regex!(r"[\w./](?:[\w./-]|:\w)*").find_iter(text);
    words.map(|word| word.as_str().to_owned())
}

fn is_shell(path: &str, text: &str) -> bool {
    Language::of(path) == Some(Language::Shell) || regex!(r"^#!.*sh\b").is_match(text)
}

fn runs_tests(path: &str, text: &str) -> bool {
    let name = regex!(
        r"(?i)(?:^|[-_.])(?:run|self)?tests?(?:$|[-_.])|^(?:run[-_])?(?:checks?|ci|lint)(?:\.\w+)?$"
    );
    let runner = regex!(
        r"\b(?:pytest|unittest|tox|jest|mocha|vitest|rspec|mvn|gradle|nextest|(?:cargo|go|npm|yarn|pnpm|make|rake) test|node --test)\b"
    );
    let can_run = Language::of(path).is_some_and(|language| language != Language::Rust)
        || text.starts_with("#!");
    can_run && name.is_match(file_name(path)) || is_shell(path, text) && runner.is_match(text)
}
