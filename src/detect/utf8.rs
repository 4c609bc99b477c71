//! Spelling a pattern's classes out in bytes. To do that itself, the regex compiler fills a table of 320 KB.

use regex_syntax::hir::{
    Capture, Class, ClassBytes, ClassBytesRange, ClassUnicodeRange, Hir, HirKind,
};
use regex_syntax::utf8::Utf8Sequences;

/// The first and last value of each byte of a character.
type Spelling = Vec<(u8, u8)>;

/// On valid UTF-8 it matches as `hir` does.
pub fn over_bytes(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) if !class.is_ascii() => {
            let byte = |(first, last)| {
                Hir::class(Class::Bytes(ClassBytes::new([ClassBytesRange::new(
                    first, last,
                )])))
            };
            let spelled = class
                .iter()
                .flat_map(spellings)
                .map(|it| Hir::concat(it.into_iter().map(byte).collect()));
            // A branch that never matches keeps lone characters from being merged into a class again.
            Hir::alternation(spelled.chain([Hir::fail()]).collect())
        }
        HirKind::Capture(group) => Hir::capture(Capture {
            index: group.index,
            name: None,
            sub: over_bytes(&group.sub).into(),
        }),
        HirKind::Repetition(repeat) => Hir::repetition(repeat.with(over_bytes(&repeat.sub))),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(over_bytes).collect()),
        HirKind::Alternation(branches) => {
            Hir::alternation(branches.iter().map(over_bytes).collect())
        }
        _ => hir.clone(),
    }
}

fn spellings(range: &ClassUnicodeRange) -> Vec<Spelling> {
    const MORE: (u8, u8) = (0x80, 0xbf);
    if range.start().is_ascii() && range.end() == char::MAX {
        // The end of `.` or `[^ ]`. No text holds an invalid sequence, so none needs ruling out.
        let leads = [
            (range.start() as u8, 0x7f),
            (0xc0, 0xdf),
            (0xe0, 0xef),
            (0xf0, 0xf7),
        ];
        return leads
            .into_iter()
            .enumerate()
            .map(|(more, lead)| [&[lead], &[MORE; 3][..more]].concat())
            .collect();
    }
    let sequences = Utf8Sequences::new(range.start(), range.end());
    sequences
        .map(|sequence| {
            sequence
                .as_slice()
                .iter()
                .map(|bytes| (bytes.start, bytes.end))
                .collect()
        })
        .collect()
}
