//! Reading about processes from Linux's `/proc`, which costs far less than the portable way.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::info::ProcessInfo;

/// More than the system allows for a command line or an environment.
const MOST_BYTES: u64 = 8 << 20;

fn read(path: impl AsRef<Path>) -> Option<String> {
    // These files give their size as 0, so `fs::read` would take them in many small pieces.
    let mut bytes = Vec::with_capacity(4096);
    let file = File::open(Path::new("/proc").join(path)).ok()?;
    file.take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn read_list(path: String) -> Vec<String> {
    let text = read(path).unwrap_or_default();
    text.split_terminator('\0').map(String::from).collect()
}

fn numbered_entries(dir: &str) -> impl Iterator<Item = u32> + use<> {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// `stat` is `PID (NAME) STATE PARENT GROUP SESSION TERMINAL FOREGROUND ...`, and a name may hold anything.
fn fields_after_name(stat: &str) -> Vec<&str> {
    let rest = stat.rsplit(')').next().unwrap_or_default();
    rest.split_whitespace().collect()
}

fn parse(pid: u32, stat: &str) -> Option<ProcessInfo> {
    let fields = fields_after_name(stat);
    let state = *fields.first()?;
    if matches!(state, "Z" | "X") {
        return None;
    }
    Some(ProcessInfo {
        pid,
        parent: fields.get(1)?.parse().ok()?,
        group: fields.get(2)?.parse().ok()?,
        session: fields.get(3)?.parse().ok()?,
        started: fields.get(19)?.parse().ok()?,
        is_stopped: state == "T",
    })
}

pub fn get(pid: u32) -> Option<ProcessInfo> {
    parse(pid, &read(format!("{pid}/stat"))?)
}

pub fn all() -> Vec<ProcessInfo> {
    numbered_entries("/proc").filter_map(get).collect()
}

/// `None` if the kernel was built without these lists.
pub fn children(pid: u32) -> Option<Vec<ProcessInfo>> {
    let mut pids = read(format!("{pid}/task/{pid}/children"))?;
    for thread in numbered_entries(&format!("/proc/{pid}/task")).filter(|it| *it != pid) {
        pids += &read(format!("{pid}/task/{thread}/children")).unwrap_or_default();
    }
    let pids = pids.split_whitespace();
    Some(pids.filter_map(|pid| get(pid.parse().ok()?)).collect())
}

pub fn arguments(pid: u32) -> Vec<String> {
    read_list(format!("{pid}/cmdline"))
}

pub fn environment(pid: u32) -> Vec<String> {
    read_list(format!("{pid}/environ"))
}

pub fn foreground_group(pid: u32) -> Option<u32> {
    let stat = read(format!("{pid}/stat"))?;
    fields_after_name(&stat).get(5)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pass_for_a_field_and_a_zombie_does_not_count() {
        let rest = "0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 777 0";
        let process = parse(12, &format!("12 (a) Z 1 7) T 1 40 41 {rest}")).unwrap();
        assert_eq!(
            (process.parent, process.group, process.session),
            (1, 40, 41)
        );
        assert_eq!((process.started, process.is_stopped), (777, true));
        assert_eq!(parse(12, &format!("12 (sleep) Z 1 40 40 {rest}")), None);
    }
}
