//! Reading and changing the command line that the user gave for an agent.
//!
//! Only the program knows which of its flags take a value, and so which word is a prompt. Its help text says so.

use std::collections::BTreeMap;

use super::program::Program;

/// How many of the words after a flag belong to it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Takes {
    Nothing,
    One,
    OneIfNoFlag,
    AllUpToAFlag,
}

/// The flags that a help text lists.
#[derive(Clone, Debug, Default)]
pub struct KnownFlags(BTreeMap<String, Takes>);

impl KnownFlags {
    /// Reads the layouts of commander, clap and yargs.
    pub fn from_help(help: &str) -> Self {
        let mut entries: Vec<String> = Vec::new();
        for line in help.lines() {
            let text = line.trim_start();
            // A description can mention flags too, but it is indented further.
            if text.starts_with('-') && line.len() - text.len() <= 8 {
                entries.push(format!("{text}  "));
            } else if let Some(entry) = entries.last_mut() {
                entry.push_str(text);
            }
        }
        let names_types = help.contains("[boolean]");
        let mut flags = Self::default();
        for entry in &entries {
            let usage = entry.split("  ").next().unwrap_or_default();
            let takes = match names_types {
                false => takes(usage),
                true if entry.contains("[boolean]") => Takes::Nothing,
                true if entry.contains("[array]") => Takes::AllUpToAFlag,
                true => Takes::OneIfNoFlag,
            };
            flags.add(usage, takes);
        }
        flags
    }

    fn add(&mut self, usage: &str, takes: Takes) {
        for name in usage.split([' ', ',']).filter(|it| it.starts_with('-')) {
            self.0.insert(name.into(), takes);
        }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.contains_key(flag)
    }
}

fn takes(usage: &str) -> Takes {
    if usage.contains("...") {
        Takes::AllUpToAFlag
    } else if usage.contains('<') {
        Takes::One
    } else if usage.contains('[') {
        Takes::OneIfNoFlag
    } else {
        Takes::Nothing
    }
}

/// The words of `argv` up to the one that names the agent's program, as in `env KEY=1 npx PACKAGE@1.2`.
/// There are none if the agent is started by a wrapper with another name.
pub fn launcher<'a>(argv: &'a [String], program: &Program) -> Option<&'a [String]> {
    let names_it = |word: &String| {
        let file = word.rsplit('/').next().unwrap_or(word);
        let package = word.rsplit_once('@').map_or("", |(package, _)| package);
        let forms = [word.as_str(), file, package];
        !word.contains('=') && program.names.iter().any(|it| forms.contains(&&**it))
    };
    Some(&argv[..=argv.iter().position(names_it)?])
}

/// Whether `argv` starts this program through a tool that passes all of its arguments on, such as `env` or `npx`.
pub fn is_launched_by_a_tool(argv: &[String], program: &Program) -> bool {
    const TOOLS: [&str; 7] = ["env", "npx", "bunx", "pnpm", "nice", "nohup", "caffeinate"];
    let tool = argv.first().and_then(|it| it.rsplit('/').next());
    tool.is_some_and(|it| TOOLS.contains(&it)) && launcher(argv, program).is_some()
}

/// The values that follow each use of a flag, whether as `--flag=VALUE` or as the words up to the next flag.
pub fn values_of<'a>(argv: &'a [String], names: &[&str]) -> Vec<Vec<&'a str>> {
    let words: Vec<&str> = argv.iter().map(String::as_str).collect();
    let words = &words[..words
        .iter()
        .position(|it| *it == "--")
        .unwrap_or(words.len())];
    let mut uses = Vec::new();
    for (at, word) in words.iter().enumerate() {
        match word.split_once('=') {
            Some((name, value)) if names.contains(&name) => uses.push(vec![value]),
            None if names.contains(word) => {
                let rest = words[at + 1..].iter().copied();
                uses.push(rest.take_while(|it| !it.starts_with('-')).collect());
            }
            _ => {}
        }
    }
    uses
}

/// The value of a flag that takes one. The last use counts.
pub fn value_of<'a>(argv: &'a [String], name: &str) -> Option<&'a str> {
    values_of(argv, &[name]).last()?.first().copied()
}

