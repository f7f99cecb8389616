//! Timing whole processes, and printing tables.

use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::Result;

pub const MIB: f64 = (1 << 20) as f64;

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub fn table(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// A program of this workspace, from the folder that this one is in.
pub struct Program(Vec<OsString>);

pub struct Run {
    pub milliseconds: f64,
    pub peak_bytes: f64,
    /// `Null` if it printed no JSON.
    pub json: serde_json::Value,
}

impl Program {
    pub fn new(name: &str, arguments: &[&dyn AsRef<OsStr>]) -> Result<Self> {
        let path = std::env::current_exe()?.with_file_name(name).into_os_string();
        Ok(Self(vec![path]).with(arguments))
    }

    pub fn with(&self, more: &[&dyn AsRef<OsStr>]) -> Self {
        Self(self.0.iter().cloned().chain(more.iter().map(|argument| argument.as_ref().to_owned())).collect())
    }

    pub fn run(&self) -> Result<Run> {
        let start = Instant::now();
        let output = Command::new("time")
            .args(["--format", "%M"])
            .args(&self.0)
            .output()
            .map_err(|error| format!("can't start GNU time: {error}"))?;
        let milliseconds = milliseconds(start.elapsed());
        let errors = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            return Err(format!("{:?} failed: {errors}", self.0).into());
        }
        let kibibytes: f64 = errors.lines().last().unwrap_or_default().parse()?;
        Ok(Run {
            milliseconds,
            peak_bytes: kibibytes * 1024.0,
            json: serde_json::from_slice(&output.stdout).unwrap_or_default(),
        })
    }
}

/// One contender's runs.
pub struct Series(pub Vec<Run>);

impl Series {
    pub fn milliseconds(&self) -> f64 {
        median(self.0.iter().map(|run| run.milliseconds))
    }

    pub fn peak_bytes(&self) -> f64 {
        median(self.0.iter().map(|run| run.peak_bytes))
    }

    /// The median of each pair's ratio, which a drifting machine disturbs least.
    pub fn time_over(&self, other: &Self) -> f64 {
        median(self.0.iter().zip(&other.0).map(|(own, other)| own.milliseconds / other.milliseconds))
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.0[0].json[key].as_f64()
    }
}

pub type Step<'a> = &'a dyn Fn() -> Result;

pub const NOTHING: Step = &|| Ok(());

/// Runs two programs in turn, `runs` times after one pair that fills the system's file cache.
/// Each has a step that is taken just before it, and is not timed.
pub fn pairs(programs: [&Program; 2], runs: usize, steps: [Step; 2]) -> Result<[Series; 2]> {
    let run = |which: usize| steps[which]().and_then(|()| programs[which].run());
    let pair = |_| Ok((run(0)?, run(1)?));
    let (firsts, seconds) = (0..=runs).map(pair).collect::<Result<Vec<_>>>()?.into_iter().skip(1).unzip();
    Ok([Series(firsts), Series(seconds)])
}
