//! The ids of runs. When an agent calls codeman, that call works out from its environment which run it belongs to.

use crate::text::Fingerprint;

/// Holds a run's id in the environment of the commands that the run starts.
pub const VARIABLE: &str = "CODEMAN_RUN";

/// Like `pane-3-1a2b3c4d`. Pane ids start again with each tmux server, so the server is part of the name.
pub fn for_pane(socket_path: &str, server_pid: &str, pane_id: &str) -> String {
    let number: String = pane_id.chars().filter(char::is_ascii_digit).collect();
    format!(
        "pane-{number}-{}",
        &Fingerprint::of(format!("{server_pid},{socket_path}"))[8..]
    )
}

/// Whether the run watches a tmux pane, as opposed to an agent that it has started.
pub fn is_of_a_pane(id: &str) -> bool {
    id.starts_with("pane-")
}

/// The run that this process works for, if there should be one: the one that started it, else that of its pane.
pub fn of_caller() -> Option<String> {
    std::env::var(VARIABLE)
        .ok()
        .filter(|id| !id.is_empty())
        .or_else(of_own_pane)
}

pub fn of_own_pane() -> Option<String> {
    from_tmux_variables(
        &std::env::var("TMUX").ok()?,
        &std::env::var("TMUX_PANE").ok()?,
    )
}

/// `$TMUX` is `SOCKET,PID,SESSION`, and the socket's path may hold commas.
fn from_tmux_variables(tmux: &str, pane_id: &str) -> Option<String> {
    let (server, _session) = tmux.rsplit_once(',')?;
    let (socket_path, server_pid) = server.rsplit_once(',')?;
    Some(for_pane(socket_path, server_pid, pane_id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pane_has_one_name_from_inside_and_outside() {
        let id = for_pane("/tmp/a,b/default", "42", "%3");
        assert!(id.starts_with("pane-3-") && id.len() == 15, "{id}");
        assert_eq!(
            from_tmux_variables("/tmp/a,b/default,42,0", "%3"),
            Some(id.clone())
        );
        assert_ne!(for_pane("/tmp/a,b/default", "43", "%3"), id);
        assert_ne!(for_pane("/tmp/a,b/other", "42", "%3"), id);
        assert_eq!(from_tmux_variables("", "%3"), None);
    }
}
