//! The `barline` command. Each subcommand is a module with its `Args` and a `run`.
//!
//! The exit code is 0 for success, 1 when a subcommand that judges something finds a fault, and 2 for bad input.

mod completions;
#[allow(dead_code)]
mod output_file;
mod terminal;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The exit code for whatever kept a subcommand from doing its job. clap uses the same one.
const BAD_INPUT: u8 = 2;

/// Interactive game music that lands on the right sample of the right bar.
#[derive(Parser)]
#[command(name = "barline", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print a script that completes this command in a shell
    Completions(completions::Args),
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Completions(args) => completions::run(args),
    }
}

fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        // Whoever closed the pipe, such as `head`, has what it wanted.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let _ = writeln!(io::stderr(), "error: {}", terminal::printable(&format!("{error:#}")));
        ExitCode::from(BAD_INPUT)
    })
}
