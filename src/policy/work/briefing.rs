//! What a task is told besides its own text.

use crate::policy::backlog::{Backlog, TaskList};
use crate::policy::goal::Goal;

/// The verifier sees a goal's details and never its suggestions, so what other agents have written goes among those.
pub fn goal_of_task(
    backlog: &Backlog,
    list: &TaskList,
    place: usize,
    notes_file: &str,
    notes: &str,
) -> Option<Goal> {
    let (task, record) = (backlog.task(list, place)?, backlog.record_of(place)?);
    let mut goal = Goal {
        checks: list.checks_of(task),
        ..task.goal.clone()
    };
    let background = list.background(task);
    if !background.is_empty() {
        goal.details.push(format!(
            "Where this task stands, which is background and not more work:\n{background}"
        ));
    }
    if let Some(note) = &record.note {
        goal.details.push(format!(
            "The person has looked at an earlier attempt, and says: {note}"
        ));
    }
    if let Some(lesson) = &record.lesson {
        goal.suggestions
            .push(format!("An earlier attempt ended like this: {lesson}"));
    }
    if record.goes_on {
        goal.suggestions.push("The work of that attempt is in the files already, uncommitted. Go on from it, and resolve any conflict markers.".into());
    }
    let newest = backlog.newest_done(list);
    if !newest.is_empty() {
        goal.suggestions.push(format!(
            "The last tasks that were done:\n{}",
            newest.join("\n")
        ));
    }
    if !notes.is_empty() {
        goal.suggestions
            .push(format!("Earlier agents have left these notes:\n{notes}"));
    }
    if !notes_file.is_empty() {
        goal.suggestions.push(format!(
            "If you learn something that later tasks should know, add a line to {notes_file}, which is never committed."
        ));
    }
    Some(goal)
}
