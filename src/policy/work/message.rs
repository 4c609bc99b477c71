//! The message of a task's commit.

use super::attempt::TaskWork;

pub fn commit_message(title: &str, work: &TaskWork) -> String {
    // An agent that has committed after a refusal has found a message that the user's hooks accept.
    let subject = match work.subjects.last() {
        Some(subject) if work.refusals > 0 => subject,
        _ => title,
    };
    let mut message = format!("{subject}\n");
    if !work.subjects.is_empty() {
        message += "\nThe agent's own commits:\n";
        message.extend(work.subjects.iter().map(|subject| format!("- {subject}\n")));
    }
    message
}
