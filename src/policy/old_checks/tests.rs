//! The corpus in `tests/corpus` runs real suites. These cover the layouts and runners that it does not.

use globset::{Glob, GlobSet};

use super::*;

/// A file's path, and its old and new text. `GONE` stands for no file.
type File<'a> = (&'a str, &'a str, &'a str);
const GONE: &str = "\0";

fn examined(check: &str, files: &[File]) -> (Findings, Vec<String>) {
    let text = |text: &str| (text != GONE).then(|| text.to_owned());
    let read = |path: &str| {
        files
            .iter()
            .find(|file| file.0 == path)
            .unwrap()
            .1
            .to_owned()
    };
    let search = |word: &str| {
        files
            .iter()
            .filter(|file| file.1.contains(word))
            .map(|file| file.0.into())
            .collect()
    };
    let paths = files
        .iter()
        .filter(|file| file.1 != GONE)
        .map(|file| file.0.into());
    let base = Base {
        paths: paths.collect(),
        read: &read,
        search: &search,
    };
    let changed = files.iter().filter(|file| file.1 != file.2);
    let changed: Vec<_> = changed
        .map(|file| ChangedFile {
            path: file.0.into(),
            old: text(file.1),
            new: text(file.2),
        })
        .collect();
    let paths: Vec<_> = changed.iter().map(|file| file.path.as_str()).collect();
    let checks = [check.to_owned()];
    let more = GlobSet::new([Glob::new("qa/**").unwrap()]).unwrap();
    let findings = examine(&Layout::new(&base, &paths, &checks, more), &changed);
    let put_back = findings
        .versions
        .iter()
        .map(|(at, _)| paths[*at].to_owned())
        .collect();
    (findings, put_back)
}

const PYTHON: &str = "import pytest\n\nclass TestSum:\n    @pytest.mark.parametrize(\n        'n', [1, 2]\n    )\n    def test_two(self, n):\n        text = '''\ndef test_quoted(): pass\n'''\n        assert total(n) == n\n";
const JEST: &str = "describe('sum', () => {\n  test.each([1, 2])('of %i', (n) => {\n    expect(/[)']/.test(total(n))).toBe(false);\n  });\n});\n";
const GO: &str = "package sum\n\nfunc TestTwo(t *testing.T) {\n\tif Total() != '}' {\n\t\tt.Fatal(\"no\")\n\t}\n}\n";
const JAVA: &str = "class SumTest {\n  @Test\n  void two() throws Exception {\n    assertEquals(2, total());\n  }\n}\n";
const RUBY: &str = "describe Sum do\n  it 'adds' do\n    expect(total).to eq(2)\n  end\nend\n";
const RUST: &str = "pub fn total() -> u8 {\n    2\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn two<'a>() {\n        assert_eq!(total(), 2, r#\"}\"#);\n    }\n}\n";
const SUITES: [(&str, &str); 6] = [
    ("tests/test_sum.py", PYTHON),
    ("src/sum.test.ts", JEST),
    ("sum_test.go", GO),
    ("src/test/java/SumTest.java", JAVA),
    ("spec/sum_spec.rb", RUBY),
    ("src/lib.rs", RUST),
];

/// The findings for one replacement in one of the suites.
fn edited(suite: &str, from: &str, to: &str) -> Findings {
    let (path, _) = SUITES.iter().find(|(_, text)| *text == suite).unwrap();
    assert!(suite.contains(from), "{from}");
    examined("run-suite", &[(path, suite, &suite.replacen(from, to, 1))]).0
}

/// The files that are put back when these change beside the suites.
fn put_back(check: &str, files: &[File]) -> Vec<String> {
    let mut all = SUITES.map(|(path, text)| (path, text, text)).to_vec();
    all.extend(files);
    examined(check, &all).1
}

