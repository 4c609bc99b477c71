//! Verdicts as the reader would give them. Each call makes a screen with a fingerprint of its own.

use std::cell::Cell;

use crate::verdict::{AgentState, GENERIC, Kind, Menu, MenuRow, Role, Verdict};

pub const ACCEPT_ROW: &str = "Yes, auto-accept edits";
pub const WAIT_ROW: &str = "Stop and wait";

pub fn screen(state: AgentState, kind: Option<Kind>) -> Verdict {
    thread_local!(static COUNT: Cell<u64> = const { Cell::new(0) });
    let fingerprint = format!("{:016x}", COUNT.replace(COUNT.get() + 1));
    Verdict {
        state,
        kind,
        agent: "claude".into(),
        draft: Some(false),
        fingerprint,
        ..Verdict::default()
    }
}

pub fn idle() -> Verdict {
    screen(AgentState::Idle, None)
}

pub fn working() -> Verdict {
    screen(AgentState::Working, None)
}

pub fn unknown() -> Verdict {
    screen(AgentState::Unknown, None)
}

pub fn exited() -> Verdict {
    screen(AgentState::Exited, None)
}

pub fn error(kind: Kind) -> Verdict {
    screen(AgentState::Error, Some(kind))
}

pub fn limited() -> Verdict {
    screen(AgentState::Limited, Some(Kind::Quota))
}

pub fn menu(rows: &[(&str, &[Role])]) -> Option<Menu> {
    let rows = rows
        .iter()
        .map(|(label, roles)| MenuRow {
            label: (*label).into(),
            roles: roles.to_vec(),
        })
        .collect();
    Some(Menu {
        rows,
        selected: Some(0),
        horizontal: false,
    })
}

/// Every dialog has the rows of a plan, the first of which clears the context.
pub fn dialog(kind: Kind) -> Verdict {
    let menu = menu(&[
        (
            "Yes, clear context and auto-accept edits",
            &[Role::ClearContext, Role::AutoAccept],
        ),
        (ACCEPT_ROW, &[Role::AutoAccept]),
        ("No", &[]),
    ]);
    Verdict {
        menu,
        ..screen(AgentState::Blocked, Some(kind))
    }
}

pub fn plan() -> Verdict {
    dialog(Kind::Plan)
}

pub fn limit_menu() -> Verdict {
    Verdict {
        menu: menu(&[("Upgrade your plan", &[]), (WAIT_ROW, &[Role::Wait])]),
        ..limited()
    }
}

pub fn survey() -> Verdict {
    Verdict {
        dismissible: true,
        ..screen(AgentState::Blocked, Some(Kind::Menu))
    }
}

impl Verdict {
    pub fn with_draft(self, text: &str) -> Self {
        Self {
            draft: Some(true),
            input: Some(text.into()),
            ..self
        }
    }

    pub fn after_prompt(self, prompt: &str) -> Self {
        Self {
            last_prompt: Some(prompt.into()),
            ..self
        }
    }

    /// As it reads for a second after its transcript has changed.
    pub fn just_moved(self) -> Self {
        Self {
            state: AgentState::Working,
            rule: Some("movement".into()),
            ..self
        }
    }

    pub fn under_named_generic(self) -> Self {
        Self {
            agent: GENERIC.into(),
            named: true,
            ..self
        }
    }
}
