//! The list of commands in `codeman --help`. clap has no groups for commands, so the list is laid out here.

use clap::Command;

/// Each heading, with its commands in order.
pub const GROUPS: &[(&str, &[&str])] = &[
    (
        "Read an agent, decide, and type",
        &[
            "detect",
            "classify",
            "check-plan",
            "step",
            "replay",
            "send",
            "wait",
        ],
    ),
    ("Run a night", &["run", "tasks", "goal", "verify"]),
    (
        "Watch and steer a run",
        &["status", "attach", "answer", "ctl", "report"],
    ),
    (
        "Set up",
        &["doctor", "settings", "profile", "hook", "generate"],
    ),
    ("Guard a command", &["exec", "locks"]),
];

const NAME_WIDTH: usize = 12;

/// Makes a built command list its subcommands in groups, in lines of at most `width` columns.
pub fn with_groups(command: Command, width: usize) -> Command {
    let (heading, literal) = (
        command.get_styles().get_header(),
        command.get_styles().get_literal(),
    );
    let mut list = String::new();
    for (title, names) in GROUPS {
        list += &format!("{heading}{title}:{heading:#}\n");
        for name in *names {
            let summary = command.find_subcommand(name).and_then(Command::get_about);
            let summary = summary.map(ToString::to_string).unwrap_or_default();
            let lines = wrap(&summary, width.saturating_sub(NAME_WIDTH + 2));
            let summary = lines.join(&format!("\n  {:NAME_WIDTH$}", ""));
            list += &format!("  {literal}{name:NAME_WIDTH$}{literal:#}{summary}\n");
        }
        list.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < width => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}
