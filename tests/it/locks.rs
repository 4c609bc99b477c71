//! Directory locks between real processes.

use rustix::process::Signal;
use serde_json::Value;

use crate::support::background::{Background, eventually};
use crate::support::{Answer, World};

fn world() -> World {
    let world = World::new();
    for dir in ["work/a/b", "work/a/c", "work/z"] {
        std::fs::create_dir_all(world.path(dir)).unwrap();
    }
    world
}

fn locks(world: &World) -> Vec<Value> {
    world.codeman(&["locks", "--json"], "").json_lines()
}

fn try_lock(world: &World, dir: &str) -> Answer {
    world.codeman(
        &[
            "exec",
            "--lock",
            dir,
            "--lock-wait",
            "0",
            "--shell",
            "echo ran",
        ],
        "",
    )
}

/// Returns once the command holds `dir`. It runs `then` after the file `go` appears.
fn hold(world: &World, dir: &str, then: &str) -> Background {
    let line = format!(
        "touch held-$PPID; while kill -0 $PPID && ! test -e go; do sleep 0.02; done; {then}"
    );
    let exec = Background::start(
        world
            .command("codeman")
            .args(["exec", "--lock", dir, "--shell", &line]),
    );
    eventually("the lock is held", || {
        world.path(&format!("work/held-{}", exec.pid())).exists()
    });
    exec
}

/// Returns once the command is in the queue for `dir`. In its turn it adds `name` to the file `order`.
fn queue(world: &World, dir: &str, name: &str) -> Background {
    let line = format!("echo {name} >>order");
    let exec = Background::start(
        world
            .command("codeman")
            .args(["exec", "--lock", dir, "--shell", &line]),
    );
    eventually("it waits", || {
        locks(world)
            .iter()
            .any(|lock| lock["pid"] == exec.pid() && lock["waiting"] == true)
    });
    exec
}

#[test]
fn a_lock_keeps_out_its_ancestors_and_descendants_by_any_name() {
    let world = world();
    std::os::unix::fs::symlink(world.path("work/a/b"), world.path("work/link")).unwrap();
    let holder = hold(&world, "a", "");
    let who = format!(
        "{} is locked by pid {} (exec ",
        world.path("work/a").display(),
        holder.pid()
    );
    for dir in [".", "a", "a/b", "link", "z/../a/"] {
        let answer = try_lock(&world, dir);
        answer.assert_refused(&who);
        assert_eq!(answer.stdout, "");
    }
    assert_eq!(try_lock(&world, "z").stdout, "ran\n");
    assert!(world.codeman(&["locks"], "").stdout.starts_with(&who));
    world
        .codeman(&["exec", "--lock", "a", "--lock-wait", "100ms", "env"], "")
        .assert_refused("raise --lock-wait");

    world.write("work/go", "");
    assert_eq!(holder.finish().code, 0);
    assert_eq!((locks(&world).len(), try_lock(&world, "a").code), (0, 0));
}

#[test]
fn waiters_go_in_the_order_in_which_they_came() {
    let world = world();
    let _holder = hold(&world, "a/b", "");
    // Nobody holds a/c, but a wider request came first.
    let waiters = [("a", "1"), ("a/c", "2"), (".", "3"), ("a/b", "4")]
        .map(|(dir, name)| queue(&world, dir, name));
    try_lock(&world, "z").assert_refused("is awaited by");
    world.write("work/go", "");
    for answer in waiters.map(Background::finish) {
        assert!(
            answer.code == 0 && answer.stderr.contains("waiting up to 1h"),
            "{answer:?}"
        );
    }
    assert_eq!(world.read("work/order"), "1\n2\n3\n4\n");
}

#[test]
fn contenders_never_overlap() {
    let world = world();
    let line = "echo in >>order; sleep 0.01; echo out >>order";
    let start = |dir| {
        Background::start(
            world
                .command("codeman")
                .args(["exec", "--lock", dir, "--shell", line]),
        )
    };
    let contenders: Vec<_> = [".", "a", "a/b"].repeat(4).into_iter().map(start).collect();
    contenders
        .into_iter()
        .for_each(|contender| assert_eq!(contender.finish().code, 0));
    assert_eq!(world.read("work/order"), "in\nout\n".repeat(12));
}

#[test]
fn the_dead_and_the_cancelled_hold_nobody_up() {
    let world = world();
    let holder = hold(&world, "a", "");
    let [killed, cancelled, last] =
        ["killed", "cancelled", "last"].map(|name| queue(&world, "a", name));
    killed.signal(Signal::KILL);
    cancelled.signal(Signal::TERM);
    assert_eq!((killed.finish().code, cancelled.finish().code), (-1, 143));
    holder.signal(Signal::KILL);
    holder.finish();
    assert_eq!(
        (last.finish().code, world.read("work/order").as_str()),
        (0, "last\n")
    );
    assert_eq!(
        world
            .path("home/.local/state/codeman/locks")
            .read_dir()
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn a_command_re_enters_its_locks_past_the_queue() {
    let world = world();
    let inner = "codeman exec --lock-wait 0 --lock";
    let holder = hold(
        &world,
        "a",
        &format!("{inner} z {inner} a/b {inner} a --shell 'echo inner >>order'"),
    );
    let waiter = queue(&world, "a", "waiter");
    world.write("work/go", "");
    assert_eq!((holder.finish().code, waiter.finish().code), (0, 0));
    assert_eq!(world.read("work/order"), "inner\nwaiter\n");
}

#[test]
fn only_the_run_that_holds_a_lock_re_enters_it() {
    let world = world();
    let _holder = hold(&world, "a", "");
    let as_run = |id: &str| {
        let mut command = world.command("codeman");
        command
            .env("CODEMAN_RUN", id)
            .args(["exec", "--lock", "a/b", "--lock-wait", "0", "env"]);
        command.output().unwrap().status.code()
    };
    assert_eq!(
        (
            as_run(locks(&world)[0]["owner"].as_str().unwrap()),
            as_run("another")
        ),
        (Some(0), Some(2))
    );
}

#[test]
fn force_frees_overlapping_locks_only_and_ends_no_process() {
    let world = world();
    let (forced, other) = (hold(&world, "a/b", "echo alive"), hold(&world, "z", ""));
    let waiter = queue(&world, "a", "waiter");
    let taken = world.codeman(&["locks", "--json", "--force", "a"], "");
    assert_eq!(taken.json()["pid"], forced.pid());
    assert_eq!(waiter.finish().code, 0);
    assert_eq!(world.codeman(&["locks", "--force", "a"], "").code, 1);

    std::fs::remove_dir(world.path("work/z")).unwrap();
    assert_eq!(
        world
            .codeman(&["locks", "--json", "--force", "z"], "")
            .json()["pid"],
        other.pid()
    );
    world.write("work/go", "");
    assert_eq!(forced.finish().stdout, "alive\n");
}

#[test]
fn a_lock_that_cannot_be_judged_starts_nothing() {
    let world = world();
    try_lock(&world, "missing").assert_refused("the folder missing");
    let record = world.write(
        "home/.local/state/codeman/locks/lock-new.json",
        r#"{"version": 2}"#,
    );
    let live = std::fs::File::open(record).unwrap();
    live.lock().unwrap();
    try_lock(&world, "a").assert_refused("another version of codeman");
    live.unlock().unwrap();
    assert_eq!(try_lock(&world, "a").stdout, "ran\n");
}
