//! A running program's three pipes. Each has a thread, so that none can hold up another or the network.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{mpsc, watch};

use super::at_exit;
use super::process::Process;
use crate::decoder::DEFAULT_LIMIT;
use crate::error::{Error, ErrorKind};
use crate::runtime::clock;
use crate::runtime::process::{is_forked, start_thread};
use crate::runtime::waiting::lock;
use crate::secrets::Secrets;

/// How long the last output of a program is awaited. A process that left its group may keep the pipes open for ever.
const LAST_OUTPUT_PATIENCE: Duration = Duration::from_secs(1);
const LONGEST_LOG_LINE: usize = 4 << 10;
/// With this many bytes of replies unwritten, the program does not read its input, and gets no more of them.
const MOST_UNWRITTEN_REPLIES: usize = 4 << 20;

/// Keeps the program alive. Dropping it has the program ended in the background.
pub(crate) struct Running(pub Pipe);

/// The way to the program's input.
#[derive(Clone)]
pub(crate) struct Pipe {
    /// `None` closes the input.
    input: mpsc::UnboundedSender<Option<Line>>,
    shared: Arc<Shared>,
}

/// The lines of the program's output that begin with `{`. An error stands for one over the size limit.
pub(crate) struct Lines {
    lines: mpsc::Receiver<Result<String, Error>>,
    shared: Arc<Shared>,
}

struct Line {
    text: String,
    is_reply: bool,
}

struct Shared {
    name: String,
    process: Arc<Process>,
    secrets: Secrets,
    last_words: Mutex<String>,
    unwritten_replies: AtomicUsize,
    has_ended: watch::Sender<bool>,
    has_said_all: watch::Sender<bool>,
}

pub(super) fn start(name: &str, command: Command, secrets: Secrets) -> Result<(Running, Lines), Error> {
    clock::start()?;
    let refusal = |cause: io::Error| Error::invalid_argument(cause.to_string());
    let (input, to_write) = mpsc::unbounded_channel();
    let (has_ended, (started, start)) = (watch::Sender::new(false), std::sync::mpsc::channel());
    let (closer, end) = (input.downgrade(), has_ended.clone());
    let live = move || match Process::start(command) {
        Ok((process, stdin, stdout, stderr)) => {
            let process = Arc::new(process);
            at_exit::add(&process, Box::new(move || _ = closer.upgrade().map(|input| input.send(None))));
            _ = started.send(Ok((Arc::clone(&process), stdin, stdout, stderr)));
            process.watch();
            at_exit::remove(&process);
            end.send_replace(true);
        }
        Err(cause) => _ = started.send(Err(cause)),
    };
    start_thread("lbstream-pipe", live).map_err(refusal)?;
    let (process, stdin, stdout, stderr) =
        start.recv().unwrap_or_else(|cause| Err(io::Error::other(cause))).map_err(refusal)?;
    let (last_words, has_said_all, unwritten_replies) =
        (Mutex::default(), watch::Sender::new(false), AtomicUsize::new(0));
    let shared = Arc::new(Shared {
        name: name.into(),
        process,
        secrets,
        last_words,
        unwritten_replies,
        has_ended,
        has_said_all,
    });
    let (read, lines) = mpsc::channel(1);
    let running = Running(Pipe { input, shared: Arc::clone(&shared) });
    on_thread(&shared, move |shared| shared.write(stdin, to_write))
        .and_then(|()| on_thread(&shared, move |shared| shared.read(stdout, &read)))
        .and_then(|()| on_thread(&shared, move |shared| shared.log(stderr)))
        .map_err(refusal)?;
    Ok((running, Lines { lines, shared }))
}

/// With its signals blocked, a write to a dead program gives the thread an error and no SIGPIPE.
fn on_thread(shared: &Arc<Shared>, work: impl FnOnce(&Shared) + Send + 'static) -> io::Result<()> {
    let shared = Arc::clone(shared);
    start_thread("lbstream-pipe", move || work(&shared))
}

impl Shared {
    fn write(&self, mut stdin: ChildStdin, mut to_write: mpsc::UnboundedReceiver<Option<Line>>) {
        while let Some(Some(line)) = to_write.blocking_recv() {
            if stdin.write_all(line.text.as_bytes()).is_err() {
                return self.process.end_soon();
            }
            self.unwritten_replies.fetch_sub(if line.is_reply { line.text.capacity() } else { 0 }, Relaxed);
        }
    }

