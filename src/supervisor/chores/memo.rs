//! What a job's current chore has found so far, kept on disk for the case that it has to be done again.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::format::VERSION;
use crate::os::files;
use crate::policy::backlog::{ChoreOrder, ChoreResult};

#[derive(Serialize, Deserialize)]
pub(super) struct Memo {
    version: u32,
    order: ChoreOrder,
    facts: BTreeMap<String, String>,
    result: Option<ChoreResult>,
    #[serde(skip)]
    path: PathBuf,
    /// Whether this chore was begun before.
    #[serde(skip)]
    pub is_repeat: bool,
}

impl Memo {
    pub fn open(path: PathBuf, order: &ChoreOrder) -> Result<Self> {
        let saved = files::read_text_if_present(&path)?
            .and_then(|text| serde_json::from_str::<Self>(&text).ok());
        if let Some(saved) = saved.filter(|it| it.version == VERSION && it.order == *order) {
            return Ok(Self {
                path,
                is_repeat: true,
                ..saved
            });
        }
        let memo = Self {
            version: VERSION,
            order: order.clone(),
            facts: BTreeMap::new(),
            result: None,
            path,
            is_repeat: false,
        };
        memo.save()?;
        Ok(memo)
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
        self.facts.insert(name.to_owned(), fact.clone());
        self.save()?;
        Ok(fact)
    }

    pub fn has(&self, name: &str) -> bool {
        self.facts.contains_key(name)
    }

    pub fn result(&self) -> Option<ChoreResult> {
        self.result.clone()
    }

    pub fn close(&mut self, result: &ChoreResult) -> Result<()> {
        self.result = Some(result.clone());
        self.save()
    }

    fn save(&self) -> Result<()> {
        files::replace(&self.path, &serde_json::to_vec(self)?)
    }
}
