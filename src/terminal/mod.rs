//! Terminal logs of every format, turned into screens.
//!
//! A *log* is whatever holds a terminal's output. A *capture* is the text of a pane at one moment, perhaps with its
//! colours. A *raw stream* is every byte that a program wrote, and an *asciicast* is the same with times. All go
//! through one emulator, and come out as a `Screen`: the rows that a person would see.

mod cast;
mod emulator;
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
