//! Reading the files in which an agent keeps its rights and its provider.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::AgentSetup;
use crate::agent::arguments;
use crate::agent::program::Dialect;
use crate::agent::user_settings::{LayerSource, SettingsLayer};
use crate::os::files;
use crate::supervisor::witness::AgentConfig;

impl AgentSetup {
    /// It is an error if any of the settings could be missing.
    pub(super) fn layers(&self) -> Result<Vec<SettingsLayer>> {
        if self.profile.program.dialect == Some(Dialect::Claude) {
            return self.claude_layers();
        }
        let mut layers = Vec::new();
        for place in &self.profile.print.settings {
            layers.extend(self.layers_at(place)?);
        }
        let keys = &self.profile.print.settings_keys;
        for layer in &mut layers {
            let mut table = layer.json.as_object().cloned().unwrap_or_default();
            table.retain(|key, _| keys.contains(key));
            layer.json = table.into();
        }
        layers.retain(|layer| layer.json != json!({}));
        Ok(layers)
    }

    fn claude_layers(&self) -> Result<Vec<SettingsLayer>> {
        let variables = self.environment.iter();
        let variables: Vec<_> = variables
            .map(|(name, value)| format!("{name}={value}").into())
            .collect();
        let config = AgentConfig::new(&self.profile.program, &self.arguments, &self.dir);
        let mut layers = config.with_environment(&variables).all_layers()?;
        // A worker has been through the question of trust. With none, a project may restrict but not grant.
        if self.record.is_none() && !self.is_trusted_by_claude() {
            for layer in layers
                .iter_mut()
                .filter(|layer| layer.source == LayerSource::Project)
            {
                layer.keep_only_restrictions();
            }
        }
        Ok(layers)
    }

    fn is_trusted_by_claude(&self) -> bool {
        let file = self.expand("${CLAUDE_CONFIG_DIR:-~}/.claude.json");
        let state = AgentConfig::read_file(file.as_ref()).unwrap_or_default();
        let dir = self.dir.canonicalize().unwrap_or_default();
        dir.ancestors().any(|dir| {
            state["projects"][dir.to_string_lossy().as_ref()]["hasTrustDialogAccepted"] == true
        })
    }

    /// The layers at one entry of `print.settings`.
    fn layers_at(&self, place: &str) -> Result<Vec<SettingsLayer>> {
        let expanded = self.expand(place);
        let (source, patterns) = if place.starts_with('-') {
            let values = arguments::values_of(&self.arguments, &[place]).concat();
            let paths = values.iter().flat_map(|value| value.split(','));
            let both = paths.flat_map(|path| [self.dir.join(path), self.dir.join(path).join("*")]);
            (LayerSource::Flag, both.collect())
        } else if expanded.trim_start().starts_with('{') {
            let json =
                json5::from_str(&expanded).with_context(|| format!("{place} is not valid JSON"))?;
            let (source, root) = (LayerSource::Flag, self.dir.clone());
            return Ok(vec![SettingsLayer { source, root, json }]);
        } else if let Some(name) = place.strip_prefix("../") {
            let is_top = |dir: &Path| dir.join(".git").exists();
            let depth = self.dir.ancestors().position(is_top).unwrap_or(0);
            let mut paths: Vec<_> = self
                .dir
                .ancestors()
                .take(depth + 1)
                .map(|dir| dir.join(name))
                .collect();
            paths.reverse();
            (LayerSource::Project, paths)
        } else if place.starts_with(['$', '~', '/']) {
            (LayerSource::User, vec![self.dir.join(expanded)])
        } else {
            (LayerSource::Project, vec![self.dir.join(place)])
        };
        let mut layers = Vec::new();
        for root in patterns.iter().flat_map(|pattern| files_matching(pattern)) {
            let json =
                read_settings(&root).with_context(|| format!("cannot read {}", root.display()))?;
            layers.push(SettingsLayer { source, root, json });
        }
        Ok(layers)
    }

    /// Expands a leading `${NAME}`, `${NAME:-DEFAULT}` or `~`, with the agent's variables.
    fn expand(&self, place: &str) -> String {
        let variable = |name: &str| self.environment.get(name).filter(|value| !value.is_empty());
        if let Some((inside, rest)) = place
            .strip_prefix("${")
            .and_then(|text| text.split_once('}'))
        {
            let (name, default) = inside.split_once(":-").unwrap_or((inside, ""));
            return variable(name)
                .cloned()
                .unwrap_or_else(|| self.expand(default))
                + rest;
        }
        match place.strip_prefix('~').zip(variable("HOME")) {
            Some((rest, home)) => format!("{home}{rest}"),
            None => place.into(),
        }
    }
}

/// The pattern's last part may start with `*`. A folder that it matches counts as a file.
fn files_matching(pattern: &Path) -> Vec<PathBuf> {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let Some((ending, dir)) = name.strip_prefix('*').zip(pattern.parent()) else {
        // The agent can write in the project, and a pipe there would never be read to its end.
        return Vec::from_iter(pattern.is_file().then(|| pattern.into()));
    };
    let entries = dir.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.to_string_lossy().ends_with(ending));
    paths.sort();
    paths
}

/// A file of another kind than JSON or TOML is one setting, which its extension names and its text is the value of.
fn read_settings(path: &Path) -> Result<Value> {
    if !path.is_file() {
        return Ok(json!({"folder": path.file_name().map(|name| name.to_string_lossy())}));
    }
    let text = files::read_text(path)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    Ok(match extension.as_ref() {
        _ if text.trim().is_empty() => json!({}),
        "toml" => toml::from_str(&text)?,
        "json" | "jsonc" | "" => json5::from_str(&text)?,
        other => json!({other: text}),
    })
}
