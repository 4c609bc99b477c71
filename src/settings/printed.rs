//! Settings as a file that means the same when it is read back.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use super::Settings;

/// The keys that adapt to the run until the user sets them. Printed like the others, they would come back as set.
const ADAPTIVE: [&str; 3] = ["send_init", "decline_after", "max_duration"];
/// JSON has no comments, so this key lists the values that are only there to be read.
const UNSET: &str = "unset";

impl Settings {
    fn unset_keys(&self) -> Vec<&'static str> {
        ADAPTIVE
            .into_iter()
            .filter(|key| !self.is_chosen(key))
            .collect()
    }

    pub fn to_toml(&self) -> Result<String> {
        let (unset, mut text) = (self.unset_keys(), String::new());
        for (key, value) in self.to_map()? {
            if unset.contains(&key.as_str()) {
                text += "# ";
            }
            text += &toml::to_string(&Map::from_iter([(key, value)]))?;
        }
        Ok(text)
    }

    pub fn to_json(&self) -> Result<Value> {
        let mut map = self.to_map()?;
        map.insert(UNSET.into(), self.unset_keys().into());
        Ok(map.into())
    }
}

pub(super) fn leave_out_unset(file: &mut Map<String, Value>) -> Result<()> {
    if let Some(unset) = file.shift_remove(UNSET) {
        let unset: Vec<String> =
            serde_json::from_value(unset).context("`unset` must be a list of keys")?;
        file.retain(|key, _| !unset.contains(key));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values in a plain run, in a backlog and under a deadline, and whether init is insisted on.
    fn meaning(settings: &Settings) -> ([Map<String, Value>; 3], bool) {
        let mut runs = [settings.clone(), settings.clone(), settings.clone()];
        runs[1].take_defaults_of_a_backlog();
        runs[2].defer_to_explicit_deadline();
        (
            runs.map(|run| run.to_map().unwrap()),
            settings.is_chosen("send_init"),
        )
    }

    #[test]
    fn what_is_printed_means_the_same_when_it_is_read_back() {
        for file in [
            "",
            "preset = 'team-lead'",
            "preset = 'ralph-todo'\nmax_duration = '8h'\nupdate_prompt = 'Sum up'",
            "send_init = true\ndecline_after = 0\nmax_duration = '12h'",
            "decline_after = '1500ms'\nmax_cost = 2.5\nreserve = 20\nallow = []",
            r#"on_task = "a\r\nsend_init = 'b'\n\"\"\"""#,
            "tasks = 'a b.md'\nchecks = 'make'\ncommand = ['x', '']\njobs = 3\nuntil = '7am'",
        ] {
            let mut settings = Settings::default();
            settings.apply_file(file).unwrap();
            let json = settings.to_json().unwrap().to_string();
            for printed in [settings.to_toml().unwrap(), json] {
                let mut read = Settings::default();
                read.apply_file(&printed).unwrap();
                assert_eq!(meaning(&read), meaning(&settings), "{printed}");
            }
        }
    }
}
