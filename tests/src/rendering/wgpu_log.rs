//! The draws that wgpu itself says it was given.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use log::{LevelFilter, Log, Metadata, Record};

static COUNTER: Counter = Counter(AtomicU32::new(0));

struct Counter(AtomicU32);

impl Log for Counter {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("wgpu_core")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) && record.args().to_string().starts_with("RenderPass::draw") {
            self.0.fetch_add(1, Relaxed);
        }
    }

    fn flush(&self) {}
}

pub fn draws_during(work: impl FnOnce()) -> u32 {
    _ = log::set_logger(&COUNTER);
    log::set_max_level(LevelFilter::Trace);
    work();
    log::set_max_level(LevelFilter::Off);
    COUNTER.0.swap(0, Relaxed)
}
