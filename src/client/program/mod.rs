//! Programs that speak in lines on a pipe: coding agents and MCP servers.

mod at_exit;
mod credentials;
mod environment;
mod pipe;
mod process;

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

pub(super) use pipe::{Lines, Pipe, Running};

use super::network;
use crate::error::Error;
use crate::secrets::Secrets;

/// How long a handshake or a call may take, unless the user says otherwise.
pub(super) const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

/// A program to start, and its arguments. No shell reads them.
///
/// Of the host's environment it gets only a small safe set: the path, the home, the user, the locale and the like.
#[derive(Clone)]
pub struct Program {
    argv: Vec<OsString>,
    folder: Option<PathBuf>,
    environment: Vec<environment::Variable>,
}

pub(super) struct CommandText {
    pub path: String,
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
}

impl Program {
    /// The first word is the program: a path, or a name that the host's `PATH` has.
    pub fn new(argv: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { argv: argv.into_iter().map(Into::into).collect(), folder: None, environment: Vec::new() }
    }

    /// Has it run in this folder, and not in the host's.
    pub fn in_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Gives it these variables too.
    pub fn with_environment(
        mut self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        self.environment.extend(variables.into_iter().map(|(name, value)| (name.into(), Some(value.into()))));
        self
    }

    /// Passes on the host's own variables of these names. The name `*` passes on all.
    pub fn passing_on(mut self, names: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.environment.extend(names.into_iter().map(|name| (name.into(), None)));
        self
    }

    pub(super) fn absolute_folder(&self) -> Result<PathBuf, Error> {
        let folder = self.folder.as_deref().unwrap_or(Path::new("."));
        let found = std::path::absolute(folder).ok().filter(|folder| folder.is_dir());
        found.ok_or_else(|| Error::invalid_argument(format!("there is no folder `{}`", folder.display())))
    }

    pub(super) fn start(&self) -> Result<(Running, Lines), Error> {
        let (program, arguments) =
            self.argv.split_first().ok_or_else(|| Error::invalid_argument("no program is named"))?;
        // Its hook is what tells the child of a later fork to leave the program alone.
        network::get()?;
        let name = program.to_string_lossy();
        let started = self.command(program, arguments).and_then(|command| {
            let secrets = credentials::secrets_of(&command, &self.environment);
            pipe::start(&name, command, secrets)
        });
        started.map_err(|error| error.within(format_args!("cannot start `{name}`")))
    }

    /// Describes it for a coding agent, which starts it with an environment of its own.
    pub(super) fn for_another_host(&self) -> Result<(CommandText, Secrets), Error> {
        let (program, arguments) =
            self.argv.split_first().ok_or_else(|| Error::invalid_argument("no program is named"))?;
        let command = self.command(program, arguments).map_err(|error| error.within(program.display()))?;
        let text = |it: &OsStr| {
            it.to_str()
                .map(String::from)
                .ok_or_else(|| Error::invalid_argument("a program for an agent must be named in UTF-8"))
        };
        let mut variables = Vec::new();
        for (name, value) in command
            .get_envs()
            .filter(|(name, _)| !environment::is_safe(name) || self.environment.iter().any(|it| it.0 == *name))
        {
            variables.push((text(name)?, text(value.unwrap_or_default())?));
        }
        let arguments = command.get_args().map(text).collect::<Result<_, _>>()?;
        let described = CommandText { path: text(command.get_program())?, arguments, variables };
        Ok((described, credentials::secrets_of(&command, &self.environment)))
    }

    fn command(&self, program: &OsStr, arguments: &[OsString]) -> Result<Command, Error> {
        // Looked up here, so that neither the program's own folder nor its own `PATH` changes which one runs.
        #[cfg(unix)]
        let program = which::which(program)
            .ok()
            .and_then(|path| std::path::absolute(path).ok())
            .ok_or_else(|| Error::invalid_argument("there is no such program, or it is not executable"))?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if self.folder.is_some() {
            command.current_dir(self.absolute_folder()?);
        }
        command.env_clear().envs(environment::with_safe_set(&self.environment));
        Ok(command)
    }
}

/// The arguments and the environment may hold keys.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("name", &self.argv.first()).finish_non_exhaustive()
    }
}
