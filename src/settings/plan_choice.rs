//! Which row of a plan dialog to choose.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::verdict::{Menu, MenuRow, Role, name_of};

/// Rows in order of preference, each a role (`auto-accept`, `auto-mode`, `keep-auto-mode`, `manual`,
/// `clear-context`, `bypass`) or a part of a label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a row's label or role, or a list of them"
)]
pub enum PlanChoice {
    One(String),
    Several(Vec<String>),
}

impl Default for PlanChoice {
    fn default() -> Self {
        Self::Several(
            [Role::KeepAutoMode, Role::AutoAccept, Role::Manual]
                .iter()
                .map(name_of)
                .collect(),
        )
    }
}

/// The rows that lose the context or let commands run unasked, each with the words that give it away.
const RISKS: [(Role, &[&str]); 3] = [
    (Role::ClearContext, &["clear"]),
    (Role::Bypass, &["bypass", "yolo", "autopilot"]),
    (Role::AutoMode, &["auto mode", "auto-mode"]),
];

impl PlanChoice {
    fn preferences(&self) -> impl Iterator<Item = String> {
        let preferences = match self {
            Self::One(preference) => std::slice::from_ref(preference),
            Self::Several(preferences) => preferences,
        };
        preferences
            .iter()
            .map(|preference| preference.trim().to_lowercase())
            .filter(|preference| !preference.is_empty())
    }

    /// The index of the row to choose, if there is an acceptable one.
    pub fn pick(&self, menu: &Menu) -> Option<usize> {
        self.preferences().find_map(|preference| {
            let mut rows = menu.rows.iter();
            rows.position(|row| is_named_by(row, &preference) && !hides_risk(row, &preference))
        })
    }

    /// Whether the row that asks for each edit is picked only because auto mode has taken the place of accepting them.
    pub fn misses_edits(&self, menu: &Menu) -> bool {
        let Some(picked) = self.pick(menu).map(|index| &menu.rows[index]) else {
            return false;
        };
        let preferences = self.preferences();
        let mut passed_over = preferences.take_while(|preference| !is_named_by(picked, preference));
        picked.roles.contains(&Role::Manual)
            && (menu.rows.iter()).any(|row| row.roles.contains(&Role::AutoMode))
            && passed_over.any(|preference| role_named(&preference) == Some(Role::AutoAccept))
    }

    /// What each preference does, in their order.
    pub fn describe(&self) -> Vec<String> {
        let describe = |preference: String| match role_named(&preference) {
            Some(Role::KeepAutoMode) => "auto mode, only if the agent was in it".into(),
            Some(Role::AutoMode) => "auto mode, in which commands run unasked".into(),
            Some(Role::AutoAccept) => "edits allowed".into(),
            Some(Role::Manual) => "no new right".into(),
            Some(Role::ClearContext) => "a cleared context".into(),
            Some(Role::Bypass) => "all permissions bypassed".into(),
            Some(Role::Wait) | None => format!("a label with {preference:?}"),
        };
        self.preferences().map(describe).collect()
    }
}

fn role_named(preference: &str) -> Option<Role> {
    serde_json::from_value(preference.into()).ok()
}

fn is_named_by(row: &MenuRow, preference: &str) -> bool {
    match role_named(preference) {
        Some(role) => row.roles.contains(&role),
        None => row.label.to_lowercase().contains(preference),
    }
}

/// Whether the row does something risky that the preference does not ask for.
fn hides_risk(row: &MenuRow, preference: &str) -> bool {
    let label = row.label.to_lowercase();
    RISKS.iter().any(|(role, words)| {
        let has_word = |text: &str| words.iter().any(|word| text.contains(word));
        // The label counts too: a profile may not know a new row for what it is.
        let is_risky = row.roles.contains(role) || has_word(&label);
        let is_nothing_new = *role == Role::AutoMode && row.roles.contains(&Role::KeepAutoMode);
        is_risky && !is_nothing_new && !has_word(preference) && preference != label
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick(choice: PlanChoice) -> Option<usize> {
        let row = |label: &str, roles: &[Role]| MenuRow {
            label: label.into(),
            roles: roles.to_vec(),
        };
        let rows = vec![
            row(
                "Yes, clear context and auto-accept edits",
                &[Role::ClearContext, Role::AutoAccept],
            ),
            row("Yes, and bypass permissions", &[]),
            row("Yes, manually approve edits", &[Role::Manual]),
            row("Yes, auto-accept edits", &[Role::AutoAccept]),
        ];
        choice.pick(&Menu {
            rows,
            selected: Some(0),
            horizontal: false,
        })
    }

    #[test]
    fn a_risky_row_is_chosen_only_by_its_risk() {
        assert_eq!(pick(PlanChoice::default()), Some(3));
        let preferences = [
            ("yes", 2),
            ("Auto-accept edits", 3),
            ("clear context", 0),
            ("clear-context", 0),
            ("bypass perm", 1),
        ];
        for (preference, row) in preferences {
            assert_eq!(
                pick(PlanChoice::One(preference.into())),
                Some(row),
                "{preference}"
            );
        }
    }

    #[test]
    fn auto_mode_is_chosen_only_by_name_or_where_it_is_nothing_new() {
        let one = |preference: &str| PlanChoice::One(preference.into());
        let (new, kept) = (
            vec![Role::AutoMode],
            vec![Role::AutoMode, Role::KeepAutoMode],
        );
        for (choice, roles, wanted) in [
            (PlanChoice::default(), &new, 1),
            (PlanChoice::default(), &kept, 0),
            (one("yes"), &new, 1),
            (one("yes"), &Vec::new(), 1),
            (one("manual"), &kept, 1),
            (one("auto-mode"), &new, 0),
            (one("use Auto mode"), &new, 0),
        ] {
            let rows = [
                ("Yes, and use auto mode", roles.clone()),
                ("Yes, manually approve edits", vec![Role::Manual]),
            ];
            let rows = rows.map(|(label, roles)| MenuRow {
                label: label.into(),
                roles,
            });
            let menu = Menu {
                rows: rows.into(),
                selected: Some(0),
                horizontal: false,
            };
            assert_eq!(choice.pick(&menu), Some(wanted), "{choice:?} {roles:?}");
            let wants_edits = choice == PlanChoice::default() && wanted == 1;
            assert_eq!(choice.misses_edits(&menu), wants_edits, "{choice:?}");
        }
    }

    #[test]
    fn no_row_is_better_than_another_row() {
        assert_eq!(pick(PlanChoice::One("auto-mode".into())), None);
        assert_eq!(pick(PlanChoice::One(" ".into())), None);
    }
}
