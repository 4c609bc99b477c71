//! Chooses the rows to measure, and prints each against its limit.

use std::process::ExitCode;

use anyhow::{Result, ensure};

pub struct Table {
    words: Vec<String>,
    rows: usize,
    missed: usize,
}

impl Table {
    pub fn new(words: Vec<String>) -> Self {
        println!(
            "{:<44}{:>13}{:>13}{:>8}  target",
            "row", "measured", "against", "ratio"
        );
        Self {
            words,
            rows: 0,
            missed: 0,
        }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.words.is_empty() || self.words.iter().any(|word| name.contains(word))
    }

    /// A ratio above the limit fails the benchmark.
    pub fn add(&mut self, name: &str, [measured, against]: [f64; 2], unit: &str, limit: f64) {
        let ratio = measured / against;
        let outcome = if ratio <= limit { "ok" } else { "MISSED" };
        println!(
            "{name:<44}{measured:>10.2} {unit:<2}{against:>10.2} {unit:<2}{ratio:>8.2}  limit {limit}: {outcome}"
        );
        self.rows += 1;
        self.missed += usize::from(outcome == "MISSED");
    }

    pub fn finish(self) -> Result<ExitCode> {
        ensure!(
            self.rows > 0,
            "no row's name contains any of {:?}",
            self.words
        );
        println!("{} rows, {} missed", self.rows, self.missed);
        Ok(if self.missed == 0 {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}
