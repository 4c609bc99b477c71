//! What a run needs to know about the folder that an agent works in.

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::detect::{Profile, Profiles};
use crate::machine::Files;
use crate::os::git::Git;
use crate::os::work_tree::WorkTree;
use crate::policy::kickstart::Briefing;
use crate::settings::Settings;
use crate::text::head;

/// A hand-off file up to this size is read, to see whether it holds more than blanks.
const SMALL_FILE_BYTES: u64 = 64;
/// For each part of a briefing.
const MAX_BRIEFING_BYTES: usize = 6000;

#[derive(Clone)]
pub struct Folder {
    pub path: PathBuf,
    pub work_tree: WorkTree,
}

impl Folder {
    /// `own_files` are codeman's, and so no part of the work.
    pub fn new(
        path: &Path,
        settings: &Settings,
        own_files: &[PathBuf],
        profiles: &Profiles,
    ) -> Self {
        let hand_off = path.join(&settings.machine.handoff_file);
        let mut memory_files = Vec::new();
        for profile in profiles.all() {
            memory_files.extend(
                profile
                    .program
                    .memory_files
                    .iter()
                    .map(|name| path.join(name)),
            );
        }
        let work_tree = WorkTree::at(path)
            .ignoring(own_files.iter().cloned().chain([hand_off]))
            .not_counting(memory_files);
        Self {
            path: path.to_owned(),
            work_tree,
        }
    }

    pub fn hand_off_file(&self, settings: &Settings) -> PathBuf {
        self.path.join(&settings.machine.handoff_file)
    }

    /// `profile` is that of the agent in the folder, if it is known.
    pub fn files(&self, settings: &Settings, profile: Option<&Profile>) -> Files {
        let places = [&self.path, &self.work_tree.root];
        let has_memory = profile.is_some_and(|profile| {
            profile
                .program
                .memory_files
                .iter()
                .any(|name| places.iter().any(|dir| dir.join(name).exists()))
        });
        Files {
            hand_off: stamp(&self.hand_off_file(settings)),
            has_memory: has_memory && !settings.is_chosen("send_init"),
        }
    }

    /// What an agent that takes over can learn from the folder. `since` is the commit at which the work began.
    pub fn briefing(
        &self,
        settings: &Settings,
        with_hand_off: bool,
        since: Option<&str>,
    ) -> Briefing {
        let git = Git::at(&self.path);
        let commits = since
            .and_then(|since| self.work_tree.commits(Some(since), "HEAD"))
            .unwrap_or_default();
        let newest = &commits[commits.len().saturating_sub(30)..];
        let status = git
            .text(&["--no-optional-locks", "status", "--short"])
            .unwrap_or_default();
        let mut changes = String::new();
        for (title, text) in [("Commits", newest.join("\n")), ("Not committed", status)] {
            if !text.is_empty() {
                changes += &format!("{title}:\n{}\n", head(&text, MAX_BRIEFING_BYTES / 2));
            }
        }
        let hand_off = with_hand_off
            .then(|| crate::os::files::read_text(&self.hand_off_file(settings)).ok())
            .flatten();
        Briefing {
            hand_off: hand_off.map(|text| head(&text, MAX_BRIEFING_BYTES).into()),
            last_reply: None,
            changes: Some(changes),
        }
    }
}

/// A text that changes whenever the file is written. `None` if the file is missing or blank.
pub fn stamp(path: &Path) -> Option<String> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    if metadata.len() <= SMALL_FILE_BYTES {
        let mut content = Vec::new();
        std::fs::File::open(path)
            .ok()?
            .take(SMALL_FILE_BYTES)
            .read_to_end(&mut content)
            .ok()?;
        if content.trim_ascii().is_empty() {
            return None;
        }
    }
    Some(format!(
        "{}.{:09} {}",
        metadata.mtime(),
        metadata.mtime_nsec(),
        metadata.len()
    ))
}
