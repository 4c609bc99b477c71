//! A witness and the wiring, with files that the tests write as an agent would. A shell stands in for its process.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use serde_json::{Value, json};

use super::wiring::Wiring;
use super::*;
use crate::agent::signal::Usage;
use crate::detect::Profiles;

struct Agent {
    home: tempfile::TempDir,
    process: Child,
    profile: Arc<Profile>,
    witness: Witness,
    /// The time of the next entry.
    clock: Timestamp,
}

impl Agent {
    fn start(name: &str) -> Self {
        let (home, profile) = (
            tempfile::tempdir().unwrap(),
            Profiles::built_in().get(name).unwrap(),
        );
        let mut process = Command::new("/bin/sh")
            .args(["-c", "echo; read line"])
            .env_clear()
            .env(profile.program.home_variable.as_ref().unwrap(), home.path())
            .current_dir(home.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        process.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        Self {
            home,
            process,
            profile,
            witness: Witness::new(),
            // Far enough ahead that no prompt is late, however slowly the test runs.
            clock: Timestamp::now() + Period::minutes(10),
        }
    }

    fn append(&self, file: &str, text: &str) {
        let path = self.home.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let file = std::fs::File::options()
            .create(true)
            .append(true)
            .open(path);
        file.unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// The lines of these entries, each a moment later than the last.
    fn lines(&mut self, entries: &[Value]) -> String {
        let mut text = String::new();
        for mut entry in entries.iter().cloned() {
            self.clock = self.clock + Period::millis(1);
            entry["timestamp"] = json!(self.clock);
            text += &format!("{entry}\n");
        }
        text
    }

    fn write(&mut self, file: &str, entries: &[Value]) {
        let lines = self.lines(entries);
        self.append(file, &lines);
    }

    fn session(&self, id: &str, status: &str) {
        let file = format!("sessions/{}.json", self.process.id());
        let _ = std::fs::remove_file(self.home.path().join(&file));
        self.append(
            &file,
            &json!({"sessionId": id, "status": status}).to_string(),
        );
    }

    fn poll(&mut self) -> Vec<Signal> {
        if let Some(agent) = &mut self.witness.agent {
            agent.next_search = Timestamp::UNIX_EPOCH;
        }
        let pid = Some(self.process.id());
        self.witness.poll(&self.profile, pid, self.home.path())
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.process.wait().unwrap();
    }
}

fn claude_turn(prompt: &str, tokens: u64) -> [Value; 3] {
    let reply = json!({"id": prompt, "content": "Done", "usage": {"input_tokens": tokens}});
    [
        json!({"type": "user", "message": {"content": prompt}}),
        json!({"type": "assistant", "message": reply}),
        json!({"type": "system", "subtype": "turn_duration"}),
    ]
}

fn turn(prompt: &str) -> [Signal; 3] {
    [
        Signal::PromptSubmitted(prompt.into()),
        Signal::Reply("Done".into()),
        Signal::TurnEnded,
    ]
}

fn usage(signals: &[Signal]) -> &Usage {
    let usage = signals.iter().find_map(|signal| match signal {
        Signal::Usage(usage) => Some(usage),
        _ => None,
    });
    usage.unwrap()
}

#[test]
fn old_turns_are_not_replayed_and_their_tokens_do_not_count() {
    let mut agent = Agent::start("claude");
    let later = std::mem::replace(&mut agent.clock, Timestamp::UNIX_EPOCH);
    agent.session("a", "idle");
    agent.write("projects/p/a.jsonl", &claude_turn("Old", 5000));
    let signals = agent.poll();
    assert_eq!(signals[0], Signal::Conversation("a".into()));
    assert_eq!((signals.len(), usage(&signals).tokens), (2, Some(0)));

    agent.clock = later;
    agent.write("projects/p/a.jsonl", &claude_turn("New", 6000));
    let signals = agent.poll();
    assert_eq!(usage(&signals).tokens, Some(6000));
    assert_eq!(signals[1..], turn("New"));
    assert_eq!(agent.poll(), []);
}

#[test]
fn only_the_cost_of_a_conversation_with_an_earlier_turn_began_earlier() {
    for (is_old, meter, began_earlier) in [
        (true, "cost of a", true),
        (true, "cost of b", false),
        (false, "cost of a", false),
    ] {
        let mut agent = Agent::start("claude");
        if is_old {
            agent.clock = Timestamp::UNIX_EPOCH;
        }
        agent.session("a", "idle");
        agent.write("projects/p/a.jsonl", &claude_turn("One", 10));
        agent.poll();
        let mut report = Signal::Usage(Usage {
            meter: meter.into(),
            ..Usage::default()
        });
        agent.witness.heard_hook(&mut report);
        assert_eq!(usage(&[report]).began_earlier, began_earlier);
    }
}

#[test]
fn a_long_reply_is_kept_whole_until_the_next_prompt_and_signalled_short() {
    let mut agent = Agent::start("claude");
    let (mut entries, long) = (claude_turn("One", 10), "A line.\n".repeat(2000) + "The end");
    entries[1]["message"]["content"] = json!(long);
    agent.session("a", "idle");
    agent.write("projects/p/a.jsonl", &entries);
    let end = Signal::Reply(long[long.len() - 4000..].into());
    assert!(agent.poll().contains(&end));
    assert_eq!(agent.witness.whole_reply(), Some(long.as_str()));

    agent.write("projects/p/a.jsonl", &claude_turn("Two", 10)[..1]);
    agent.poll();
    assert_eq!(agent.witness.whole_reply(), None);
}

#[test]
fn the_unread_end_of_an_ended_agents_transcript_gives_only_its_tokens() {
    let mut agent = Agent::start("claude");
    agent.session("a", "idle");
    agent.write("projects/p/a.jsonl", &claude_turn("One", 10));
    agent.poll();
    agent.write("projects/p/a.jsonl", &claude_turn("Two", 5));
    let last = Vec::from_iter(agent.witness.stop_listening());
    assert_eq!(usage(&last).tokens, Some(15));
    let later = agent.witness.poll(&agent.profile, None, agent.home.path());
    assert_eq!(later, []);
}

#[test]
fn tokens_add_up_over_clears_subagents_and_workflows_but_not_over_copies() {
    let mut agent = Agent::start("claude");
    let first = agent.lines(&claude_turn("One", 100));
    agent.session("a", "idle");
    agent.append("projects/p/a.jsonl", &first);
    agent.write("projects/p/a/subagents/s.jsonl", &claude_turn("Side", 20));
    agent.write(
        "projects/p/a/subagents/workflows/wf_1/agent-w.jsonl",
        &claude_turn("Flow", 4000),
    );
    let signals = agent.poll();
    assert_eq!(signals[2..], turn("One"));

    agent.session("b", "idle");
    agent.append("projects/p/b.jsonl", &first);
    agent.write("projects/p/b.jsonl", &claude_turn("Two", 3));
    let signals = agent.poll();
    assert_eq!(signals[0], Signal::Conversation("b".into()));
    assert_eq!(usage(&signals).tokens, Some(4123));
    assert_eq!(signals[2..], turn("Two"));
}

#[test]
fn the_context_is_measured_against_the_size_at_which_the_agent_compacts() {
    let mut agent = Agent::start("claude");
    agent.session("a", "idle");
    agent.write("projects/p/a.jsonl", &claude_turn("Go", 180_000));
    assert_eq!(usage(&agent.poll()).context_percent, None);
    agent.witness.assume_context_size(u64::MAX);
    assert_eq!(usage(&agent.poll()).context_percent, Some(0));
    for (window, percent) in [(1_000_000, 45), (200_000, 90)] {
        agent.witness.heard_hook(&mut Signal::Usage(Usage {
            context_window: Some(window),
            ..Usage::default()
        }));
        assert_eq!(usage(&agent.poll()).context_percent, Some(percent));
    }
}

#[test]
fn a_line_counts_once_it_is_whole_and_an_endless_one_is_skipped() {
    let mut agent = Agent::start("claude");
    agent.session("a", "idle");
    let lines = agent.lines(&claude_turn("Go", 1));
    agent.append("projects/p/a.jsonl", &lines[..20]);
    assert_eq!(agent.poll(), [Signal::Conversation("a".into())]);
    agent.append("projects/p/a.jsonl", &lines[20..]);
    assert_eq!(agent.poll()[1..], turn("Go"));

    agent.append("projects/p/a.jsonl", &format!("{}\n", "x".repeat(6 << 20)));
    agent.write("projects/p/a.jsonl", &claude_turn("On", 1));
    assert_eq!(agent.poll(), [], "one poll reads only a part");
    let signals: Vec<_> = (0..5).flat_map(|_| agent.poll()).collect();
    assert_eq!(signals[1..], turn("On"));
}

#[test]
fn codex_is_heard_only_in_a_transcript_of_its_own_folder_and_screen() {
    let mut agent = Agent::start("codex");
    let here = agent.home.path().canonicalize().unwrap();
    let event = |payload| json!({"type": "event_msg", "payload": payload});
    for (id, dir, source) in [
        ("own", &*here, json!("cli")),
        ("elsewhere", Path::new("/"), json!("cli")),
        ("print", &*here, json!("exec")),
        ("subagent", &*here, json!({"subagent": "review"})),
    ] {
        let entries = [
            json!({"type": "session_meta", "payload": {"id": id, "cwd": dir, "source": source}}),
            event(json!({"type": "user_message", "message": id})),
            event(json!({"type": "task_complete", "last_agent_message": "Done"})),
        ];
        agent.write(&format!("sessions/2026/01/02/rollout-{id}.jsonl"), &entries);
    }
    let signals = agent.poll();
    assert_eq!(signals[0], Signal::Conversation("own".into()));
    assert_eq!(signals[1..], turn("own"));
}

#[test]
fn a_turn_from_before_the_run_is_told_if_this_process_is_still_in_it() {
    let event = |payload| json!({"type": "event_msg", "payload": payload});
    let [began, ended] = ["task_started", "task_complete"].map(|name| event(json!({"type": name})));
    let spent =
        event(json!({"type": "token_count", "info": {"total_token_usage": {"input_tokens": 1}}}));
    let filler = json!({"type": "response_item", "payload": "x".repeat(2 << 20)});
    for (history, is_this_process, is_running) in [
        (vec![began.clone()], true, true),
        (vec![began.clone(), filler, spent.clone()], true, true),
        (vec![began.clone(), spent, ended.clone()], true, false),
        (vec![began], false, false),
    ] {
        let mut agent = Agent::start("codex");
        let here = agent.home.path().canonicalize().unwrap();
        let header =
            json!({"type": "session_meta", "payload": {"id": "a", "cwd": here, "source": "cli"}});
        let (file, run_began) = (
            "sessions/2026/01/02/rollout-a.jsonl",
            agent.clock + Period::seconds(1),
        );
        if !is_this_process {
            agent.clock = Timestamp::UNIX_EPOCH;
        }
        agent.write(file, &[vec![header], history].concat());
        (agent.witness.history_ends, agent.clock) = (run_began, run_began);
        assert_eq!(agent.poll().contains(&Signal::TurnBegan), is_running);
        agent.write(file, std::slice::from_ref(&ended));
        assert_eq!(agent.poll().contains(&Signal::TurnEnded), is_running);
    }
}

/// A project with `conf/own.json`, and a program named `claude` that only prints its help and its version.
struct Project(tempfile::TempDir);

impl Project {
    fn new(help: &str, version: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        let script = format!("case $1 in --help) echo '  {help}' ;; *) echo {version} ;; esac");
        project.write("claude", &script);
        project.write(
            "conf/own.json",
            r#"{"permissions": {"deny": ["Edit(/locked/**)"]}}"#,
        );
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn json(&self, name: &str) -> Value {
        AgentConfig::read_file(&self.path(name)).unwrap()
    }

    /// The wiring, whose `argv` has only what follows the program.
    fn wire(&self, arguments: &str, figures: bool, start: AgentStart) -> Wiring {
        let root = self.path("").display().to_string();
        let command = format!("/bin/sh {root}claude {arguments}");
        let mut wiring = wire(&WiringRequest {
            has_tasks: false,
            argv: &shlex::split(&command).unwrap(),
            env: &[("CLAUDE_CONFIG_DIR", format!("{root}home"))],
            profile: &Profiles::built_in().get("claude").unwrap(),
            dir: &self.path(""),
            private_dir: &self.path("job"),
            hooks: true,
            figures,
            start,
        })
        .unwrap();
        let own = wiring.argv[2..].iter().map(|it| it.replace(&root, ""));
        wiring.argv = own.collect();
        wiring
    }
}

const PLUGINS: &str = "--plugin-dir <path>";

fn events(settings: &Value) -> Vec<&str> {
    let events = settings["hooks"].as_object().unwrap();
    events.keys().map(String::as_str).collect()
}

#[test]
fn a_plugin_carries_the_hooks_and_the_users_settings_flag_is_left_alone() {
    let project = Project::new(PLUGINS, "2.1.196");
    let wiring = project.wire("--settings conf/own.json", false, AgentStart::First);
    assert_eq!(
        wiring.argv,
        ["--settings", "conf/own.json", "--plugin-dir=job/plugin"]
    );
    let hooks = project.json("job/plugin/hooks/hooks.json");
    assert!(events(&hooks).contains(&"StopFailure") && !events(&hooks).contains(&"Interrupt"));
    assert!(wiring.figures.tokens.is_ok() && wiring.figures.quota.is_err());
}

#[test]
fn a_version_without_plugins_gets_a_copy_whose_rules_mean_the_same() {
    let project = Project::new("--settings <file>", "1.0.98");
    let wiring = project.wire("--settings=conf/own.json -- Go", false, AgentStart::First);
    assert_eq!(
        wiring.argv,
        ["--settings", "job/agent-settings.json", "--", "Go"]
    );
    let copy = project.json("job/agent-settings.json");
    let rule = format!("Edit(/{})", project.path("conf/locked/**").display());
    assert_eq!(copy["permissions"]["deny"], json!([rule]));
    assert_eq!(
        events(&copy),
        ["SessionStart", "UserPromptSubmit", "Stop", "Notification"]
    );
}

#[test]
fn our_status_line_shows_the_one_that_the_user_would_have_seen() {
    let project = Project::new(PLUGINS, "2.1.358");
    let line =
        |command| json!({"statusLine": {"type": "command", "command": command, "padding": 1}});
    project.write("home/settings.json", &line("echo weaker").to_string());
    project.write(
        ".claude/settings.json",
        &line("sed s/a/b/ # mine").to_string(),
    );
    let wiring = project.wire("--settings '{\"model\": \"big\"}'", true, AgentStart::First);
    assert_eq!(
        (wiring.figures.cost, wiring.figures.quota),
        (Ok(()), Ok(()))
    );
    let settings: Value = serde_json::from_str(wiring.argv.last().unwrap()).unwrap();
    assert!(settings["model"] == "big" && settings["statusLine"]["padding"] == 1);

    // Here the hook's own program is missing, which must not keep the user's line from showing.
    let own = std::env::current_exe().unwrap();
    let command = settings["statusLine"]["command"].as_str().unwrap();
    let command = command.replace(own.to_str().unwrap(), "/gone");
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "echo '{a}' | /bin/sh -c \"$0\"", &command]);
    assert_eq!(shell.output().unwrap().stdout, b"{b}\n");
}

#[test]
fn the_quota_is_not_promised_when_the_status_line_cannot_run() {
    let project = Project::new(PLUGINS, "2.1.358");
    project.write(
        "conf/box.json",
        r#"{"sandbox": {"filesystem": {"denyRead": ["./keys"]}}}"#,
    );
    let wiring = project.wire("--settings conf/box.json", true, AgentStart::First);
    assert_eq!(wiring.argv[..2], ["--settings", "conf/box.json"]);
    assert!(wiring.figures.quota.unwrap_err().contains("./keys"));

    project.write("home/settings.json", r#"{"disableAllHooks": true}"#);
    let wiring = project.wire("", true, AgentStart::First);
    assert!(
        wiring
            .figures
            .quota
            .unwrap_err()
            .contains("disableAllHooks")
    );
}

#[test]
fn only_a_conversation_that_has_a_transcript_is_resumed() {
    let project = Project::new("--verbose", "2.1.358");
    project.write("home/settings.json", r#"{"disableAllHooks": true}"#);
    project.write("home/projects/p/known.jsonl", "");
    for (id, argv, resumed) in [
        ("known", "--verbose --resume known", true),
        ("unknown", "--verbose Go", false),
        ("../p/known", "--verbose Go", false),
    ] {
        let start = AgentStart::Again(Some(id));
        let wiring = project.wire("--session-id first --verbose Go", false, start);
        assert_eq!((&*wiring.argv.join(" "), wiring.resumed), (argv, resumed));
    }
}
