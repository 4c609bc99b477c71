//! Every reader on ten times the input: CPU time in proportion, and no more memory.

use anyhow::Result;

use crate::meter::{self, compare_long};
use crate::recordings::{Agent, write_raw};
use crate::table::Table;

const ROUNDS: usize = 5;
const MAX_MB: f64 = 32.0;

#[derive(Clone, Copy)]
enum Input {
    Raw,
    Cast,
    Scrollback,
    OneLine,
}

const READERS: &[(&str, &str, Input)] = &[
    ("detect-raw", "detect", Input::Raw),
    ("detect-cast", "detect", Input::Cast),
    ("detect-scrollback", "detect", Input::Scrollback),
    ("detect-one-line", "detect", Input::OneLine),
    ("follow", "detect --follow", Input::Raw),
    ("classify", "classify", Input::Raw),
    ("check-plan", "check-plan", Input::Raw),
    ("replay", "replay", Input::Cast),
];

pub fn rows(table: &mut Table) -> Result<()> {
    let (world, agent) = (meter::world()?, Agent::usual()?);
    for (name, arguments, input) in READERS {
        let name = format!("scaling/{name}");
        if !table.wants(&name) {
            continue;
        }
        for (file, megabytes) in [("work/small", 5), ("work/large", 50)] {
            let path = world.path(file);
            let repeated = |text: &'static str| {
                std::iter::repeat_n((0.0, text), megabytes * 1_000_000 / text.len())
            };
            match input {
                Input::Raw => write_raw(&path, agent.first_megabytes(megabytes))?,
                Input::Cast => agent.write_cast(&path, agent.first_megabytes(megabytes))?,
                Input::Scrollback => write_raw(
                    &path,
                    repeated("\x1b[32m   Compiling\x1b[0m a line of some build\n"),
                )?,
                Input::OneLine => write_raw(&path, repeated("words without end "))?,
            }
        }
        // On stdin, because a named file would be followed for ever.
        let [small, large] =
            ["small", "large"].map(|file| format!("exec codeman {arguments} <{file}"));
        let [small, large] = compare_long(
            &world,
            ROUNDS,
            [&["sh", "-c", &small], &["sh", "-c", &large]],
        )?;
        table.add(
            &format!("{name} : time"),
            [large.cpu_ms, small.cpu_ms],
            "ms",
            11.0,
        );
        // The peak of one and the same run varies by a few hundred kilobytes.
        table.add(
            &format!("{name} : memory"),
            [large.peak_mb, small.peak_mb],
            "MB",
            1.1,
        );
        table.add(
            &format!("{name} : memory cap"),
            [large.peak_mb, MAX_MB],
            "MB",
            1.0,
        );
    }
    Ok(())
}
