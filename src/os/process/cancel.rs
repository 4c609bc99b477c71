//! Asking a command or a wait to end early, from another thread or by a signal.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// Clones share one flag, which holds the number of the signal that set it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicUsize>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(SIGINT as usize, Ordering::SeqCst);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::SeqCst) != 0
    }

    /// What a shell would report for a process that died of the cause.
    pub fn exit_code(&self) -> u8 {
        128 | self.0.load(Ordering::SeqCst) as u8
    }
}

/// A child inherits an ignored signal, so a shell that survives its own HUP shows that we ignore it too.
/// This works on every system, where asking the kernel would need unsafe code.
fn ignores_hangup() -> bool {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "kill -HUP $$"]).env_clear();
    shell.stdin(Stdio::null()).stderr(Stdio::null());
    shell.status().is_ok_and(|status| status.success())
}

/// From now on, the signals that would end this process set the returned flag instead.
pub fn cancel_on_signals() -> Result<Cancel> {
    let cancel = Cancel::default();
    // A handler would undo `nohup`.
    let hangup = (!ignores_hangup()).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hangup) {
        signal_hook::flag::register_usize(signal, cancel.0.clone(), signal as usize)
            .context("cannot handle signals")?;
    }
    Ok(cancel)
}
