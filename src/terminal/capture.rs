//! Lines of text with at most colours and links in them, as `tmux capture-pane` prints.

use super::{Emulator, Screen, Size};

const MOST_ROWS: usize = 300;

/// The screen in the output of one `tmux capture-pane -p` or `-ep`.
pub fn capture_screen(bytes: &[u8]) -> Screen {
    let lines: Vec<&[u8]> = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').take(MOST_ROWS).collect();
    let cols = lines.iter().map(|line| line.len()).max().unwrap_or(0).min(Size::MOST.into());
    let mut emulator = Emulator::new(Size { cols: cols as u16, rows: lines.len() as u16 });
    for line in lines.iter().rev() {
        emulator.feed(b"\r\n");
        emulator.feed(line);
    }
    let mut screen = emulator.screen();
    screen.has_styles = memchr::memmem::find(bytes, b"\x1b[").is_some();
    screen
}
