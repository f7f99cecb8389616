//! All that depends on the machine: threads, clocks, mapped memory, C libraries and `unsafe`.

pub(crate) mod memory;
pub(crate) mod workers;
