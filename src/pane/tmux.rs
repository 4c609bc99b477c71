//! A pane of the user's tmux server.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::agent_process::is_at_shell_prompt;
use super::control::Control;
use super::interface::{Pane, Presence, View};
use super::recorder::Recorder;
use super::server::Server;
use crate::os::files;
use crate::os::run_id;
use crate::terminal::{Size, capture_screen};
use crate::text::one_line;

const FACTS: &str = "#{pane_dead}|#{pane_in_mode}|#{pane_synchronized}|#{pane_input_off}|#{pane_pid}|\
    #{pane_width}x#{pane_height}|#{pane_current_command}|#{pane_title}";

pub struct TmuxPane {
    server: Server,
    id: String,
    session: String,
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
}

impl TmuxPane {
    /// Resolves the target once, so that keys cannot follow the user's focus to another pane.
    pub fn open(server: &Server, target: &str) -> Result<Self> {
        ensure!(
            !target.trim().is_empty() && !target.ends_with(';'),
            "--tmux needs a pane, like `agent` or `%3`"
        );
        let format = "#{pane_id}\n#{session_id}\n#{pid}\n#{socket_path}\n#{pane_current_path}";
        // `display-message` takes another pane when its target is missing, and `capture-pane` does not.
        let mut arguments = vec!["capture-pane", "-p", "-E0", "-t", target];
        format.lines().for_each(|field| {
            arguments.extend([";", "display-message", "-p", "-t", target, field])
        });
        let answer = server.run(&arguments)?.map_err(|complaint| {
            anyhow!(
                "no tmux pane {target:?}: {complaint}; `tmux list-panes -a` lists them, and --socket picks a server"
            )
        })?;
        let answer = String::from_utf8_lossy(&answer);
        let [_, id, session, pid, socket, dir] = answer.lines().collect::<Vec<_>>()[..] else {
            bail!("tmux gave an answer that codeman cannot read; it needs tmux 3.0 or later");
        };
        let run_id = run_id::for_pane(socket, pid, id);
        Ok(Self {
            server: server.clone(),
            id: id.into(),
            session: session.into(),
            run_id,
            dir: dir.into(),
            following: None,
        })
    }

    /// From now on hears of output through control mode, instead of starting tmux for each view.
    pub fn follow(mut self, recorder: Option<Recorder>) -> Result<Self> {
        if let Some(recorder) = &recorder {
            self.record_present_screen(recorder)?;
        }
        self.following = Some(Following {
            control: None,
            attach_at: Instant::now(),
            recorder,
        });
        Ok(self)
    }

    fn record_present_screen(&self, recorder: &Recorder) -> Result<()> {
        let format = "#{pane_width}x#{pane_height} #{cursor_y} #{cursor_x}";
        let answer = self.tell(&[
            "display-message",
            "-pt",
            &self.id,
            format,
            ";",
            "capture-pane",
            "-ept",
            &self.id,
        ])?;
        let answer = String::from_utf8_lossy(&answer);
        let (facts, rows) = answer.split_once('\n').unwrap_or_default();
        let mut facts = facts.split(' ');
        facts
            .next()
            .and_then(|size| size.parse().ok())
            .into_iter()
            .for_each(|size| recorder.resize(size));
        let cursor: Vec<String> = facts
            .map(|at| (at.parse::<u32>().unwrap_or(0) + 1).to_string())
            .collect();
        let rows = rows.lines().collect::<Vec<_>>().join("\r\n");
        recorder.output(format!("\x1b[2J\x1b[H{rows}\x1b[m\x1b[{}H", cursor.join(";")).as_bytes());
        Ok(())
    }

    pub fn capture(&self) -> Result<Vec<u8>> {
        self.tell(&["capture-pane", "-ept", &self.id])
    }

    fn tell(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.server
            .run(arguments)?
            .map_err(|complaint| anyhow!("tmux: {complaint}"))
    }

