//! Whether a terminal's keys go to a shell's prompt.

use crate::os::linux;
use crate::os::process::Job;
use crate::time::Period;

const SHELLS: &[&str] = &[
    "sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "csh", "tcsh", "nu", "elvish",
    "xonsh", "pwsh",
];

/// `name` is the foreground process's, and `pid` that of any process on its terminal.
pub fn is_shell_prompt(name: &str, pid: &str) -> bool {
    // A shell that runs a script or `-c` stays in the foreground, under its own name, while the agent runs.
    SHELLS.contains(&name.trim_start_matches('-'))
        && linux::foreground_arguments(pid)
            .or_else(|| from_ps(pid))
            .is_none_or(|arguments| is_interactive(&arguments))
}

fn is_interactive(arguments: &[String]) -> bool {
    let mut rest = arguments.iter().skip(1).map(String::as_str);
    while let Some(argument) = rest.next() {
        match argument {
            "--rcfile" | "--init-file" | "-C" | "--init-command" | "-o" | "-O" => drop(rest.next()),
            _ if !argument.starts_with('-') => return false,
            _ => {}
        }
    }
    true
}

fn from_ps(pid: &str) -> Option<Vec<String>> {
    let ask = |field: &str, pid: &str| {
        let outcome = Job::new(&["ps", "-o", field, "-p", pid].map(String::from))
            .timeout(Period::seconds(5))
            .run();
        outcome.succeeded().then_some(outcome.output)
    };
    Some(
        ask("args=", ask("tpgid=", pid)?.trim())?
            .split_whitespace()
            .map(String::from)
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapper_is_not_a_prompt() {
        let words = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
        for prompt in ["-bash", "bash --norc -i", "bash --rcfile rc", "zsh -l"] {
            assert!(is_interactive(&words(prompt)), "{prompt}");
        }
        for wrapper in ["sh -c agent", "bash -lc agent", "/bin/bash start.sh"] {
            assert!(!is_interactive(&words(wrapper)), "{wrapper}");
        }
    }
}
