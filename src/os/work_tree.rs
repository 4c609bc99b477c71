//! What a folder holds, as a fingerprint that changes when the work does.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::os::process::Job;
use crate::text::Fingerprint;
use crate::time::Period;

const MOST_FILES: usize = 200_000;
/// Past these, a file counts by its size and time.
const MOST_BYTES_PER_FILE: u64 = 4 << 20;
const MOST_BYTES_READ: u64 = 256 << 20;

#[derive(Clone, Debug)]
pub struct WorkTree {
    /// The top of the git work tree, or else the folder itself.
    pub root: PathBuf,
    is_git: bool,
    ignored: Vec<PathBuf>,
}

fn git(dir: &Path, arguments: &[&str]) -> Option<String> {
    let argv: Vec<String> = ["git"]
        .iter()
        .chain(arguments)
        .map(|it| it.to_string())
        .collect();
    let outcome = Job::new(&argv)
        .dir(dir)
        .timeout(Period::seconds(30))
        .separate_stdout()
        .run();
    outcome
        .succeeded()
        .then(|| outcome.stdout.trim_end().to_owned())
}

impl WorkTree {
    pub fn at(dir: &Path) -> Self {
        let top = git(dir, &["rev-parse", "--show-toplevel"]).map(PathBuf::from);
        // Our own output may be redirected into the tree.
        let ignored = ["/dev/stdout", "/dev/stderr"].map(PathBuf::from).to_vec();
        Self {
            is_git: top.is_some(),
            root: top.unwrap_or_else(|| dir.to_owned()),
            ignored,
        }
    }

    pub fn ignoring(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.ignored.extend(paths);
        self
    }

    pub fn head(&self) -> Option<String> {
        git(&self.root, &["rev-parse", "--verify", "--quiet", "HEAD"])
    }

    /// The short hash and subject of the commits after `from` and up to `to`, oldest first.
    pub fn commits(&self, from: Option<&str>, to: &str) -> Option<Vec<String>> {
        let range = from.map_or_else(|| to.to_owned(), |from| format!("{from}..{to}"));
        let log = git(
            &self.root,
            &[
                "log",
                "--reverse",
                "-n1000",
                "--format=%h %s",
                "--end-of-options",
                &range,
                "--",
            ],
        )?;
        Some(log.lines().map(String::from).collect())
    }

    /// Of HEAD and what differs from it. Outside git the work may be anywhere, so nothing is known.
    pub fn progress(&self) -> Option<String> {
        self.is_git.then(|| self.fingerprint()).flatten()
    }

    /// `None` if git fails, or there are too many files.
    pub fn fingerprint(&self) -> Option<String> {
        let ignored = self
            .ignored
            .iter()
            .filter_map(|path| path.metadata().ok())
            .map(|it| (it.dev(), it.ino()))
            .collect();
        let mut survey = Survey {
            ignored,
            sum: Fingerprint::default(),
            files: 0,
            bytes_read: 0,
        };
        if self.is_git {
            survey.repository(&self.root)
        } else {
            survey.entry(&self.root, 0)
        }?;
        Some(survey.sum.hex())
    }
}

struct Survey {
    ignored: Vec<(u64, u64)>,
    sum: Fingerprint,
    files: usize,
    bytes_read: u64,
}

impl Survey {
    fn repository(&mut self, root: &Path) -> Option<()> {
        self.sum
            .add(git(root, &["rev-parse", "--verify", "--quiet", "HEAD"]).unwrap_or_default());
        // Through a file, because the runner bounds and cleans what it captures.
        let listing = tempfile::NamedTempFile::new().ok()?;
        let status = "git --no-optional-locks -c core.fsmonitor=false status --porcelain -z --no-renames -uall >\"$LISTING\"";
        let job = Job::shell(status)
            .dir(root)
            .env("LISTING", listing.path())
            .timeout(Period::minutes(2));
        job.run().succeeded().then_some(())?;
        BufReader::new(listing.reopen().ok()?)
            .split(0)
            .try_for_each(|line| self.entry(&root.join(OsStr::from_bytes(line.ok()?.get(3..)?)), 0))
    }

    fn entry(&mut self, path: &Path, depth: usize) -> Option<()> {
        self.files += 1;
        (self.files <= MOST_FILES && depth <= 200).then_some(())?;
        let metadata = path.symlink_metadata().ok();
        if metadata
            .as_ref()
            .is_some_and(|it| self.ignored.contains(&(it.dev(), it.ino())))
        {
            return Some(());
        }
        self.sum.add(path.as_os_str().as_bytes());
        match metadata {
            None => self.sum.add("gone"),
            Some(it) if !it.is_dir() => self.file(path, &it),
            Some(_) if path.join(".git/HEAD").exists() || path.join(".git").is_file() => {
                self.repository(path)?
            }
            Some(_) => {
                let children = path
                    .read_dir()
                    .into_iter()
                    .flatten()
                    .flatten()
                    .take(MOST_FILES);
                let mut children: Vec<_> = children.map(|it| it.path()).collect();
                children.sort();
                children
                    .iter()
                    .try_for_each(|child| self.entry(child, depth + 1))?;
            }
        }
        Some(())
    }

    fn file(&mut self, path: &Path, metadata: &Metadata) {
        let is_small = metadata.is_file()
            && metadata.len() <= MOST_BYTES_PER_FILE
            && self.bytes_read < MOST_BYTES_READ;
        let mut content = Vec::new();
        if is_small
            && File::open(path)
                .and_then(|file| file.take(MOST_BYTES_PER_FILE).read_to_end(&mut content))
                .is_ok()
        {
            self.bytes_read += metadata.len();
            self.sum.add(content);
        } else {
            self.sum
                .add(format!("{} {}", metadata.mtime(), metadata.mtime_nsec()));
        }
        self.sum
            .add(format!("{} {}", metadata.mode(), metadata.len()));
    }
}
