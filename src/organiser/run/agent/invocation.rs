//! A command as data, so that what `--dry-run` shows is what runs.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{fmt, io};

use itertools::Itertools;

use crate::base::process;
use crate::base::words::shell_word;

pub struct Invocation {
    program: Program,
    arguments: Vec<String>,
    variables: Vec<(String, Variable)>,
}

enum Program {
    Named(&'static str),
    ShellLine(String),
}

enum Variable {
    Set(OsString),
    /// It may hold a key, so it is never shown.
    Secret(String),
    Unset,
}

impl Invocation {
    pub fn of_program(name: &'static str) -> Self {
        Self { program: Program::Named(name), arguments: Vec::new(), variables: Vec::new() }
    }

    pub fn of_shell_line(line: &str) -> Self {
        let program = Program::ShellLine(line.to_owned());
        Self { program, arguments: Vec::new(), variables: Vec::new() }
    }

    pub fn args<const N: usize>(&mut self, arguments: [&str; N]) -> &mut Self {
        self.arguments.extend(arguments.map(str::to_owned));
        self
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) -> &mut Self {
        self.variables.push((name.to_owned(), Variable::Set(value.into())));
        self
    }

    pub fn set_secret(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), Variable::Secret(value.to_owned())));
    }

    pub fn unset(&mut self, name: &str) {
        self.variables.push((name.to_owned(), Variable::Unset));
    }

    pub fn shell_line(&self) -> Option<&str> {
        match &self.program {
            Program::Named(_) => None,
            Program::ShellLine(line) => Some(line),
        }
    }

    /// Fails if the program is not installed.
    pub fn command_in(&self, folder: &Path) -> io::Result<Command> {
        let mut command = match &self.program {
            Program::Named(name) => process::program(name)?,
            Program::ShellLine(line) => process::shell(line),
        };
        command.args(&self.arguments).current_dir(folder);
        // These two would tell the agent where the skill and its cases are.
        command.env("PWD", folder).env_remove("OLDPWD");
        for (name, variable) in &self.variables {
            match variable {
                Variable::Set(value) => command.env(name, value),
                Variable::Secret(value) => command.env(name, value),
                Variable::Unset => command.env_remove(name),
            };
        }
        Ok(command)
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let variables = self.variables.iter().filter_map(|(name, variable)| match variable {
            Variable::Set(value) => Some(format!("{name}={}", shell_word(value.display()))),
            Variable::Secret(_) => Some(format!("{name}=…")),
            Variable::Unset => None,
        });
        let program = match &self.program {
            Program::Named(name) => name,
            Program::ShellLine(line) => line.as_str(),
        };
        let arguments = self.arguments.iter().map(shell_word);
        formatter.write_str(&variables.chain([program.to_owned()]).chain(arguments).join(" "))
    }
}
