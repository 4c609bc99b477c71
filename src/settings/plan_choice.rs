//! Which row of a plan dialog to choose.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::verdict::{Menu, MenuRow, Role, name_of};

/// Rows in order of preference, each a role (`auto-accept`, `auto-mode`, `manual`, `clear-context`, `bypass`) or
/// a part of a label.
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
            [Role::AutoAccept, Role::AutoMode, Role::Manual]
                .iter()
                .map(name_of)
                .collect(),
        )
    }
}

impl PlanChoice {
    /// The index of the row to choose, if there is an acceptable one.
    pub fn pick(&self, menu: &Menu) -> Option<usize> {
        let preferences = match self {
            Self::One(preference) => std::slice::from_ref(preference),
            Self::Several(preferences) => preferences,
        };
        let mut preferences = preferences
            .iter()
            .map(|preference| preference.trim().to_lowercase())
            .filter(|preference| !preference.is_empty());
        preferences.find_map(|preference| {
            menu.rows
                .iter()
                .position(|row| is_named_by(row, &preference))
        })
    }
}

fn is_named_by(row: &MenuRow, preference: &str) -> bool {
    let label = row.label.to_lowercase();
    // The label counts too: a profile may not know a new row for what it is.
    let hides_risk = [(Role::ClearContext, "clear"), (Role::Bypass, "bypass")]
        .iter()
        .any(|(role, word)| {
            (row.roles.contains(role) || label.contains(word))
                && !preference.contains(word)
                && preference != label
        });
    let preferred_role = serde_json::from_value::<Role>(preference.into());
    !hides_risk
        && preferred_role.map_or_else(
            |_| label.contains(preference),
            |role| row.roles.contains(&role),
        )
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
    fn no_row_is_better_than_another_row() {
        assert_eq!(pick(PlanChoice::One("auto-mode".into())), None);
        assert_eq!(pick(PlanChoice::One(" ".into())), None);
    }
}
