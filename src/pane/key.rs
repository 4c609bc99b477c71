//! Keys, by the names that tmux gives them: `Enter`, `C-c`, `M-Up`, `F5`, or one character.

use std::fmt;
use std::str::FromStr;

/// What a terminal sends for a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Code {
    Character(char),
    /// `ESC [ letter`, or `ESC O letter` for a program that has asked for application cursor keys.
    Cursor(char),
    /// `ESC O letter`.
    Function(char),
    /// `ESC [ number ~`.
    Numbered(u8),
    BackTab,
}

/// Where a key has several names, the first is the one that is passed to tmux.
const NAMES: &[(&str, Code)] = &[
    ("Enter", Code::Character('\r')),
    ("Escape", Code::Character('\x1b')),
    ("Tab", Code::Character('\t')),
    ("Space", Code::Character(' ')),
    ("BSpace", Code::Character('\x7f')),
    ("BTab", Code::BackTab),
    ("Up", Code::Cursor('A')),
    ("Down", Code::Cursor('B')),
    ("Right", Code::Cursor('C')),
    ("Left", Code::Cursor('D')),
    ("Home", Code::Cursor('H')),
    ("End", Code::Cursor('F')),
    ("IC", Code::Numbered(2)),
    ("Insert", Code::Numbered(2)),
    ("DC", Code::Numbered(3)),
    ("Delete", Code::Numbered(3)),
    ("PPage", Code::Numbered(5)),
    ("PageUp", Code::Numbered(5)),
    ("PgUp", Code::Numbered(5)),
    ("NPage", Code::Numbered(6)),
    ("PageDown", Code::Numbered(6)),
    ("PgDn", Code::Numbered(6)),
    ("F1", Code::Function('P')),
    ("F2", Code::Function('Q')),
    ("F3", Code::Function('R')),
    ("F4", Code::Function('S')),
    ("F5", Code::Numbered(15)),
    ("F6", Code::Numbered(17)),
    ("F7", Code::Numbered(18)),
    ("F8", Code::Numbered(19)),
    ("F9", Code::Numbered(20)),
    ("F10", Code::Numbered(21)),
    ("F11", Code::Numbered(23)),
    ("F12", Code::Numbered(24)),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keystroke {
    code: Code,
    control: bool,
    meta: bool,
    shift: bool,
}

impl Keystroke {
    pub const ENTER: Self = Self::plain(Code::Character('\r'));
    pub const UP: Self = Self::plain(Code::Cursor('A'));
    pub const DOWN: Self = Self::plain(Code::Cursor('B'));
    pub const RIGHT: Self = Self::plain(Code::Cursor('C'));
    pub const LEFT: Self = Self::plain(Code::Cursor('D'));

    const fn plain(code: Code) -> Self {
        Self {
            code,
            control: false,
            meta: false,
            shift: false,
        }
    }

    /// What an xterm sends for this key.
    pub fn sequence(self, application_cursor: bool) -> String {
        let modifiers =
            1 + u8::from(self.shift) + 2 * u8::from(self.meta) + 4 * u8::from(self.control);
        match self.code {
            Code::Character(character) => {
                let prefix = if self.meta { "\x1b" } else { "" };
                let controlled = with_control(character).filter(|_| self.control);
                format!("{prefix}{}", controlled.unwrap_or(character))
            }
            Code::Cursor(letter) | Code::Function(letter) if modifiers > 1 => {
                format!("\x1b[1;{modifiers}{letter}")
            }
            Code::Cursor(letter) if !application_cursor => format!("\x1b[{letter}"),
            Code::Cursor(letter) | Code::Function(letter) => format!("\x1bO{letter}"),
            Code::Numbered(number) if modifiers > 1 => format!("\x1b[{number};{modifiers}~"),
            Code::Numbered(number) => format!("\x1b[{number}~"),
            Code::BackTab => "\x1b[Z".into(),
        }
    }

    /// Some combinations, such as `S-Enter`, exist only in keyboard protocols that not every terminal speaks.
    fn has_a_sequence(self) -> bool {
        match self.code {
            Code::Character(character) => {
                !self.shift && (!self.control || with_control(character).is_some())
            }
            Code::BackTab => self == Self::plain(Code::BackTab),
            _ => true,
        }
    }
}

fn with_control(character: char) -> Option<char> {
    match character.to_ascii_uppercase() {
        upper @ ('@'..='_' | ' ') => Some(char::from(upper as u8 & 0x1f)),
        _ => None,
    }
}

impl FromStr for Keystroke {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let unknown = || {
            format!(
                "{name:?} is not a key that codeman can press; use one character, or a name of tmux's like Escape or C-c"
            )
        };
        let (mut key, mut rest) = (Self::ENTER, name);
        if let Some(after) = name.strip_prefix('^').filter(|it| !it.is_empty()) {
            (key.control, rest) = (true, after);
        }
        while let Some((prefix, after)) = rest.split_at_checked(2) {
            match prefix {
                "C-" | "c-" => key.control = true,
                "M-" | "m-" => key.meta = true,
                "S-" | "s-" => key.shift = true,
                _ => break,
            }
            rest = after;
        }
        let named = NAMES.iter().find(|it| it.0.eq_ignore_ascii_case(rest));
        key.code = match named {
            Some((_, code)) => *code,
            None => Code::Character(rest.parse().map_err(|_| unknown())?),
        };
        key.has_a_sequence().then_some(key).ok_or_else(unknown)
    }
}

