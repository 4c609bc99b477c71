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

impl Style {
    fn escape_sequence(self) -> String {
        let mut codes = String::from("0");
        for (code, is_on) in [(";2", self.dim), (";7", self.inverse)] {
            codes += if is_on { code } else { "" };
        }
        for (code, colour) in [(38, self.foreground), (48, self.background)] {
            codes += &match colour {
                Colour::Default => String::new(),
                Colour::Indexed(index) => format!(";{code};5;{index}"),
                Colour::Rgb(red, green, blue) => format!(";{code};2;{red};{green};{blue}"),
            };
        }
        format!("\x1b[{codes}m")
    }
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
    /// The row and column of the terminal's own cursor, from 0. `None` if it is hidden, and in a capture.
    pub cursor: Option<(usize, usize)>,
}

impl Screen {
    pub fn text(&self) -> String {
        Row::text_of(&self.rows)
    }

    /// The screen as a capture with colours, which reads back as the same rows.
    pub fn to_ansi(&self) -> String {
        let mut capture = String::new();
        for row in &self.rows {
            let mut written = 0;
            for &(start, style) in &row.styles {
                let start = start.min(row.text.len());
                capture += &row.text[written..start];
                capture += &style.escape_sequence();
                written = start;
            }
            capture += &row.text[written..];
            capture += if self.has_styles { "\x1b[0m\n" } else { "\n" };
        }
        capture
    }
}
