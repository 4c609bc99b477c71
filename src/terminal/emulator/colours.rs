//! `CSI … m`: the colours and attributes that rules can ask about.

use crate::terminal::{Colour, Style};

pub fn restyle<'a>(style: &mut Style, mut params: impl Iterator<Item = &'a [u16]>) {
    while let Some([code, parts @ ..]) = params.next() {
        match code {
            0 => *style = Style::default(),
            2 | 22 => style.dim = *code == 2,
            7 | 27 => style.inverse = *code == 7,
            30..=37 => style.foreground = Colour::Indexed((code - 30) as u8),
            40..=47 => style.background = Colour::Indexed((code - 40) as u8),
            90..=97 => style.foreground = Colour::Indexed((code - 90 + 8) as u8),
            100..=107 => style.background = Colour::Indexed((code - 100 + 8) as u8),
            39 => style.foreground = Colour::Default,
            49 => style.background = Colour::Default,
            // 58 colours an underline. It is read so that its numbers are not taken for codes.
            38 | 48 | 58 => {
                let colour = match *parts {
                    [] => extended(params.by_ref().flatten().copied()),
                    [2, _colour_space, red, green, blue] => {
                        extended([2, red, green, blue].into_iter())
                    }
                    _ => extended(parts.iter().copied()),
                };
                match (code, colour) {
                    (38, Some(colour)) => style.foreground = colour,
                    (48, Some(colour)) => style.background = colour,
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

fn extended(mut numbers: impl Iterator<Item = u16>) -> Option<Colour> {
    let mut next = || u8::try_from(numbers.next()?).ok();
    match next()? {
        2 => Some(Colour::Rgb(next()?, next()?, next()?)),
        5 => Some(Colour::Indexed(next()?)),
        _ => None,
    }
}
