//! The terminal, while `play` has it. It is given back as it was on any return, error or panic.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, panic, thread};

use anyhow::{Result, bail};
use crossterm::event::{self, Event, KeyEvent, KeyEventKind};
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};

use super::row::Row;

pub struct Screen {
    events: Receiver<Event>,
    /// What each row shows now. Only rows that change are sent, so a slow link keeps up.
    shown: Vec<String>,
}

impl Screen {
    /// Whether there is someone to press keys, and a terminal that can be drawn on.
    pub fn is_there() -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal() && !env::var("TERM").is_ok_and(|name| name == "dumb")
    }

    pub fn open() -> Result<Screen> {
        let (sender, events) = mpsc::channel();
        let screen = Screen { events, shown: Vec::new() };
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        // A read may never return once the terminal has gone, so it has a thread that can be left behind.
        thread::spawn(move || std::iter::from_fn(|| event::read().ok()).try_for_each(|event| sender.send(event)));
        Ok(screen)
    }

    /// The keys that have been pressed, waiting this long for the first.
    pub fn keys(&mut self, wait: Duration) -> Result<Vec<KeyEvent>> {
        let first = match self.events.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) => bail!("the terminal cannot be read"),
            first => first.ok(),
        };
        let mut keys = Vec::new();
        for event in first.into_iter().chain(self.events.try_iter()) {
            match event {
                Event::Key(key) if key.kind != KeyEventKind::Release => keys.push(key),
                Event::Resize(..) => self.shown.clear(),
                _ => {}
            }
        }
        Ok(keys)
    }

    /// The columns and the rows.
    pub fn size(&self) -> (usize, usize) {
        let (width, height) = terminal::size().ok().filter(|size| size.0 > 0 && size.1 > 0).unwrap_or((80, 24));
        (width.into(), height.into())
    }

    /// Shows one line on each row.
    pub fn draw(&mut self, lines: Vec<Row>) -> io::Result<()> {
        let rows: Vec<String> = lines.iter().map(Row::to_string).collect();
        let mut commands = Vec::new();
        for (row, text) in (0..=u16::MAX).zip(&rows) {
            if self.shown.get(usize::from(row)) != Some(text) {
                queue!(commands, cursor::MoveTo(0, row), Print(text), Clear(ClearType::UntilNewLine))?;
            }
        }
        self.shown = rows;
        io::stdout().write_all(&commands)?;
        io::stdout().flush()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        // If these fail, the terminal has gone.
        let _ = execute!(io::stdout(), cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
