//! A pane of the user's tmux server.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::agent_process::is_at_shell_prompt;
use super::control::Control;
use super::interface::{Pane, Presence, View};
use super::key::Keystroke;
use super::pending::PendingPaste;
use super::recorder::Recorder;
use super::server::Server;
use super::tmux_facts::{self, PaneFacts};
use crate::os::process::{has_unread_input, table};
use crate::os::{files, run_id};
use crate::terminal::capture_screen;

/// How long to do without control mode after it has ended, as it does on the user's `tmux attach -d`.
const REATTACH_GAP: Duration = Duration::from_secs(10);

pub struct TmuxPane {
    server: Server,
    id: String,
    session: String,
    /// The first process in the pane, when it was opened.
    root_pid: u32,
    /// The pane's terminal, as of the last view.
    device: Option<PathBuf>,
    /// The same for every name by which the pane can be reached.
    pub run_id: String,
    /// Where the foreground process works.
    pub dir: PathBuf,
    following: Option<Following>,
}

struct Following {
    control: Option<Control>,
    attach_at: Instant,
    recorder: Option<Recorder>,
    /// Output has gone unheard, so the recording needs the whole screen again.
    has_gap: bool,
}

impl TmuxPane {
    /// Resolves the target once, so that keys cannot follow the user's focus to another pane.
    pub fn open(server: &Server, target: &str) -> Result<Self> {
        ensure!(
            !target.trim().is_empty() && !target.ends_with(';'),
            "--tmux needs a pane, like `agent` or `%3`"
        );
        let format =
            "#{pane_id}\n#{session_id}\n#{pid}\n#{socket_path}\n#{pane_pid}\n#{pane_current_path}";
        // `display-message` takes another pane when its target is missing, and `capture-pane` does not.
        let mut arguments = vec!["capture-pane", "-p", "-E0", "-t", target];
        for field in format.lines() {
            arguments.extend([";", "display-message", "-p", "-t", target, field]);
        }
        let answer = server.run(&arguments)?.map_err(|complaint| {
            anyhow!(
                "no tmux pane {target:?}: {complaint}; `tmux list-panes -a` lists them, and --socket picks a server"
            )
        })?;
        let answer = String::from_utf8_lossy(&answer);
        let [_, id, session, pid, socket, root_pid, dir] = answer.lines().collect::<Vec<_>>()[..]
        else {
            bail!("tmux gave an answer that codeman cannot read; it needs tmux 3.0 or later");
        };
        let run_id = run_id::for_pane(socket, pid, id);
        Ok(Self {
            server: server.clone(),
            id: id.into(),
            session: session.into(),
            device: None,
            root_pid: root_pid.parse().unwrap_or_default(),
            run_id,
            dir: dir.into(),
            following: None,
        })
    }

    /// From now on hears of output through control mode, instead of starting tmux for each view.
    pub fn follow(mut self, recorder: Option<Recorder>) -> Result<Self> {
        if let Some(recorder) = &recorder {
            let (facts, rows) =
                tmux_facts::split(&self.ask_by_process()?.context("the pane has closed")?)?;
            record_screen(recorder, &facts, &rows);
        }
        self.following = Some(Following {
            control: None,
            attach_at: Instant::now(),
            recorder,
            has_gap: false,
        });
        Ok(self)
    }

    /// Whether this process runs in the pane, or was started from there.
    pub fn holds_caller(&self) -> bool {
        let is_caller = |pid| pid == std::process::id();
        run_id::of_own_pane().as_ref() == Some(&self.run_id)
            || table::tree(self.root_pid)
                .iter()
                .any(|it| is_caller(it.pid))
    }

    pub fn capture(&self) -> Result<Vec<u8>> {
        self.tell(&["capture-pane", "-ept", &self.id])
    }

    pub fn capture_with_scrollback(&self) -> Result<Vec<u8>> {
        self.tell(&["capture-pane", "-S-10000", "-ept", &self.id])
    }

    fn tell(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.server
            .run(arguments)?
            .map_err(|complaint| anyhow!("tmux: {complaint}"))
    }

    /// The pane's facts and its screen. `None` if the pane has closed, or its server has ended.
    fn ask_by_process(&self) -> Result<Option<Vec<u8>>> {
        let facts = ["display-message", "-pt", &self.id, tmux_facts::FORMAT];
        let screen = [";", "capture-pane", "-ept", &self.id];
        Ok(self.server.run(&[facts, screen].concat())?.ok())
    }

    /// The same without starting a process, or `None` if control mode cannot tell.
    fn ask_by_control(&mut self) -> Option<Vec<u8>> {
        let following = self.following.as_mut()?;
        if following.control.is_none() && Instant::now() >= following.attach_at {
            following.attach_at = Instant::now() + REATTACH_GAP;
            let recorder = following.recorder.clone();
            following.control = Control::attach(&self.server, &self.session, &self.id, recorder);
        }
        let commands = [
            format!("display-message -pt '{}' '{}'", self.id, tmux_facts::FORMAT),
            format!("capture-pane -ept '{}'", self.id),
        ];
        let answer = following.control.as_mut()?.ask(&commands);
        if answer.is_none() {
            (following.control, following.has_gap) = (None, true);
        }
        answer
    }