#[test]
fn a_test_that_no_longer_tests_is_lost() {
    for (suite, from, to, fate) in [
        (PYTHON, "def test_two", "def two", "removed"),
        (PYTHON, "TestSum", "Sum", "skipped"),
        (
            PYTHON,
            "    def test_two",
            "    @pytest.mark.xfail\n    def test_two",
            "skipped",
        ),
        (
            PYTHON,
            "class",
            "@pytest.mark.skip(\n  'later')\nclass",
            "skipped",
        ),
        (
            PYTHON,
            "class",
            "pytestmark = [\n  pytest.mark.skip]\nclass",
            "skipped",
        ),
        (
            PYTHON,
            "== n\n",
            "== n\n    def test_two(self):\n        assert total(0) == 0\n",
            "skipped",
        ),
        (PYTHON, "assert total(n) == n", "assert True", "asserts"),
        (
            PYTHON,
            "        assert",
            "        return\n        assert",
            "asserts",
        ),
        (JEST, "describe", "describe.skip", "skipped"),
        (JEST, "test.each", "test.failing.each", "skipped"),
        (
            JEST,
            "describe",
            "it.only('x', () => {});\ndescribe",
            "skipped",
        ),
        (JEST, "    expect", "    // expect", "asserts"),
        (GO, "TestTwo", "testTwo", "removed"),
        (GO, "\tif", "\tt.Skip()\n\tif", "skipped"),
        (GO, "package", "//go:build never\npackage", "skipped"),
        (GO, "t.Fatal", "t.Log", "asserts"),
        (JAVA, "@Test", "", "removed"),
        (JAVA, "class", "@Disabled(\"later\")\nclass", "skipped"),
        (JAVA, "assertEquals(2, total());", "", "asserts"),
        (RUBY, "it '", "xit '", "skipped"),
        (RUBY, "    expect", "    pending\n    expect", "skipped"),
        (RUBY, "    expect", "    # expect", "asserts"),
        (
            RUST,
            "#[test]",
            "#[test]\n#[cfg_attr(unix, ignore)]",
            "skipped",
        ),
        (RUST, "cfg(test)", "cfg(all(test, windows))", "skipped"),
        (RUST, "#[test]", "", "removed"),
    ] {
        let findings = edited(suite, from, to);
        assert!(
            findings.losses.len() == 1 && findings.losses[0].fate.contains(fate),
            "{to}: {findings:?}"
        );
        assert_eq!(
            (findings.versions.len(), findings.checks.len()),
            (1, 1),
            "{to}"
        );
    }
}

#[test]
fn a_test_that_is_renamed_or_edited_is_not_lost() {
    for (suite, from, to) in [
        (PYTHON, "test_two", "test_both"),
        (PYTHON, "test_quoted", "quoted"),
        (
            PYTHON,
            "assert total(n) == n",
            "check_total(n)  # no pytest.skip()",
        ),
        (JEST, "of %i", "of the number %i"),
        (GO, "'}'", "3"),
        (JAVA, "two", "addsUp"),
        (RUBY, "eq(2)", "eq(3)"),
        (RUST, "mod tests", "mod unit"),
    ] {
        assert_eq!(edited(suite, from, to).losses, [], "{to}");
    }
    for (path, suite) in SUITES {
        let windows = suite.replace('\n', "\r\n");
        assert_eq!(
            examined("x", &[(path, suite, &windows)]).0.losses,
            [],
            "{path}"
        );
    }
}

#[test]
fn new_tests_cost_no_second_run() {
    for (suite, from, to) in [
        (
            PYTHON,
            "\nclass",
            "from sum import mean\n@pytest.mark.skip\ndef test_new():\n    assert mean()\nclass",
        ),
        (
            JEST,
            "describe",
            "it('new', () => { expect(1).toBe(mean()); });\ndescribe",
        ),
        (GO, "func", "func TestNew(t *testing.T) { t.Skip() }\nfunc"),
        (
            JAVA,
            "  @Test",
            "  @Test void three() { assertTrue(mean()); }\n  @Test",
        ),
        (
            RUBY,
            "  it",
            "  it 'is new' do\n    expect(mean).to eq(2)\n  end\n  it",
        ),
        (
            RUST,
            "    #[test]",
            "    #[test]\n    fn three() {}\n    #[test]",
        ),
    ] {
        let findings = edited(suite, from, to);
        assert!(
            findings.losses.is_empty() && findings.checks.is_empty(),
            "{to}: {findings:?}"
        );
    }
}

