//! Where files live, and how they are read and replaced safely.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io::{BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// No settings, goal, profile or state comes near this.
const MAX_FILE_BYTES: u64 = 8 << 20;

fn xdg_dir(variable: &str, below_home: &str) -> Option<PathBuf> {
    let absolute = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    absolute(variable)
        .or_else(|| Some(absolute("HOME")?.join(below_home)))
        .map(|dir| dir.join("codeman"))
}

/// `codeman` in the XDG config folder. It may not exist.
pub fn config_dir() -> Option<PathBuf> {
    xdg_dir("XDG_CONFIG_HOME", ".config")
}

/// `codeman` in the XDG state folder. It may not exist.
pub fn state_root() -> Option<PathBuf> {
    xdg_dir("XDG_STATE_HOME", ".local/state")
}

/// A folder of ours in the XDG state folder, made if missing and private to the user.
pub fn state_dir(name: impl AsRef<Path>) -> Result<PathBuf> {
    let root = state_root().context("no state folder: set HOME or XDG_STATE_HOME")?;
    let dir = root.join(name);
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&dir);
    made.with_context(|| {
        format!(
            "cannot make the state folder {}; set XDG_STATE_HOME to a writable one",
            dir.display()
        )
    })?;
    Ok(dir)
}

/// Options that create a file which only the user can read.
pub fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.create(true).write(true).mode(0o600);
    options
}

/// Text as UTF-8 without a byte-order mark. A mark can say that it is UTF-16; all other bytes pass as they are.
fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
}

fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot open {}", path.display()))
}

/// The text of the named file, or of stdin for none and for `-`.
pub fn open_input(path: Option<&Path>) -> Result<BufReader<Box<dyn Read + Send>>> {
    let source: Box<dyn Read + Send> = match path.filter(|path| *path != Path::new("-")) {
        Some(path) => Box::new(decoded(open(path)?)),
        None => Box::new(decoded(std::io::stdin())),
    };
    Ok(BufReader::new(source))
}

/// The text of a file that is still being written. As with `tail -f`, it never ends.
pub fn open_growing(path: &Path) -> Result<Box<dyn Read + Send>> {
    Ok(Box::new(decoded(GrowingFile(open(path)?))))
}

struct GrowingFile(File);

impl Read for GrowingFile {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        loop {
            match self.0.read(buffer)? {
                0 if !buffer.is_empty() => std::thread::sleep(Duration::from_millis(100)),
                count => return Ok(count),
            }
        }
    }
}

/// A small text file, however an editor saved it: with a BOM, as UTF-16, with CRLF.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_from(open(path)?).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text_from(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    decoded(source)
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        bail!("it is larger than {} MiB", MAX_FILE_BYTES >> 20);
    }
    let text = String::from_utf8(bytes).ok();
    let text = text.context("it is not UTF-8 text; save it as UTF-8")?;
    Ok(text.replace("\r\n", "\n"))
}

/// Like `read_text`, but a missing file is `None`.
pub fn read_text_if_present(path: &Path) -> Result<Option<String>> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        _ => read_text(path).map(Some),
    }
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Replaces a file so that a crash or a full disk leaves the old content or the new, never a part.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        // A link into a dotfiles folder stays a link.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let dir = path
            .parent()
            .filter(|dir| !dir.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let mut file = tempfile::NamedTempFile::new_in(dir)?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Takes an exclusive lock that ends with the file or the process. `None` if it is still held after `patience`.
pub fn lock(path: &Path, patience: Duration) -> Result<Option<File>> {
    let file = private()
        .read(true)
        .open(path)
        .with_context(|| format!("cannot open {}", path.display()))?;
    let deadline = Instant::now() + patience;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(error)) => {
                return Err(anyhow!(error).context(format!("cannot lock {}", path.display())));
            }
        }
    }
}

/// Whether a live process holds the lock on this file.
pub fn is_locked(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Paths that lead to wherever our own output is redirected.
#[cfg(not(target_os = "macos"))]
pub fn own_output() -> Vec<PathBuf> {
    vec!["/dev/stdout".into(), "/dev/stderr".into()]
}

/// Here `/dev/stdout` is no link to the file, so the system is asked for its path.
#[cfg(target_os = "macos")]
pub fn own_output() -> Vec<PathBuf> {
    use std::os::unix::ffi::OsStringExt;
    let streams = [rustix::stdio::stdout(), rustix::stdio::stderr()];
    let paths = streams.into_iter().flat_map(rustix::fs::getpath);
    paths
        .map(|path| std::ffi::OsString::from_vec(path.into_bytes()).into())
        .collect()
}