    /// Control mode hears only of the session that it is attached to, so it has to follow a pane that is moved.
    fn keep_following(&mut self, facts: &PaneFacts, rows: &[u8]) {
        let has_moved = self.session != facts.session;
        self.session.clone_from(&facts.session);
        let Some(following) = &mut self.following else {
            return;
        };
        if has_moved {
            (following.control, following.has_gap) = (None, true);
            following.attach_at = Instant::now();
        }
        let Some(recorder) = &following.recorder else {
            return;
        };
        if let Some(size) = facts.size {
            recorder.resize(size);
        }
        if following.has_gap && following.control.is_some() {
            record_screen(recorder, facts, rows);
            following.has_gap = false;
        }
    }

    fn pending_paste_path(&self) -> Result<PathBuf> {
        Ok(files::state_dir("panes")?.join(format!("{}.paste.json", self.run_id)))
    }
}

/// Records the output that would draw this screen.
fn record_screen(recorder: &Recorder, facts: &PaneFacts, rows: &[u8]) {
    if let Some(size) = facts.size {
        recorder.resize(size);
    }
    let rows = String::from_utf8_lossy(rows);
    let rows = rows.lines().collect::<Vec<_>>().join("\r\n");
    let (row, column) = (facts.cursor.0 + 1, facts.cursor.1 + 1);
    recorder.output(format!("\x1b[2J\x1b[H{rows}\x1b[m\x1b[{row};{column}H").as_bytes());
}

impl Pane for TmuxPane {
    fn view(&mut self) -> Result<View> {
        let answer = match self.ask_by_control() {
            Some(answer) => Some(answer),
            None => self.ask_by_process()?,
        };
        let Some(answer) = answer else {
            return Ok(View {
                presence: Presence::Gone,
                ..View::default()
            });
        };
        let (facts, rows) = tmux_facts::split(&answer)?;
        self.keep_following(&facts, &rows);
        let is_gone = facts.is_dead || is_at_shell_prompt(&facts.program, facts.pid);
        let mut screen = capture_screen(&rows);
        screen.title = Some(facts.title);
        screen.cursor = facts.shows_cursor.then_some(facts.cursor);
        self.device = Some(facts.device);
        Ok(View {
            screen,
            presence: if is_gone {
                Presence::Gone
            } else {
                Presence::Unsure
            },
            root_pid: Some(facts.pid),
            size: facts.size,
            barrier: facts.barrier,
        })
    }

    fn has_changed(&self) -> bool {
        self.following
            .as_ref()
            .and_then(|it| it.control.as_ref())
            .is_none_or(Control::has_changed)
    }

    /// The text goes to tmux in a script, written in octal. As an argument it would lose a final `;` and be cut near
    /// 16 KB. tmux also runs a script to its end even if codeman is killed meanwhile.
    fn paste(&mut self, pieces: &[String]) -> Result<()> {
        let (buffer, mut script) = (format!("codeman-{}", std::process::id()), String::new());
        for piece in pieces {
            write!(script, "set-buffer -b {buffer} -- \"")?;
            for byte in piece.bytes() {
                write!(script, "\\{byte:03o}")?;
            }
            writeln!(script, "\"\npaste-buffer -dprb {buffer} -t '{}'", self.id)?;
        }
        let mut file = tempfile::NamedTempFile::new_in(files::state_dir("panes")?)
            .context("cannot stage the text")?;
        file.write_all(script.as_bytes())
            .context("cannot stage the text")?;
        // `source-file` takes a glob pattern.
        let mut pattern = String::new();
        for character in file.path().to_string_lossy().chars() {
            if "*?[\\".contains(character) {
                pattern.push('\\');
            }
            pattern.push(character);
        }
        self.tell(&["source-file", &pattern])?;
        Ok(())
    }

    fn press(&mut self, key: Keystroke) -> Result<()> {
        // tmux takes a final `;` for the end of the command.
        let name = key.to_string().replace(';', "\\;");
        let keys = ["-t", &self.id, "--", &name];
        match self.server.run(&[&["send-keys"][..], &keys].concat())? {
            Ok(_) => Ok(()),
            // Since 3.7, tmux sends keys in the name of the newest client, even if that is someone who only watches.
            // With a client that does not exist, they are sent in nobody's name.
            Err(complaint) if complaint.contains("read-only") => {
                self.tell(&[&["send-keys", "-c", "no-client"][..], &keys].concat())?;
                Ok(())
            }
            Err(complaint) => bail!("tmux: {complaint}"),
        }
    }

    fn has_unread_keys(&self) -> Option<bool> {
        has_unread_input(self.device.as_ref()?)
    }

    fn pending_paste(&self) -> Result<Option<PendingPaste>> {
        let text = files::read_text_if_present(&self.pending_paste_path()?)?;
        // The file is written before the paste, so one that was cut short stands for none.
        Ok(text.and_then(|text| serde_json::from_str(&text).ok()))
    }

    fn set_pending_paste(&mut self, paste: Option<PendingPaste>) -> Result<()> {
        let path = self.pending_paste_path()?;
        let result = match paste {
            Some(paste) => std::fs::write(&path, serde_json::to_vec(&paste)?),
            None => std::fs::remove_file(&path).or_else(|error| match error.kind() {
                ErrorKind::NotFound => Ok(()),
                _ => Err(error),
            }),
        };
        result.with_context(|| format!("cannot write {}", path.display()))
    }

    fn claim_keyboard(&self) -> Result<Result<Option<File>, String>> {
        let lock = files::lock(
            &files::state_dir("panes")?.join(&self.run_id),
            Duration::from_secs(10),
        )?;
        Ok(lock
            .map(Some)
            .ok_or_else(|| "another codeman is typing into the pane".into()))
    }
}
