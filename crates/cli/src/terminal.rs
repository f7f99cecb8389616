//! Standard output and standard error. Text from mods passes through `printable` on its way here.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::builder::styling::Style;
use indicatif::{ProgressBar, ProgressStyle};
use modatlas::{Progress, printable};
use serde::Serialize;

use crate::error::Error;
use crate::json;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

/// Prints for people. Styles are dropped unless a terminal wants them.
pub fn print(text: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    send(anstream::stdout().lock(), text)
}

pub fn print_json(value: &impl Serialize) -> Result<(), Error> {
    send(io::stdout().lock(), |out| json::write(out, value))
}

/// As they are, so only where standard output is no terminal.
pub fn print_bytes(bytes: &[u8]) -> Result<(), Error> {
    send(io::stdout().lock(), |out| out.write_all(bytes))
}

fn send(stream: impl Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::new(stream);
    match content(&mut out).and_then(|()| out.flush()) {
        // A reader such as `head` has seen enough, which changes no verdict.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::Stdout(error)),
        _ => Ok(()),
    }
}

/// One line on standard error. If that is closed, there is nobody to tell.
pub fn remark(line: &dyn Display) {
    _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

pub fn complain(severity: &str, message: &dyn Display) {
    remark(&format_args!("{severity}: {message}"));
}

/// Shows `progress` while `work` runs, if standard error is a terminal.
pub fn with_progress_bar<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    const STEPS: u64 = 1000;
    let bar = ProgressBar::new(STEPS);
    if bar.is_hidden() {
        return work();
    }
    let style = ProgressStyle::with_template("Loading [{bar:40}] {percent:>3}%").expect("the template is valid");
    bar.set_style(style.progress_chars("=> "));
    thread::scope(|scope| {
        // Dropped when the work ends, however it does.
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
                bar.set_position((progress.fraction() * STEPS as f32) as u64);
            }
            bar.finish_and_clear();
        });
        work()
    })
}

/// One overlong cell doesn't widen its whole column.
pub fn column_width<'a>(least: &str, cells: impl Iterator<Item = &'a str>) -> usize {
    cells.map(|cell| printable(cell).chars().count()).filter(|&width| width <= 60).fold(least.len(), usize::max)
}
