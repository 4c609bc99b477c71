//! Terminal logs of every format, turned into screens.

mod cast;
mod emulator;
mod encoding;
mod ending;
mod joined;
mod log;
mod playback;
mod screen;
mod script;
#[cfg(test)]
mod tests;

pub use emulator::{Emulator, capture_screen};
pub use log::{Log, Stream};
pub use screen::{Colour, Row, Screen, Size, Style};
