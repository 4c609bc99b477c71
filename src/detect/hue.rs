//! Colours by name, so that a rule holds across themes and colour depths.

use serde::Deserialize;

use crate::terminal::{Colour, Style};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Hue {
    /// The terminal's own foreground.
    Default,
    /// From black to white.
    Grey,
    Red,
    /// Orange too.
    Yellow,
    Green,
    /// Cyan too.
    Blue,
    Purple,
}

impl Hue {
    pub fn of(colour: Colour) -> Self {
        use Hue::*;
        match colour {
            Colour::Default => Default,
            Colour::Indexed(index @ 0..16) => {
                [Grey, Red, Green, Yellow, Blue, Purple, Blue, Grey][index as usize % 8]
            }
            Colour::Indexed(232..) => Grey,
            Colour::Indexed(index) => {
                let level =
                    |place: u8| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / place % 6)];
                Self::of_rgb(level(36), level(6), level(1))
            }
            Colour::Rgb(red, green, blue) => Self::of_rgb(red.into(), green.into(), blue.into()),
        }
    }

    fn of_rgb(red: i32, green: i32, blue: i32) -> Self {
        let most = red.max(green).max(blue);
        let spread = most - red.min(green).min(blue);
        if spread < 32 {
            return Self::Grey;
        }
        let degrees = match most {
            _ if most == red => 60 * (green - blue) / spread,
            _ if most == green => 120 + 60 * (blue - red) / spread,
            _ => 240 + 60 * (red - green) / spread,
        };
        match degrees.rem_euclid(360) {
            18..70 => Self::Yellow,
            70..170 => Self::Green,
            170..255 => Self::Blue,
            255..325 => Self::Purple,
            _ => Self::Red,
        }
    }
}

/// Dimmed, or in a grey that is far from both black and white, as hints and notes are in every theme.
pub fn is_muted(style: Style) -> bool {
    let level = match style.foreground {
        Colour::Indexed(8) => 128,
        Colour::Indexed(index @ 232..) => 8 + 10 * (index - 232),
        Colour::Indexed(59) => 95,
        Colour::Indexed(102) => 135,
        Colour::Indexed(145) => 175,
        colour @ Colour::Rgb(_, green, _) if Hue::of(colour) == Hue::Grey => green,
        _ => 0,
    };
    style.dim || (80..=180).contains(&level)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hue_is_the_same_at_every_colour_depth() {
        for (hue, colours) in [
            (
                Hue::Red,
                [
                    Colour::Indexed(9),
                    Colour::Indexed(211),
                    Colour::Rgb(204, 102, 102),
                ],
            ),
            (
                Hue::Yellow,
                [
                    Colour::Indexed(3),
                    Colour::Indexed(220),
                    Colour::Rgb(150, 108, 30),
                ],
            ),
            (
                Hue::Blue,
                [
                    Colour::Indexed(6),
                    Colour::Indexed(75),
                    Colour::Rgb(129, 162, 190),
                ],
            ),
            (
                Hue::Grey,
                [
                    Colour::Indexed(8),
                    Colour::Indexed(231),
                    Colour::Rgb(102, 102, 110),
                ],
            ),
        ] {
            assert_eq!(colours.map(Hue::of), [hue; 3]);
        }
    }
}