/// The words that repeat each use of a flag. It is written as in a help text: `--oss`, `-m, --model <name>` or
/// `--add-dir <folders...>`. `--mode=yolo` stands for that flag with that value alone.
pub fn uses_of(argv: &[String], usage: &str) -> Vec<String> {
    if usage.contains('=') {
        return Vec::from_iter(has(argv, usage).then(|| usage.into()));
    }
    let mut names: Vec<_> = usage.split([' ', ',']).collect();
    names.retain(|name| name.starts_with('-'));
    let (long, takes) = (names.last().copied().unwrap_or(usage), takes(usage));
    let mut spaced = Vec::new();
    for word in argv {
        // A short flag can have its value attached, as in `-mNAME`.
        match word.split_at_checked(2) {
            Some((short, value))
                if names.contains(&short) && takes != Takes::Nothing && !value.is_empty() =>
            {
                spaced.push(format!(
                    "{short}={}",
                    value.strip_prefix('=').unwrap_or(value)
                ));
            }
            _ => spaced.push(word.clone()),
        }
    }
    let mut words = Vec::new();
    for mut values in values_of(&spaced, &names) {
        if takes == Takes::Nothing {
            if values.first() != Some(&"false") {
                words.push(long.into());
            }
            continue;
        }
        if takes != Takes::AllUpToAFlag {
            values.truncate(1);
        }
        for value in values {
            if value.starts_with('-') {
                words.push(format!("{long}={value}"));
            } else {
                words.extend([long.into(), value.into()]);
            }
        }
    }
    words
}

/// Whether `argv` has `--flag`, or has `--flag=value` in either spelling.
pub fn has(argv: &[String], argument: &str) -> bool {
    match argument.split_once('=') {
        Some((name, value)) => value_of(argv, name) == Some(value),
        None => !values_of(argv, &[argument]).is_empty(),
    }
}

/// An agent's command line, cut into its parts.
#[derive(Debug)]
pub struct AgentArguments<'a> {
    program: &'a Program,
    launcher: Vec<String>,
    /// Each is a flag with its values, or one operand.
    parts: Vec<Vec<String>>,
    /// `--`, and the operands after it.
    rest: Vec<String>,
    /// The program is not named, so an operand may be the wrapper's own.
    is_wrapped: bool,
}

impl<'a> AgentArguments<'a> {
    pub fn new(argv: &[String], program: &'a Program, help: &KnownFlags) -> Self {
        let mut flags = help.clone();
        for usage in &program.first_start_only {
            flags.add(usage, takes(usage));
        }
        let named = launcher(argv, program);
        let (launcher, words) = argv.split_at(named.map_or(argv.len().min(1), <[_]>::len));
        // A wrapper can have a `--` of its own before the agent's.
        let end = match named {
            Some(_) => words.iter().position(|it| it == "--"),
            None => words.iter().rposition(|it| it == "--"),
        };
        let (mut words, rest) = words.split_at(end.unwrap_or(words.len()));
        let mut parts = Vec::new();
        while let Some((first, after)) = words.split_first() {
            let plain = after.iter().take_while(|it| !it.starts_with('-')).count();
            let values = match flags.0.get(first) {
                _ if !first.starts_with('-') || first.contains('=') => 0,
                Some(Takes::Nothing) => 0,
                Some(Takes::One) => after.len().min(1),
                Some(Takes::AllUpToAFlag) => plain,
                // A flag that the help does not list keeps the next word, so that no value is lost.
                Some(Takes::OneIfNoFlag) | None => plain.min(1),
            };
            parts.push(words[..=values].to_vec());
            words = &after[values..];
        }
        Self {
            program,
            launcher: launcher.to_vec(),
            parts,
            rest: rest.to_vec(),
            is_wrapped: named.is_none(),
        }
    }

    pub fn add(&mut self, words: &[&str]) {
        self.parts.push(words.iter().map(|&it| it.into()).collect());
    }

    pub fn remove(&mut self, flag: &str) {
        self.parts.retain(|part| flag_name(part) != flag);
    }

    /// Leaves out what chose the first conversation. A prompt stays, because a new conversation needs it.
    pub fn start_again(&mut self) {
        let usages = &self.program.first_start_only;
        let names: Vec<_> = usages.iter().flat_map(|it| it.split([' ', ','])).collect();
        let first_operand = self.parts.iter().find(|part| is_operand(part));
        if first_operand.is_some_and(|it| usages.contains(&it[0])) {
            self.remove_operands();
        }
        self.parts
            .retain(|part| is_operand(part) || !names.contains(&flag_name(part)));
    }

    /// Carries on with a conversation, which has had its first prompt. False if this command cannot.
    pub fn resume(&mut self, conversation: &str) -> bool {
        let Some(first) = self.program.resume.first() else {
            return false;
        };
        let is_subcommand = !first.starts_with('-');
        if self.is_wrapped && is_subcommand {
            return false;
        }
        self.remove_operands();
        for flag in &self.program.prompt_flags {
            self.remove(flag);
        }
        let at = if is_subcommand { 0 } else { self.parts.len() };
        let words = [&self.program.resume[..], &[conversation.into()]].concat();
        self.parts.insert(at, words);
        true
    }

