//! Terminal logs of every format, turned into screens.

mod capture;
mod cast;
mod emulator;
mod encoding;
mod log;
mod playback;
mod screen;
mod untimed;

pub use capture::capture_screen;
pub use emulator::Emulator;
pub use log::{Log, Stream};
pub use screen::{Colour, Row, Screen, Size, Style};