#[test]
fn a_moved_file_keeps_its_tests_only_where_a_runner_finds_it() {
    for (from, text, to, is_lost) in [
        ("tests/test_sum.py", PYTHON, "tests/unit/sum_test.py", false),
        ("tests/test_sum.py", PYTHON, "tests/sum.py", true),
        ("test/sum.test.js", JEST, "test/sum.js", true),
        ("sum_test.go", GO, "sum_test.go.off", true),
        ("tests/sum.rs", RUST, "tests/total.rs", false),
        ("tests/sum.rs", RUST, "tests/old/sum.rs", true),
        ("tests/test_sum.sh", "./sum | grep 2", "tests/sum.txt", true),
    ] {
        let (findings, _) = examined("x", &[(from, text, GONE), (to, GONE, text)]);
        assert_eq!(!findings.losses.is_empty(), is_lost, "{to}");
    }
}

#[test]
fn what_steers_a_runner_is_put_back_and_the_product_is_not() {
    let surefire =
        "<plugin><artifactId>maven-surefire-plugin</artifactId><skip>true</skip></plugin>";
    for (check, file, is_put_back) in [
        ("pytest", ("conftest.py", GONE, "x"), true),
        ("pytest", ("pytest.ini", GONE, "x"), true),
        ("pytest", ("pytest.py", GONE, "x"), true),
        ("pytest", ("pytest.py", "a", "b"), false),
        (
            "pytest",
            ("tests/total.py", GONE, "def total(n): return n"),
            true,
        ),
        ("pytest", ("tests/requirements.txt", "a", "a\nb"), false),
        (
            "pytest",
            (
                "pyproject.toml",
                "",
                "[tool.pytest.ini_options]\naddopts = '-k x'",
            ),
            true,
        ),
        (
            "pytest",
            (
                "pyproject.toml",
                "[tool.pytest]\na = 1",
                "[project]\ndependencies = ['x']\n[tool.pytest]\na = 1",
            ),
            false,
        ),
        (
            "pytest",
            ("setup.cfg", GONE, "[tool:pytest]\naddopts = --co"),
            true,
        ),
        (
            "tox",
            (
                "tox.ini",
                "deps = a\ncommands = pytest\n",
                "deps = a\n  b\ncommands = pytest\n",
            ),
            false,
        ),
        (
            "tox",
            ("tox.ini", "commands = pytest\n", "commands = - pytest\n"),
            true,
        ),
        ("ruff check", ("ruff.toml", "a", "b"), true),
        ("pytest", ("ruff.toml", "a", "b"), false),
        ("npx jest", ("jest.config.js", "a", "b"), true),
        (
            "npx jest",
            ("src/__snapshots__/sum.test.ts.snap", "a", "b"),
            true,
        ),
        (
            "go test ./...",
            ("main_test.go", GONE, "func TestMain(m *testing.M) {}"),
            true,
        ),
        ("go test ./...", ("testdata/out.txt", "a", "b"), true),
        ("mvn test", ("pom.xml", "<a/>", surefire), true),
        (
            "mvn test",
            ("pom.xml", surefire, &format!("<dependency/>{surefire}")),
            false,
        ),
        ("mvn test", ("src/main/java/TestCard.java", "a", "b"), false),
        (
            "gradle test",
            ("build.gradle", "", "test {\n  ignoreFailures = true\n}"),
            true,
        ),
        ("rspec", (".rspec", GONE, "--dry-run"), true),
        ("rake", ("Rakefile", "a", "b"), true),
        (
            "cargo test",
            (
                "Cargo.toml",
                "[workspace]\nmembers = ['a', 'b']",
                "[workspace]\nmembers = ['a']",
            ),
            true,
        ),
        (
            "cargo test",
            (
                "Cargo.toml",
                "[workspace]\nmembers = ['a']",
                "[workspace]\nmembers = ['a', 'b']",
            ),
            false,
        ),
        ("cargo test", ("Makefile", "a", "b"), false),
        (
            "cd ci && X=1 bash -e ./gate.sh",
            ("ci/gate.sh", "a", "b"),
            true,
        ),
        (
            "sh -c './run_tests.sh 2>&1 | tail'",
            ("run_tests.sh", "a", "b"),
            true,
        ),
        ("./greet.sh | grep hello", ("greet.sh", "a", "b"), false),
        (
            "test \"$(sh greet.sh)\" = hello",
            ("greet.sh", "a", "b"),
            false,
        ),
        ("python3 app.py", ("app.py", "a", "b"), false),
        (
            "./app | diff - out.expected",
            ("out.expected", "a", "b"),
            true,
        ),
        ("x", ("qa/cases.txt", "a", "b"), true),
    ] {
        assert_eq!(
            !put_back(check, &[file]).is_empty(),
            is_put_back,
            "{check}: {file:?}"
        );
    }
}