    fn remove_operands(&mut self) {
        if !self.is_wrapped {
            self.parts.retain(|part| !is_operand(part));
            self.rest.clear();
        }
    }

    pub fn into_argv(self) -> Vec<String> {
        [self.launcher, self.parts.concat(), self.rest].concat()
    }
}

fn is_operand(part: &[String]) -> bool {
    !part[0].starts_with('-')
}

fn flag_name(part: &[String]) -> &str {
    part[0].split('=').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::built_in_program;

    const COMMANDER: &str = "Options:
  --add-dir <directories...>     More directories, like
                                 --verbose <with a value>
  --allowedTools, --allowed-tools <tools...>
      Names to allow
  -d, --debug [filter]           Debug
  --model <model>                The model
  --verbose                      Say <more>";
    const CLAP: &str = "Options:
  -i, --image <FILE>...
          Attach
  -m, --model <MODEL>
          The model
      --search
          Search";
    const YARGS: &str = "Options:
  -m, --model               The model  [string]
  -i, --prompt-interactive  Start with this  [string]
  -y, --yolo                Accept all that
                            comes  [boolean] [default: false]";

    fn words(line: &str) -> Vec<String> {
        shlex::split(line).unwrap()
    }

    fn restarted(agent: &str, line: &str, conversation: Option<&str>) -> String {
        let help = match agent {
            "claude" => COMMANDER,
            "codex" => CLAP,
            _ => YARGS,
        };
        let program = built_in_program(agent);
        let mut command = AgentArguments::new(&words(line), &program, &KnownFlags::from_help(help));
        command.start_again();
        if let Some(id) = conversation {
            command.resume(id);
        }
        command.into_argv().join(" ")
    }

    #[test]
    fn a_resumed_command_loses_its_prompt_and_its_first_conversation_but_no_value() {
        for (agent, line, resumed) in [
            ("claude", "claude --session-id A", "claude --resume ID"),
            ("claude", "claude --session-id=A go", "claude --resume ID"),
            ("claude", "claude -c go", "claude --resume ID"),
            ("claude", "claude -r A --fork-session", "claude --resume ID"),
            (
                "claude",
                "claude --resume --verbose 'fix it'",
                "claude --verbose --resume ID",
            ),
            (
                "claude",
                "claude go --model -c --add-dir a b",
                "claude --model -c --add-dir a b --resume ID",
            ),
            (
                "claude",
                "claude --unlisted value -- -go",
                "claude --unlisted value --resume ID",
            ),
            (
                "claude",
                "env A=/x/claude npx -c @anthropic-ai/claude-code@2.1.0 go",
                "env A=/x/claude npx -c @anthropic-ai/claude-code@2.1.0 --resume ID",
            ),
            (
                "claude",
                "./wrapper work --continue",
                "./wrapper work --resume ID",
            ),
            (
                "codex",
                "codex -m big --search go -i a.png",
                "codex resume ID -m big --search",
            ),
            ("codex", "codex resume --last go", "codex resume ID"),
            ("codex", "./wrapper work", "./wrapper work"),
            (
                "qwen",
                "qwen -m big -y go -i more",
                "qwen -m big -y --resume ID",
            ),
        ] {
            assert_eq!(restarted(agent, line, Some("ID")), resumed);
        }
    }

    #[test]
    fn a_new_conversation_keeps_its_prompt() {
        for (agent, line, again) in [
            ("claude", "claude --session-id A go", "claude go"),
            ("claude", "claude --continue -- go", "claude -- go"),
            ("codex", "codex -m resume go", "codex -m resume go"),
            ("codex", "codex resume OLD -m big", "codex -m big"),
        ] {
            assert_eq!(restarted(agent, line, None), again);
        }
    }

    #[test]
    fn an_agent_is_known_behind_a_tool_but_not_on_another_host() {
        let codex = built_in_program("codex");
        let is_known = |line| is_launched_by_a_tool(&words(line), &codex);
        assert!(is_known("npx -y @openai/codex@1.2.3") && is_known("/usr/bin/env A=1 codex"));
        assert!(!is_known("ssh host codex") && !is_known("env A=/bin/codex vim"));
    }

    #[test]
    fn a_flag_is_found_in_either_spelling_but_not_in_a_prompt() {
        let argv = words("agent --mode a --mode=b --tools x y -v -- --late");
        assert_eq!(value_of(&argv, "--mode"), Some("b"));
        assert_eq!(values_of(&argv, &["--tools"]), [["x", "y"]]);
        assert!(has(&argv, "-v") && has(&argv, "--mode=b") && has(&argv, "--tools=x"));
        assert!(!has(&argv, "--mode=a") && !has(&argv, "--late"));
    }
}
