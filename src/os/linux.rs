//! What only Linux tells, through `/proc`. Elsewhere each answer is `None`, and the caller has a portable way.

use std::path::Path;

fn read(path: impl AsRef<Path>) -> Option<String> {
    let bytes = cfg!(target_os = "linux")
        .then(|| std::fs::read(Path::new("/proc").join(path)).ok())
        .flatten()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// `stat` is `PID (NAME) STATE PARENT GROUP SESSION TERMINAL FOREGROUND ...`, and a name may hold anything.
fn fields_after_name(stat: &str) -> std::str::SplitWhitespace<'_> {
    stat.rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace()
}

fn lives_in(stat: &str, group: &str) -> bool {
    let mut fields = fields_after_name(stat);
    fields.next() != Some("Z") && fields.nth(1) == Some(group)
}

/// Whether a process group has a member that is no zombie.
pub fn has_live_member(group: u32) -> Option<bool> {
    read("self/stat")?;
    let mut stats = std::fs::read_dir("/proc")
        .ok()?
        .flatten()
        .filter_map(|process| read(process.path().join("stat")));
    Some(stats.any(|stat| lives_in(&stat, &group.to_string())))
}

/// The command line of the foreground process on the terminal of `pid`.
pub fn foreground_arguments(pid: &str) -> Option<Vec<String>> {
    let stat = read(format!("{pid}/stat"))?;
    let command_line = read(format!("{}/cmdline", fields_after_name(&stat).nth(5)?))?;
    Some(
        command_line
            .split_terminator('\0')
            .map(String::from)
            .collect(),
    )
}

pub fn ignores_signal(signal: i32) -> Option<bool> {
    let status = read("self/status")?;
    let mask = status
        .lines()
        .find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok())?;
    Some(mask & (1 << (signal - 1)) != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_live_member_counts() {
        assert!(lives_in("12 (a) Z 1 7) S 1 40 40", "40"));
        assert!(
            !lives_in("12 (sleep) Z 1 40 40", "40") && !lives_in("12 (sleep) S 40 41 40", "40")
        );
    }
}
