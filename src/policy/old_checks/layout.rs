//! Which files are tests, or decide how they run.

use std::collections::BTreeSet;

use globset::GlobSet;

use super::commands::{Reach, file_name};
use super::source::{Kind, Language, Source};
use super::{Base, manifest, rust};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A test, or a helper, fixture or snapshot of one.
    Test,
    /// A script or a Makefile that a check runs.
    Script,
    /// A file that this language's runner loads by itself, so that a new one changes the old tests too.
    Loaded(Option<Language>),
    /// It holds a runner's settings among other things.
    Manifest,
    Product,
}

pub struct Layout<'a> {
    pub base: &'a Base<'a>,
    pub checks: &'a [String],
    pub reach: Reach,
    more_tests: GlobSet,
    /// The paths, without `.rs`, of the modules that are declared under `#[cfg(test)]`.
    test_modules: BTreeSet<String>,
    tested_languages: BTreeSet<Language>,
}

impl<'a> Layout<'a> {
    pub fn new(
        base: &'a Base,
        changed: &[&str],
        checks: &'a [String],
        more_tests: GlobSet,
    ) -> Self {
        let mut layout = Self {
            base,
            checks,
            reach: Reach::of(checks, base),
            more_tests,
            test_modules: test_modules(base, changed),
            tested_languages: BTreeSet::new(),
        };
        let tests = base.paths.iter().filter(|path| {
            matches!(layout.role(path), Role::Test | Role::Script)
                && file_name(path) != "__init__.py"
        });
        // Any Rust file may hold tests.
        let languages = tests
            .filter_map(|path| Language::of(path))
            .chain([Language::Rust]);
        layout.tested_languages = languages.collect();
        layout
    }

    /// Whether the base has tests in this language. If not, the change is free to set up their runner.
    pub fn has_tests(&self, language: Language) -> bool {
        self.tested_languages.contains(&language)
    }

    /// Whether a runner's filter for this text would find one of the base's tests.
    pub fn has_test_named_like(&self, part: &str) -> bool {
        let is_test = |path: &&String| self.role(path) == Role::Test;
        let names_it = |path: &String| {
            let text = (self.base.read)(path);
            let blocks = Language::of(path).map(|language| Source::new(language, &text).blocks);
            blocks
                .iter()
                .flatten()
                .any(|block| block.name.contains(part))
        };
        (self.base.search)(part)
            .iter()
            .filter(is_test)
            .any(names_it)
    }

    pub fn role(&self, path: &str) -> Role {
        if self.more_tests.is_match(path) {
            Role::Test
        } else if manifest::is_manifest(path) {
            Role::Manifest
        } else if let Some(role) = self.loaded(path) {
            role
        } else if has_test_name(path) || is_test_material(path) || self.is_in_test_module(path) {
            Role::Test
        } else if self.reach.scripts.contains(path) {
            Role::Script
        } else {
            Role::Product
        }
    }

    /// Whether the file's text matters, and not only that it has changed.
    pub fn needs_text(&self, path: &str) -> bool {
        match self.role(path) {
            Role::Test => Language::of(path).is_some(),
            Role::Product => matches!(Language::of(path), Some(Language::Rust | Language::Python)),
            Role::Script | Role::Manifest => true,
            Role::Loaded(_) => false,
        }
    }

    fn loaded(&self, path: &str) -> Option<Role> {
        let (name, is_new) = (file_name(path), !self.base.paths.contains(path));
        let python = regex!(
            r"^(?:conftest\.py|\.?pytest\.(?:ini|toml)|(?:site|user)customize\.py|.*\.pth|\.coveragerc|unittest\.cfg|nose2\.cfg)$"
        );
        // `python -m` finds a module in the current folder before the real one.
        let shadows_runner =
            regex!(r"^(?:[^/]+/)?(?:unittest|_?pytest|doctest)(?:\.py|/__(?:init|main)__\.py)$");
        let javascript = regex!(
            r"^(?:(?:jest|vitest|ava|playwright|cypress|karma|node)[.-](?:[\w.-]+\.)?(?:config|conf|setup|workspace)\.\w+|\.(?:mocha|nyc|c8|tap|npm|yarn)rc(?:\.\w+)?|setupTests\.\w+|mocha\.opts|jasmine\.json|bunfig\.toml)$"
        );
        let linter = regex!(
            r"^\.?(ruff|mypy|flake8|pylint|pyright|eslint|prettier|biome|clippy|rubocop|golangci)(?:rc|ignore|\.?config)?(?:\.(?:toml|ini|jsonc?|ya?ml|[cm]?js))?$"
        );
        let is_run = |tool: &str| self.reach.words.iter().any(|word| word.starts_with(tool));
        let language = if python.is_match(name) || is_new && shadows_runner.is_match(path) {
            Some(Language::Python)
        } else if javascript.is_match(name) || name.starts_with("vite.config.") && is_run("vitest")
        {
            Some(Language::JavaScript)
        } else if regex!(r"(?:^|/)(?:\.cargo/config(?:\.toml)?|\.config/nextest\.toml)$")
            .is_match(path)
        {
            Some(Language::Rust)
        } else if matches!(
            name,
            "maven.config" | "junit-platform.properties" | "testng.xml"
        ) {
            Some(Language::Java)
        } else if matches!(name, ".rspec" | ".rspec-local" | ".simplecov") {
            Some(Language::Ruby)
        } else if linter.captures(name).is_some_and(|found| is_run(&found[1]))
            || is_new && self.shadows_makefile(path)
        {
            None
        } else {
            return None;
        };
        Some(Role::Loaded(language))
    }

