//! The rules of docs/architecture.md, checked on the source.

use std::path::{Path, PathBuf};

use crate::support::repository;

/// Each may import only those after it.
const ORDER: &[&str] = &[
    "cli",
    "supervisor",
    "report",
    "store",
    "pane",
    "os",
    "session",
    "policy",
    "machine",
    "detect",
    "agent",
    "terminal",
    "settings",
    "status",
    "verdict",
    "format",
    "typed_toml",
    "time",
    "text",
];
const FIRST_PURE: &str = "session";

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries
            .flat_map(|entry| rust_files(&entry.unwrap().path()))
            .collect(),
        Err(_) => Vec::from_iter(
            Some(path.with_extension("rs"))
                .filter(|file| file.exists() && path.extension().is_none_or(|it| it == "rs")),
        ),
    }
}

/// Each file of the module with its code, without its tests.
fn sources(module: &str) -> Vec<(PathBuf, String)> {
    let files = rust_files(&repository("src").join(module));
    assert!(!files.is_empty(), "there is no module {module}");
    let code = |file: &Path| {
        std::fs::read_to_string(file)
            .unwrap()
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .to_owned()
    };
    files
        .into_iter()
        .filter(|file| {
            !file
                .iter()
                .any(|part| part == "tests" || part == "tests.rs")
        })
        .map(|file| (file.clone(), code(&file)))
        .collect()
}

#[test]
fn imports_point_one_way() {
    for (place, module) in ORDER.iter().enumerate() {
        for (file, code) in sources(module) {
            for path in code.split("crate::").skip(1) {
                let imported = path
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .next()
                    .unwrap();
                assert!(
                    ORDER[place..].contains(&imported),
                    "{} imports {imported}",
                    file.display()
                );
            }
        }
    }
}

#[test]
fn the_pure_modules_touch_no_clock_file_or_environment() {
    for (file, code) in ORDER
        .iter()
        .skip_while(|module| **module != FIRST_PURE)
        .flat_map(|module| sources(module))
    {
        for name in [
            "::now()",
            "std::fs",
            "std::env",
            "std::process",
            "println!",
            "TimeZone::system",
        ] {
            assert!(!code.contains(name), "{} uses {name}", file.display());
        }
    }
}