/// The name for tmux's `send-keys`.
impl fmt::Display for Keystroke {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (is_held, prefix) in [(self.control, "C-"), (self.meta, "M-"), (self.shift, "S-")] {
            if is_held {
                out.write_str(prefix)?;
            }
        }
        match (NAMES.iter().find(|it| it.1 == self.code), self.code) {
            (Some((name, _)), _) => out.write_str(name),
            (None, Code::Character(character)) => write!(out, "{character}"),
            (None, _) => Err(fmt::Error),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::Profiles;

    #[test]
    fn a_name_becomes_what_a_terminal_sends() {
        for (name, sequence, in_tmux) in [
            ("C-c", "\x03", "C-c"),
            ("^D", "\x04", "C-D"),
            ("escape", "\x1b", "Escape"),
            ("M-Enter", "\x1b\r", "M-Enter"),
            ("C-Space", "\0", "C-Space"),
            ("Up", "\x1b[A", "Up"),
            ("S-C-Up", "\x1b[1;6A", "C-S-Up"),
            ("PageDown", "\x1b[6~", "NPage"),
            ("F1", "\x1bOP", "F1"),
            ("BTab", "\x1b[Z", "BTab"),
            ("^", "^", "^"),
            ("é", "é", "é"),
        ] {
            let key: Keystroke = name.parse().unwrap();
            assert_eq!(key.sequence(false), sequence, "{name}");
            assert_eq!(key.to_string(), in_tmux);
        }
        assert_eq!(Keystroke::UP.sequence(true), "\x1bOA");
    }

    #[test]
    fn an_unknown_name_is_an_error_and_not_text() {
        for name in ["", "Esc", "Ctrl-C", "C-", "C-1", "S-Enter", "yes", "完了"] {
            let error = name.parse::<Keystroke>().unwrap_err();
            assert!(error.contains(&format!("{name:?} is not a key")), "{error}");
        }
    }

    #[test]
    fn each_key_of_a_built_in_profile_can_be_pressed() {
        for profile in Profiles::built_in().all() {
            let keys = &profile.keys;
            for name in [&keys.interrupt[..], &keys.dismiss, &keys.decline].concat() {
                assert!(
                    name.parse::<Keystroke>().is_ok(),
                    "{}: {name}",
                    profile.name
                );
            }
        }
    }
}
