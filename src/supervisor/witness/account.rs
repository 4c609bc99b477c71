//! What an agent has spent since the witness began to listen, and how full its context is.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::agent::print_reply::Spent;
use crate::agent::signal::Usage;
use crate::agent::transcript::TranscriptFact;
use crate::time::Timestamp;
use crate::verdict::QuotaWindow;

pub struct Account {
    /// Each witness counts from zero, so each has a meter of its own.
    meter: String,
    spent: Spent,
    quota: Vec<QuotaWindow>,
    context_tokens: Option<u64>,
    /// The window as the agent names it, as the user's setting does, and where the agent compacts if that is sooner.
    window: Option<u64>,
    assumed_window: Option<u64>,
    compacts_at: Option<u64>,
    /// The status line gives the agent's own figure for the context, which is better than ours.
    has_status_line: bool,
    has_news: bool,
}

impl Account {
    pub fn new(now: Timestamp) -> Self {
        static METERS: AtomicU64 = AtomicU64::new(0);
        let number = METERS.fetch_add(1, Ordering::Relaxed);
        Self {
            meter: format!("transcripts {}-{number}", now.as_millisecond()),
            spent: Spent::default(),
            quota: Vec::new(),
            context_tokens: None,
            window: None,
            assumed_window: None,
            compacts_at: None,
            has_status_line: false,
            has_news: false,
        }
    }

    pub fn assume_window(&mut self, tokens: u64) {
        let window = (tokens > 0).then_some(tokens);
        self.has_news |= self.assumed_window != window && self.context_tokens.is_some();
        self.assumed_window = window;
    }

    pub fn start_agent(&mut self, compacts_at: Option<u64>) {
        self.compacts_at = compacts_at;
        (self.window, self.has_status_line) = (None, false);
        self.forget_context();
    }

    pub fn forget_context(&mut self) {
        self.context_tokens = None;
    }

    pub fn on_hook(&mut self, usage: &Usage) {
        self.has_status_line |= usage.context_percent.is_some();
        if usage.context_window.is_some() {
            self.window = usage.context_window;
            self.has_news |= !self.has_status_line;
        }
    }

    pub fn on_fact(&mut self, fact: &TranscriptFact, is_new: bool, is_main: bool) {
        match *fact {
            TranscriptFact::Spent(more) if is_new => self.spent.add(more),
            TranscriptFact::Quota(ref windows) if is_main => {
                self.quota
                    .retain(|old| windows.iter().all(|new| new.name != old.name));
                self.quota.extend_from_slice(windows);
            }
            // A request that failed has a size of 0.
            TranscriptFact::ContextTokens(tokens @ 1..) if is_main => {
                self.context_tokens = Some(tokens);
            }
            TranscriptFact::ContextWindow(tokens) if is_main => self.window = Some(tokens),
            _ => return,
        }
        self.has_news = true;
    }

    /// The figures, if any has come in since the last report.
    pub fn report(&mut self) -> Option<Usage> {
        if !std::mem::take(&mut self.has_news) {
            return None;
        }
        Some(Usage {
            meter: self.meter.clone(),
            tokens: Some(self.spent.tokens),
            cost: (self.spent.cost > 0.0).then_some(self.spent.cost),
            context_percent: self.context_percent().filter(|_| !self.has_status_line),
            quota: std::mem::take(&mut self.quota),
            ..Usage::default()
        })
    }

    fn context_percent(&self) -> Option<u64> {
        let window = match self.window {
            Some(window) => window.min(self.compacts_at.unwrap_or(u64::MAX)),
            None => self.assumed_window?,
        };
        self.context_tokens?.saturating_mul(100).checked_div(window)
    }
}
