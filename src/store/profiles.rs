//! The user's own profiles.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::detect::Profiles;
use crate::os::files::{config_dir, read_text};

/// The built-in profiles and the user's, and the name of the one that `agent` names or holds.
pub fn load(agent: Option<&str>) -> Result<(Profiles, Option<String>)> {
    let mut profiles = Profiles::built_in();
    for path in in_config_dir()? {
        add(&mut profiles, &path)?;
    }
    let named = match agent {
        // A bare name is never looked for in the working directory, where the agent can write.
        Some(path) if path.contains('/') || path.ends_with(".toml") => {
            Some(add(&mut profiles, Path::new(path))?)
        }
        Some(name) => Some(profiles.get(name)?.name.clone()),
        None => None,
    };
    Ok((profiles, named))
}

fn in_config_dir() -> Result<Vec<PathBuf>> {
    let Some(dir) = config_dir().map(|dir| dir.join("profiles")) else {
        return Ok(Vec::new());
    };
    let entries = match dir.read_dir() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        entries => entries.with_context(|| format!("cannot list {}", dir.display()))?,
    };
    // Editors leave hidden lock files beside the file that is open.
    let visible = entries
        .flatten()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "toml")
    });
    paths.sort();
    Ok(paths)
}

fn add(profiles: &mut Profiles, path: &Path) -> Result<String> {
    profiles
        .add(&read_text(path)?, path)
        .with_context(|| format!("the profile {} is not valid", path.display()))
}
