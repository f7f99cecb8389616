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
#[derive(Clone)]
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
        Ok(Self([path].into_iter().chain(arguments.iter().map(|argument| argument.as_ref().to_owned())).collect()))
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

    /// The median of each round's ratio, which a drifting machine disturbs least.
    pub fn time_over(&self, other: &Self) -> f64 {
        median(self.0.iter().zip(&other.0).map(|(own, other)| own.milliseconds / other.milliseconds))
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.0[0].json[key].as_f64()
    }
}

/// Runs the programs in turn, `runs` times after one round that fills the system's file cache.
/// `before` is called with each program's place just before it runs.
pub fn rounds(programs: &[Program], runs: usize, mut before: impl FnMut(usize)) -> Result<Vec<Series>> {
    let mut all: Vec<_> = programs.iter().map(|_| Series(Vec::new())).collect();
    for round in 0..=runs {
        for (place, (program, series)) in programs.iter().zip(&mut all).enumerate() {
            before(place);
            series.0.extend(Some(program.run()?).filter(|_| round > 0));
        }
    }
    Ok(all)
}
