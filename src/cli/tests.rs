//! Every example in the help and in the manual is a command line that codeman takes.

use std::path::Path;

use clap::Parser;

use super::{Cli, help, man, whole_command};

fn help_examples(command: &clap::Command) -> String {
    let own = command.get_after_help().map(|text| format!("{text}\n"));
    own.into_iter()
        .chain(command.get_subcommands().map(help_examples))
        .collect()
}

fn manual_examples() -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = root
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let text: String = pages
        .chain([root.join("src/cli/man/pages.md")])
        .filter(|page| page.extension().is_some_and(|it| it == "md"))
        .map(|page| std::fs::read_to_string(page).unwrap())
        .collect();
    text.split("```sh\n")
        .skip(1)
        .map(|block| block.split("```").next().unwrap())
        .collect()
}

#[test]
fn every_example_parses() {
    let mut parsed = 0;
    for line in (help_examples(&whole_command()) + &manual_examples())
        .replace("\\\n", " ")
        .lines()
        .filter(|it| it.contains("codeman "))
    {
        let words = shlex::split(line).unwrap_or_else(|| panic!("no shell would take {line}"));
        for command in words.split(|word| ["|", "&&", "||", ">"].contains(&word.as_str())) {
            if let Some(start) = command.iter().position(|word| word == "codeman") {
                Cli::try_parse_from(&command[start..])
                    .unwrap_or_else(|error| panic!("{line}\n{error}"));
                parsed += 1;
            }
        }
    }
    assert!(parsed > 100, "{parsed}");
}

#[test]
fn every_command_is_in_a_group_and_has_its_exit_codes_explained() {
    let whole = whole_command();
    let mut names: Vec<_> = whole.get_subcommands().map(|it| it.get_name()).collect();
    names.retain(|name| *name != "help");
    let grouped: Vec<_> = help::GROUPS
        .iter()
        .flat_map(|(_, names)| names.iter().copied())
        .collect();
    assert_eq!(names, grouped);
    for name in names {
        assert!(
            man::markdown_of(&format!("codeman-{name}")).contains("## EXIT STATUS"),
            "{name}"
        );
    }
}
