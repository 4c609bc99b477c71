//! Feeding and draining a child from one thread, without ever blocking on it.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::ioctl_fionbio;

/// Our ends of a child's pipes. Each is `None` once it is closed.
pub struct Pipes<'a> {
    stdin: Option<PipeWriter>,
    unwritten: &'a [u8],
    output: Option<PipeReader>,
    stdout: Option<PipeReader>,
    buffer: Vec<u8>,
}

pub enum OutputPipe {
    Output,
    SeparateStdout,
}

impl<'a> Pipes<'a> {
    /// Stdout and stderr share a pipe unless told otherwise, which keeps their order.
    pub fn attach(
        command: &mut Command,
        input: &'a [u8],
        separate_stdout: bool,
    ) -> io::Result<Self> {
        let (output, writer) = reading_pipe()?;
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        let mut pipes = Self {
            stdin: None,
            unwritten: input,
            output: Some(output),
            stdout: None,
            buffer: vec![0; 64 << 10],
        };
        if separate_stdout {
            let (reader, writer) = reading_pipe()?;
            command.stdout(writer);
            pipes.stdout = Some(reader);
        }
        if !input.is_empty() {
            let (reader, writer) = io::pipe()?;
            ioctl_fionbio(&writer, true)?;
            command.stdin(reader);
            pipes.stdin = Some(writer);
        }
        Ok(pipes)
    }

    pub fn are_drained(&self) -> bool {
        self.output.is_none() && self.stdout.is_none()
    }

    /// Waits up to `patience` for a pipe to be ready, then serves each once. Returns the count of bytes read.
    pub fn pump(
        &mut self,
        patience: Duration,
        mut receive: impl FnMut(OutputPipe, &[u8]),
    ) -> usize {
        self.wait(patience);
        self.feed();
        let mut total = 0;
        for (pipe, stream) in [
            (&mut self.output, OutputPipe::Output),
            (&mut self.stdout, OutputPipe::SeparateStdout),
        ] {
            match pipe.as_mut().map(|pipe| pipe.read(&mut self.buffer)) {
                Some(Ok(count @ 1..)) => {
                    receive(stream, &self.buffer[..count]);
                    total += count;
                }
                Some(Err(error)) if is_passing(&error) => {}
                _ => *pipe = None,
            }
        }
        total
    }

    fn wait(&self, patience: Duration) {
        let readers = self
            .output
            .iter()
            .chain(&self.stdout)
            .map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let mut pipes: Vec<_> = readers
            .chain(
                self.stdin
                    .iter()
                    .map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
            )
            .collect();
        if pipes.is_empty()
            || poll(
                &mut pipes,
                Some(&Timespec::try_from(patience).unwrap_or_default()),
            )
            .is_err()
        {
            std::thread::sleep(patience);
        }
    }

    fn feed(&mut self) {
        match self.stdin.as_mut().map(|pipe| pipe.write(self.unwritten)) {
            Some(Ok(count)) if count < self.unwritten.len() => {
                self.unwritten = &self.unwritten[count..]
            }
            Some(Err(error)) if is_passing(&error) => {}
            _ => self.stdin = None,
        }
    }
}

fn reading_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    ioctl_fionbio(&reader, true)?;
    Ok((reader, writer))
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
