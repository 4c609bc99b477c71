//! What a job's current chore has found so far, kept on disk for the case that it has to be done again.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::format::VERSION;
use crate::os::files;

#[derive(Serialize, Deserialize)]
struct Order {
    ticket: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Memo {
    version: u32,
    order: Order,
    facts: BTreeMap<String, String>,
    #[serde(skip)]
    path: PathBuf,
    /// Whether this chore was begun before.
    #[serde(skip)]
    pub is_repeat: bool,
}

impl Memo {
    pub fn open(path: PathBuf, ticket: u64) -> Result<Self> {
        let saved = files::read_text_if_present(&path)?
            .and_then(|text| serde_json::from_str::<Self>(&text).ok());
        if let Some(saved) =
            saved.filter(|memo| memo.version == VERSION && memo.order.ticket == ticket)
        {
            return Ok(Self {
                path,
                is_repeat: true,
                ..saved
            });
        }
        let memo = Self {
            order: Order { ticket },
            ..Self::blank(path)
        };
        memo.save()?;
        Ok(memo)
    }

    /// For work that is no chore, and remembers nothing from before.
    pub fn blank(path: PathBuf) -> Self {
        Self {
            version: VERSION,
            order: Order { ticket: 0 },
            facts: BTreeMap::new(),
            path,
            is_repeat: false,
        }
    }

    /// What `find` gave the first time that this chore asked for `name`.
    pub fn remember(
        &mut self,
        name: &str,
        find: impl FnOnce() -> Result<String>,
    ) -> Result<String> {
        if let Some(fact) = self.facts.get(name) {
            return Ok(fact.clone());
        }
        let fact = find()?;
        self.note(name, fact.clone())?;
        Ok(fact)
    }

    pub fn note(&mut self, name: &str, fact: String) -> Result<()> {
        self.facts.insert(name.to_owned(), fact);
        self.save()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.facts.get(name).map(String::as_str)
    }

    fn save(&self) -> Result<()> {
        files::replace(&self.path, &serde_json::to_vec(self)?)
    }
}
