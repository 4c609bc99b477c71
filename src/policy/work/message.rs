//! The message of a task's commit.

use super::attempt::TaskWork;
use crate::policy::backlog::Task;
use crate::policy::goal::Evidence;
use crate::text::one_line;

const MAX_SUBJECT_CHARS: usize = 72;

pub fn commit_message(task: &Task, work: &TaskWork, evidence: &Evidence) -> String {
    let (id, title) = (&task.id, task.title.as_str());
    let subject = one_line(title, MAX_SUBJECT_CHARS);
    let mut message = match (work.subjects.last(), &evidence.commit_message) {
        // An agent that has committed after a refusal has found a message that the user's hooks accept.
        (Some(own), _) if work.refusals > 0 => format!("{own}\n"),
        (_, Some(proposed)) => format!("{proposed}\n"),
        _ if subject != title => format!("{subject}\n\n{title}\n"),
        _ => format!("{title}\n"),
    };
    if !work.subjects.is_empty() {
        message += "\nThe agent's own commits:\n";
        message.extend(work.subjects.iter().map(|subject| format!("- {subject}\n")));
    }
    if let Some(number) = task.issue {
        message += &format!("\nCloses #{number}\n");
    }
    message += &format!("\nCodeman-Task: {}\n", one_line(id, 60));
    if !work.agent.is_empty() {
        message += &format!("Codeman-Agent: {}\n", work.agent);
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_title_is_cut_and_stands_whole_in_the_body_above_the_trailers() {
        let (title, agent) = ("word ".repeat(20) + "end", "codex".into());
        let work = TaskWork {
            agent,
            ..TaskWork::default()
        };
        let message = commit_message(&Task::new("7", &title), &work, &Evidence::default());
        let (subject, body) = message.split_once("\n\n").unwrap();
        assert!(subject.chars().count() <= 72 && subject.starts_with("word word"));
        assert_eq!(
            body,
            format!("{title}\n\nCodeman-Task: 7\nCodeman-Agent: codex\n")
        );
    }
}
