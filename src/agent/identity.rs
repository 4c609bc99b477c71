//! Knowing an agent by its process.
//!
//! A profile lists `names`: those of the agent's executable and of the package that holds it. A process is the agent
//! if it runs that executable, or if it is an interpreter (node, python, a shell) that runs such a script. Wrappers
//! such as `npx` need no rule, because the agent is among the processes that they start.

const SHELLS: &[&str] = &[
    "sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "csh", "tcsh", "nu", "elvish",
    "xonsh", "pwsh",
];
const INTERPRETERS: &[&str] = &["node", "nodejs", "bun", "deno", "python", "pypy"];

/// Programs that show a terminal whose processes are somewhere else.
const RELAYS: &[&str] = &[
    "ssh",
    "mosh-client",
    "et",
    "docker",
    "docker-compose",
    "podman",
    "nerdctl",
    "kubectl",
    "lxc",
    "incus",
    "sudo",
    "tmux",
    "screen",
    "zellij",
    "script",
];

/// Options of a shell or an interpreter that take the next argument as their value.
const SHELL_OPTIONS_WITH_VALUE: &[&str] = &[
    "--rcfile",
    "--init-file",
    "--init-command",
    "-C",
    "-o",
    "-O",
];
const INTERPRETER_OPTIONS_WITH_VALUE: &[&str] =
    &["-r", "--require", "--import", "--loader", "-W", "-X"];

/// How a process runs the agent's program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunAs {
    Executable,
    /// This may be the agent, or only a launcher that starts the real one.
    Script,
    /// A shell script that is named like an agent may start any agent.
    ShellScript,
}

/// The arguments of a process, starting with the program.
#[derive(Clone, Copy, Debug)]
pub struct CommandLine<'a>(pub &'a [String]);

impl<'a> CommandLine<'a> {
    /// How this process runs the program that has these names, if it does.
    pub fn runs(self, names: &[String]) -> Option<RunAs> {
        let program = self.program();
        if SHELLS.contains(&program) {
            let script = self.first_operand(SHELL_OPTIONS_WITH_VALUE)?;
            // After `-c` comes a command, which the shell starts as a process of its own.
            let is_file = !script.contains(' ') || script.starts_with('/');
            return (is_file && is_named(script, names)).then_some(RunAs::ShellScript);
        }
        if self.is_interpreter() {
            let script = self.first_operand(INTERPRETER_OPTIONS_WITH_VALUE)?;
            return (is_named(script, names) || is_in_package(script, names))
                .then_some(RunAs::Script);
        }
        // A package may add the platform to its executable's name, and may also hold tools such as ripgrep.
        let is_packaged = is_in_package(self.0.first()?, names)
            && names.iter().any(|name| program.starts_with(name));
        (is_packaged || names.iter().any(|name| name == program)).then_some(RunAs::Executable)
    }

    /// Whether this is a shell that reads commands from the terminal, and not from a script or from `-c`.
    pub fn is_interactive_shell(self) -> bool {
        SHELLS.contains(&self.program()) && self.first_operand(SHELL_OPTIONS_WITH_VALUE).is_none()
    }

    pub fn is_shell(self) -> bool {
        SHELLS.contains(&self.program())
    }

    pub fn is_multiplexer(self) -> bool {
        let name = self.program().trim_end_matches(':').to_ascii_lowercase();
        ["tmux", "screen", "zellij"].contains(&name.as_str())
    }

    /// Whether an agent could run behind this process where we cannot see it, as with ssh or docker.
    pub fn is_relay(self) -> bool {
        RELAYS.contains(&self.program())
    }

    /// The program's name, without its folder or the dash of a login shell.
    fn program(self) -> &'a str {
        let name = file_name(self.0.first().map_or("", String::as_str));
        // A process that sets its own title may pad it with spaces, or add words to it.
        let name = name.split(' ').next().unwrap_or(name);
        name.trim_start_matches('-').trim_end_matches(".exe")
    }

    fn is_interpreter(self) -> bool {
        let without_version = self
            .program()
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        INTERPRETERS
            .iter()
            .any(|name| name.eq_ignore_ascii_case(without_version))
    }

    /// The first argument that is not an option: a script, a command or a module.
    fn first_operand(self, options_with_value: &[&str]) -> Option<&'a str> {
        let mut arguments = self.0.iter().skip(1).map(String::as_str);
        while let Some(argument) = arguments.next() {
            let is_subcommand = argument == "run" && self.is_interpreter();
            if options_with_value.contains(&argument) {
                arguments.next();
            } else if !argument.starts_with('-') && !is_subcommand {
                return Some(argument);
            }
        }
        None
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_named(path: &str, names: &[String]) -> bool {
    names.iter().any(|name| name == file_name(path))
}

/// Only the innermost package counts, because one agent's package can hold another's as a dependency.
fn is_in_package(path: &str, names: &[String]) -> bool {
    let inside = ["node_modules/", "site-packages/"]
        .iter()
        .find_map(|folder| path.rsplit_once(folder));
    let Some((_, inside)) = inside else {
        return false;
    };
    names.iter().any(|name| {
        let rest = inside.strip_prefix(name.as_str());
        // The executable for a platform comes in a package like `NAME-linux-x64`.
        rest.is_some_and(|rest| {
            ["/", "-linux", "-darwin"]
                .iter()
                .any(|start| rest.starts_with(start))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        shlex::split(line).unwrap()
    }

    #[test]
    fn an_agent_is_known_however_it_is_started() {
        let names = words("acme @corp/acme-cli");
        for (line, expected) in [
            ("acme --model x", RunAs::Executable),
            ("'/My Tools/acme.exe'", RunAs::Executable),
            ("'acme    '", RunAs::Executable),
            (
                "/l/node_modules/@corp/acme-cli-linux-x64/acme-x86_64",
                RunAs::Executable,
            ),
            ("node --no-warnings /usr/bin/acme", RunAs::Script),
            (
                "node -r hook.js /l/node_modules/@corp/acme-cli/dist/cli.js",
                RunAs::Script,
            ),
            ("bun run /bin/acme", RunAs::Script),
            ("/venv/bin/python3.12 -m acme", RunAs::Script),
            ("/F/Python /venv/bin/acme", RunAs::Script),
            ("/bin/bash -e /home/me/bin/acme", RunAs::ShellScript),
        ] {
            let found = CommandLine(&words(line)).runs(&names);
            assert_eq!(found, Some(expected), "{line}");
        }
    }

    #[test]
    fn a_mention_of_its_name_is_not_the_agent() {
        let names = words("acme @corp/acme-cli");
        for line in [
            "",
            "vim acme",
            "ssh host acme",
            "acme-monitor",
            "/src/acme/build",
            "python acme.py",
            "node server.js acme",
            "sh -c 'cd /src/acme'",
            "/l/node_modules/@corp/acme-cli/vendor/rg",
            "node /l/node_modules/@corp/acme-cli/node_modules/other/cli.js",
            "node /l/node_modules/acme-tools/cli.js",
        ] {
            assert_eq!(CommandLine(&words(line)).runs(&names), None, "{line}");
        }
    }

    #[test]
    fn a_shell_that_runs_something_is_not_at_its_prompt() {
        for prompt in ["-bash", "bash --norc -i", "bash --rcfile rc", "zsh -l"] {
            assert!(CommandLine(&words(prompt)).is_interactive_shell());
        }
        for other in ["sh -c agent", "bash -lc agent", "/bin/bash go.sh", "node"] {
            assert!(!CommandLine(&words(other)).is_interactive_shell());
        }
    }
}