    fn ask_by_control(&mut self) -> Option<Vec<u8>> {
        let following = self.following.as_mut()?;
        // The user's `tmux attach -d` detaches this client too.
        if following.control.is_none() && Instant::now() >= following.attach_at {
            following.attach_at = Instant::now() + Duration::from_secs(10);
            following.control = Control::attach(
                self.server.command(),
                &self.session,
                &self.id,
                following.recorder.clone(),
            );
        }
        let commands = [
            format!("display-message -pt '{}' '{FACTS}'", self.id),
            format!("capture-pane -ept '{}'", self.id),
        ];
        let answer = following.control.as_mut()?.ask(&commands);
        following.control.take_if(|_| answer.is_none());
        answer
    }
}

impl Pane for TmuxPane {
    fn view(&mut self) -> Result<View> {
        let answer = match self.ask_by_control() {
            Some(answer) => Ok(answer),
            None => self.server.run(&[
                "display-message",
                "-pt",
                &self.id,
                FACTS,
                ";",
                "capture-pane",
                "-ept",
                &self.id,
            ])?,
        };
        // The pane was there when it was opened, so it has closed, or its server has ended.
        let Ok(answer) = answer else {
            return Ok(View {
                presence: Presence::Gone,
                ..View::default()
            });
        };
        let (facts, capture) =
            answer.split_at(memchr::memchr(b'\n', &answer).map_or(0, |end| end + 1));
        let facts = String::from_utf8_lossy(facts);
        let [
            dead,
            mode,
            synchronized,
            input_off,
            pid,
            size,
            command,
            title,
        ] = facts.trim_end().splitn(8, '|').collect::<Vec<_>>()[..]
        else {
            bail!(
                "tmux gave an answer that codeman cannot read: {}",
                one_line(&facts, 100)
            );
        };
        if let Some((recorder, size)) = self
            .following
            .as_ref()
            .and_then(|it| it.recorder.as_ref())
            .zip(size.parse::<Size>().ok())
        {
            recorder.resize(size);
        }
        let is_on = |flag: &str| !matches!(flag, "" | "0");
        let barriers = [
            (mode, "the pane is in copy mode"),
            (
                synchronized,
                "synchronize-panes is on, so keys would reach other panes",
            ),
            (input_off, "the pane's input is turned off"),
        ];
        let mut screen = capture_screen(capture);
        screen.title = Some(title.to_owned());
        let root_pid = pid.parse().ok();
        let is_gone = is_on(dead) || root_pid.is_none_or(|pid| is_at_shell_prompt(command, pid));
        Ok(View {
            root_pid,
            screen,
            presence: if is_gone {
                Presence::Gone
            } else {
                Presence::Unsure
            },
            barrier: barriers
                .into_iter()
                .find(|(flag, _)| is_on(flag))
                .map(|(_, reason)| reason),
        })
    }

    fn has_changed(&self) -> bool {
        self.following
            .as_ref()
            .and_then(|it| it.control.as_ref())
            .is_none_or(Control::has_changed)
    }

    /// As arguments, text would lose a final `;` and be capped near 16 KB. A script in octal has neither fault,
    /// and tmux runs it to its end even if codeman is killed meanwhile.
    fn paste(&mut self, pieces: &[String]) -> Result<()> {
        let (buffer, mut script) = (format!("codeman-{}", std::process::id()), String::new());
        for piece in pieces {
            write!(script, "set-buffer -b {buffer} -- \"")?;
            piece
                .bytes()
                .try_for_each(|byte| write!(script, "\\{byte:03o}"))?;
            writeln!(script, "\"\npaste-buffer -dprb {buffer} -t '{}'", self.id)?;
        }
        let mut file = tempfile::NamedTempFile::new_in(files::state_dir("panes")?)
            .context("cannot stage the text")?;
        file.write_all(script.as_bytes())
            .context("cannot stage the text")?;
        // `source-file` takes a glob pattern.
        let pattern: String = file
            .path()
            .to_string_lossy()
            .chars()
            .flat_map(|c| "*?[\\".contains(c).then_some('\\').into_iter().chain([c]))
            .collect();
        self.tell(&["source-file", &pattern]).map(drop)
    }

    fn press(&mut self, key: &str) -> Result<()> {
        self.tell(&[
            "send-keys",
            "-t",
            &self.id,
            "--",
            if key == ";" { "\\;" } else { key },
        ])
        .map(drop)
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
