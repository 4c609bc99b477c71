//! A still picture of a terminal, as a person would see it.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub cols: u16,
    pub rows: u16,
}

impl Size {
    pub const MOST: u16 = 1000;
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|side| (2..=Self::MOST).contains(side))
        };
        text.split_once(['x', 'X', '×'])
            .and_then(|(cols, rows)| {
                Some(Self {
                    cols: side(cols)?,
                    rows: side(rows)?,
                })
            })
            .ok_or_else(|| {
                format!(
                    "write the size as COLSxROWS, like 100x30, each from 2 to {}",
                    Self::MOST
                )
            })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colour {
    #[default]
    Default,
    Indexed(u8),
    Rgb(u8, u8, u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub foreground: Colour,
    pub background: Colour,
    pub dim: bool,
    pub inverse: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// Free of control characters and trailing spaces. A no-break space is a space.
    pub text: String,
    /// Each style, with the byte of `text` at which it starts. Empty means the default throughout.
    pub styles: Vec<(usize, Style)>,
}

impl Row {
    pub fn text_of(rows: &[Self]) -> String {
        rows.iter()
            .flat_map(|row| [row.text.as_str(), "\n"])
            .collect()
    }

    pub fn style_at(&self, byte: usize) -> Style {
        self.styles
            .iter()
            .rev()
            .find(|(start, _)| *start <= byte)
            .map_or_else(Style::default, |(_, style)| *style)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    /// Top to bottom, without trailing blank rows.
    pub rows: Vec<Row>,
    /// Captures have none.
    pub title: Option<String>,
    /// False for a plain capture, where dimmed text looks like any other.
    pub has_styles: bool,
}

impl Screen {
    pub fn text(&self) -> String {
        Row::text_of(&self.rows)
    }
}