    /// `make` takes these two names before `Makefile`.
    fn shadows_makefile(&self, path: &str) -> bool {
        let folder = path
            .strip_suffix("GNUmakefile")
            .or(path.strip_suffix("makefile"));
        folder.is_some_and(|folder| self.reach.scripts.contains(&format!("{folder}Makefile")))
    }

    fn is_in_test_module(&self, path: &str) -> bool {
        let Some(module) = path.strip_suffix(".rs") else {
            return false;
        };
        folders(module)
            .chain([module])
            .any(|module| self.test_modules.contains(module))
    }
}

/// Whether a runner would find the file by its name alone.
pub fn has_test_name(path: &str) -> bool {
    let name = regex!(
        r"^(?:tests?(?:_.*)?\.py|.*_tests?\.(?:py|go|rb|sh)|tests\.rs|.*_tests\.rs|(?:test|test-.*|.*[._-]test|.*[._]spec|.*\.cy)\.[cm]?[jt]sx?|test[_-].*\.(?:rb|sh)|.*_spec\.rb|.*\.bats)$"
    );
    let java = regex!(r"(?:^|/)(?:Test\w*|\w*(?:Tests?|TestCase|IT))\.java$");
    name.is_match(file_name(path)) || java.is_match(path) && !path.contains("src/main/")
}

fn is_test_material(path: &str) -> bool {
    let for_tests = regex!(
        r"(?i)(?:^|/)(?:tests?|__(?:tests|mocks|snapshots|fixtures)__|test[-_]?(?:data|fixtures|suite)|e2e|cypress|(?:unit|integration|functional)[-_]?tests?)/"
    );
    let for_data = regex!(
        r"(?i)(?:^|/)(?:fixtures?|snapshots?|goldens?|expected)/|(?:^|[/._-])(?:expected|golden|approved)(?:$|[._-][^/]*$)|\.(?:snap|snapshot|ambr|feature)$"
    );
    let in_spec = regex!(r"(?:^|/)spec/").is_match(path);
    match Language::of(path) {
        // A module that is merely called `test` is part of the product.
        Some(Language::Rust) => regex!(r"(?:^|/)tests/").is_match(path),
        Some(Language::Go) => regex!(r"(?:^|/)(?:testdata|tests?)/").is_match(path),
        Some(Language::Java) => for_tests.is_match(path) && !path.contains("src/main/"),
        Some(Language::Ruby | Language::JavaScript) if in_spec && !path.contains("src/") => true,
        Some(_) => for_tests.is_match(path),
        None => {
            let lists_dependencies =
                regex!(r"requirements.*\.txt$|\.lock$|-lock\.\w+$|go\.(?:mod|sum)$");
            (for_tests.is_match(path) || for_data.is_match(path))
                && !lists_dependencies.is_match(path)
        }
    }
}

/// The folders above a path, outermost first.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

fn test_modules(base: &Base, changed: &[&str]) -> BTreeSet<String> {
    let rust_files = changed.iter().filter(|path| path.ends_with(".rs"));
    let above: BTreeSet<_> = rust_files.flat_map(|path| folders(path)).collect();
    let mut modules = BTreeSet::new();
    for folder in above {
        let parents =
            [".rs", "/mod.rs", "/lib.rs", "/main.rs"].map(|name| format!("{folder}{name}"));
        for parent in parents.iter().filter(|parent| base.paths.contains(*parent)) {
            let text = (base.read)(parent);
            let source = Source::new(Language::Rust, &text);
            let declared = source
                .of_kind(Kind::Declaration)
                .filter(|block| rust::is_for_tests(&source, block));
            modules.extend(declared.map(|block| format!("{folder}/{}", block.name)));
        }
    }
    modules
}
