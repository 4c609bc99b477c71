//! Terminal logs of every format, turned into screens.

mod screen;

pub use screen::{Colour, Row, Screen, Size, Style};