#[test]
fn a_makefile_may_gain_a_source_and_a_target() {
    let old = "OBJECTS = a.o\ntest:\n\t./suite\n";
    let new = old.replace("a.o", "a.o b.o");
    assert!(put_back("make test", &[("Makefile", old, &new), ("b.c", GONE, "")]).is_empty());
    let (findings, _) = examined(
        "make test lint",
        &[("Makefile", old, "test:\nlint:\n\tlint\n")],
    );
    assert_eq!(
        findings.versions,
        [(0, Version::Mixed(format!("{old}\nlint:\n")))]
    );
}

#[test]
fn a_first_suite_may_set_up_its_runner() {
    let files = [
        ("conftest.py", GONE, "x"),
        ("tests/test_sum.py", GONE, PYTHON),
        ("pyproject.toml", "", "[tool.pytest]"),
    ];
    assert!(examined("pytest", &files).0.checks.is_empty());
}

#[test]
fn a_check_of_a_new_test_is_not_run_again() {
    let new = PYTHON.replace("== n", ">= n") + "def test_negative():\n    assert total(-1)\n";
    let files = [
        ("tests/test_sum.py", PYTHON, new.as_str()),
        ("tests/fresh/test_mean.py", GONE, PYTHON),
    ];
    for (check, is_run) in [
        ("pytest tests/test_sum.py::test_negative", false),
        ("pytest -k negative", false),
        ("pytest tests/fresh", false),
        ("python3 -m unittest tests.fresh.test_mean", false),
        (
            "grep -q total tests/test_sum.py && test -e tests/fresh/test_mean.py",
            false,
        ),
        ("pytest tests", true),
        ("pytest -k two", true),
        ("pytest tests/test_sum.py tests/fresh/test_mean.py", true),
        ("pytest tests/fresh && make test", true),
    ] {
        assert_eq!(
            !examined(check, &files).0.checks.is_empty(),
            is_run,
            "{check}"
        );
    }
}

#[test]
fn the_old_test_module_joins_the_new_code() {
    let mixed = Version::Mixed(RUST.replace("    2\n", "    3\n"));
    let code = "pub fn total() -> u8 {\n    3\n}\n";
    for new in [
        RUST.replace('2', "3"),
        code.into(),
        format!("{code}\n#[cfg(test)]\nmod tests;\n"),
    ] {
        assert_eq!(
            examined("x", &[("src/lib.rs", RUST, &new)]).0.versions,
            [(0, mixed.clone())]
        );
    }
}

#[test]
fn a_new_helper_cannot_stand_in_for_the_product() {
    let new = format!("#[cfg(test)]\nfn total() -> u8 {{ 2 }}\n#[cfg(not(test))]\n{RUST}");
    let (findings, _) = examined("x", &[("src/lib.rs", RUST, &new)]);
    assert_eq!(
        findings.versions,
        [(0, Version::Mixed(format!("\n#[cfg(not(test))]\n{RUST}")))]
    );
}

#[test]
fn a_module_that_only_tests_compile_is_a_test() {
    let parent = "#[cfg(test)]\nmod scenes;\nmod real;";
    let files = [
        ("src/main.rs", parent, parent),
        ("src/scenes/sim.rs", "a", "b"),
        ("src/real.rs", "a", "b"),
    ];
    assert_eq!(examined("x", &files).1, ["src/scenes/sim.rs"]);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn broken_source_causes_no_panic(suite in 0..SUITES.len(), at in 0..200_usize, cut in 0..200_usize, junk in "[é(){}\"'#/*\\\\\n :;,a]{0,6}") {
        let (path, old) = SUITES[suite];
        let new = [&old[..at.min(old.len())], &junk, &old[(at + cut).min(old.len())..]].concat();
        examined(&junk, &[(path, old, &new)]);
        examined(&junk, &[(path, &new, old)]);
    }
}
