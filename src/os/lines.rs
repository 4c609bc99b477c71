//! Reading JSON Lines with a bound on the length of a line.

use std::io::{BufRead, Read};

use anyhow::{Context, Result, bail};

const MAX_LINE_BYTES: u64 = 8 << 20;

/// The lines that are not blank, each with its number.
pub fn numbered(mut source: impl BufRead) -> impl Iterator<Item = Result<(usize, String)>> {
    let mut number = 0;
    let mut next = move || loop {
        let mut bytes = Vec::new();
        number += 1;
        if (&mut source)
            .take(MAX_LINE_BYTES + 1)
            .read_until(b'\n', &mut bytes)
            .context("cannot read the input")?
            == 0
        {
            return Ok(None);
        }
        if bytes.len() as u64 > MAX_LINE_BYTES {
            bail!(
                "line {number} is longer than {} MiB; expected one JSON object on each line",
                MAX_LINE_BYTES >> 20
            );
        }
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim();
        if !line.is_empty() {
            return Ok(Some((number, line.to_owned())));
        }
    };
    std::iter::from_fn(move || next().transpose())
}