    /// Reads on when nobody listens any more, so that the program is never stuck in a write.
    fn read(&self, stdout: ChildStdout, lines: &mpsc::Sender<Result<String, Error>>) {
        let mut stdout = BufReader::new(stdout);
        while let Some((mut line, is_whole)) = next_line(&mut stdout, DEFAULT_LIMIT) {
            line.truncate(line.trim_end().len());
            line.drain(..line.len() - line.trim_start_matches('\u{FEFF}').trim_start().len());
            if !line.starts_with('{') {
                log::debug!("{}: {}", self.name, self.secrets.hide(&line));
            } else if is_whole {
                _ = lines.blocking_send(Ok(line));
            } else {
                let words = format!("`{}` wrote a line over the size limit of {DEFAULT_LIMIT} bytes", self.name);
                _ = lines.blocking_send(Err(Error::new(ErrorKind::Limit, words)));
            }
            if !is_whole {
                _ = stdout.skip_until(b'\n');
            }
        }
        self.process.wait(LAST_OUTPUT_PATIENCE);
    }

    fn log(&self, stderr: ChildStderr) {
        let mut stderr = BufReader::new(stderr);
        while let Some((line, is_whole)) = next_line(&mut stderr, LONGEST_LOG_LINE) {
            if !line.trim().is_empty() {
                let line = self.secrets.hide(line.trim());
                log::debug!("{}: {line}", self.name);
                *lock(&self.last_words) = line.to_string();
            }
            if !is_whole {
                _ = stderr.skip_until(b'\n');
            }
        }
        self.has_said_all.send_replace(true);
    }
}

/// Up to `limit` bytes of the next line, and whether that is all of it.
fn next_line(reader: &mut impl BufRead, limit: usize) -> Option<(String, bool)> {
    let mut line = Vec::new();
    reader.take(limit as u64 + 1).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
    let is_whole = line.len() <= limit || line.ends_with(b"\n");
    Some((String::from_utf8(line).unwrap_or_else(|bytes| String::from_utf8_lossy(bytes.as_bytes()).into()), is_whole))
}

impl Pipe {
    /// Never blocks. That a program has died shows in its lines.
    pub fn send(&self, json: String) {
        _ = self.input.send(Some(Line { text: json + "\n", is_reply: false }));
    }

    /// As `send`, for what the program itself can ask for without end.
    pub fn reply(&self, json: String) {
        let (text, unwritten) = (json + "\n", &self.shared.unwritten_replies);
        if unwritten.load(Relaxed) < MOST_UNWRITTEN_REPLIES {
            unwritten.fetch_add(text.capacity(), Relaxed);
            _ = self.input.send(Some(Line { text, is_reply: true }));
        }
    }

    #[cfg(feature = "mcp")]
    pub fn has_ended(&self) -> bool {
        *self.shared.has_ended.borrow()
    }

    pub fn name(&self) -> &str {
        &self.shared.name
    }

    pub fn secrets(&self) -> &Secrets {
        &self.shared.secrets
    }

    /// Why there are no more lines.
    pub async fn death(&self) -> Error {
        let Shared { name, process, last_words, has_said_all, .. } = &*self.shared;
        _ = tokio::time::timeout(LAST_OUTPUT_PATIENCE, has_said_all.subscribe().wait_for(|&has| has)).await;
        let last_words = lock(last_words);
        let colon = if last_words.is_empty() { "" } else { ": " };
        Error::new(ErrorKind::Service, format!("`{name}` {}{colon}{last_words}", process.ending()))
    }
}

impl Lines {
    /// `None` once the program has ended. Dropping the future loses no line.
    pub async fn next(&mut self) -> Option<Result<String, Error>> {
        let long_after_end = async {
            _ = self.shared.has_ended.subscribe().wait_for(|&has| has).await;
            tokio::time::sleep(LAST_OUTPUT_PATIENCE).await;
        };
        tokio::select! {
            biased;
            line = self.lines.recv() => line,
            () = long_after_end => None,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // The program is the parent's.
        if !is_forked() {
            _ = self.0.input.send(None);
            self.0.shared.process.end_soon();
        }
    }
}
