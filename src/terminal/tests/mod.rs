//! Tests of the whole layer: bytes in, screens out.

mod casts;
mod emulation;
mod properties;
mod recordings;
mod untimed;

use super::{Log, Screen, Size};
use crate::time::Period;

fn size(text: &str) -> Size {
    text.parse().unwrap()
}

fn read_sized(log: impl AsRef<[u8]>, size: Option<Size>) -> anyhow::Result<Screen> {
    Ok(Log::open(log.as_ref(), size)?
        .ending(Period::ZERO)?
        .pop()
        .unwrap()
        .1)
}

fn read(log: impl AsRef<[u8]>) -> Screen {
    read_sized(log, None).unwrap()
}

#[track_caller]
fn assert_refused(log: impl AsRef<[u8]>, cause: &str) {
    let message = read_sized(log, None).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

fn text(screen: &Screen) -> String {
    screen
        .rows
        .iter()
        .map(|row| row.text.as_str())
        .collect::<Vec<_>>()
        .join("\n")
}
