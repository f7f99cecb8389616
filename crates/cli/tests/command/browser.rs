//! Opening a report from disk in Chromium.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use serde_json::Value;

use crate::support::*;

pub const DESKTOP: u32 = 1200;
pub const PHONE: u32 = 360;

/// Writes the game's report, and runs `steps` on it: the body of an async function, which may use all of
/// `visitor.js`. Returns what that returns. An uncaught error, the report's too, fails the test.
pub fn visit(game: &Folder, width: u32, steps: &str) -> Value {
    visit_with(game, width, Flags::default(), steps)
}

#[derive(Default)]
pub struct Flags<'a> {
    pub report: &'a [&'a str],
    pub browser: &'a [&'a str],
}

pub fn visit_with(game: &Folder, width: u32, flags: Flags, steps: &str) -> Value {
    game.text(&[&["report", "--out", "out"], flags.report].concat());
    game.file("out/visitor.js", include_str!("browser/visitor.js"));
    game.file("out/steps.js", &format!("visit(async () => {{ {steps} }});"));
    let scripts = ["data", "visitor", "steps"].map(|name| format!(r#"<script src="{name}.js"></script>"#)).concat();
    let page =
        format!(r#"<!doctype html><meta charset="utf-8"><iframe width="{width}" height="640"></iframe>{scripts}"#);
    game.file("out/visit.html", &page);

    let started = chromium(game).args(flags.browser).spawn();
    let mut chromium = started.expect("this test needs `chromium` on PATH, or its path in CHROMIUM");
    let log = BufReader::new(chromium.stderr.take().unwrap());
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let outcome = |line: String| match line.split_once("SEEN ") {
            Some((_, seen)) => Some(Ok(seen.rsplit_once(" END")?.0.to_owned())),
            None => line.contains("\"Uncaught").then_some(Err(line)),
        };
        sender.send(log.lines().map_while(Result::ok).find_map(outcome))
    });
    // So that a hang fails the test.
    let seen = receiver.recv_timeout(Duration::from_secs(180));
    chromium.kill().unwrap();
    chromium.wait().unwrap();
    parse(&seen.expect("the page hung").expect("Chromium ended before the visit did").unwrap())
}

fn chromium(game: &Folder) -> Command {
    let mut chromium = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--window-size=1280,900"]);
    chromium.arg(format!("--user-data-dir={}", game.path("profile").display()));
    // Only the visitor needs this, to reach into the frame and to read the canvases back.
    chromium.arg("--allow-file-access-from-files");
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&game.path("out").metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg("--enable-logging=stderr").arg(game.path("out/visit.html")).stderr(Stdio::piped());
    chromium
}
