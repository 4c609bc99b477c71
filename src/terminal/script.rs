//! Leaves out the first and last lines that `script` adds to a typescript: they were never on the screen.

const HEADER: &[u8] = b"Script started on ";
const FOOTER: &[u8] = b"Script done on ";
/// On BSD and macOS this line can come before the footer.
const BSD_STATUS: &[u8] = b"Command exit status: ";
/// The header quotes the command.
const MOST_HEADER_BYTES: usize = 64 << 10;
const MOST_FOOTER_BYTES: usize = 200;

#[derive(Default)]
pub struct ScriptFilter {
    past_header: bool,
    /// The last byte let through ended a line.
    at_line_start: bool,
}

impl ScriptFilter {
    /// Takes all of `bytes` but a header, or an end that is the footer for as long as nothing follows it.
    pub fn take_output(&mut self, bytes: &mut Vec<u8>) -> Vec<u8> {
        if !self.past_header {
            if may_be(HEADER, bytes) {
                match memchr::memchr(b'\n', &bytes[..bytes.len().min(MOST_HEADER_BYTES)]) {
                    Some(end) => drop(bytes.drain(..=end)),
                    None if bytes.len() < MOST_HEADER_BYTES => return Vec::new(),
                    None => {}
                }
            }
            self.past_header = true;
        }
        let footer = bytes.split_off(self.footer_start(bytes).unwrap_or(bytes.len()));
        self.at_line_start = bytes
            .last()
            .map_or(self.at_line_start, |&last| last == b'\n');
        std::mem::replace(bytes, footer)
    }

    fn footer_start(&self, bytes: &[u8]) -> Option<usize> {
        let starts_line = |start: usize| {
            start
                .checked_sub(1)
                .map_or(self.at_line_start, |before| bytes[before] == b'\n')
        };
        (bytes.len().saturating_sub(MOST_FOOTER_BYTES)..bytes.len())
            .find(|&start| starts_line(start) && may_be_footer(&bytes[start..]))
    }
}

fn may_be_footer(text: &[u8]) -> bool {
    let mut lines = text.split_inclusive(|&byte| byte == b'\n').peekable();
    lines.next_if(|line| may_be(BSD_STATUS, line));
    lines.next().is_none_or(|line| may_be(FOOTER, line))
        && lines.all(|line| line.trim_ascii().is_empty())
}

fn may_be(opening: &[u8], line: &[u8]) -> bool {
    line.starts_with(opening) || opening.starts_with(line)
}
