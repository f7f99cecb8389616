//! All that depends on the machine: threads, clocks, mapped memory, C libraries and `unsafe`.
//!
//! Another target needs another form of these files, and of no others.

pub(crate) mod clock;
pub(crate) mod codec;
pub(crate) mod disk;
#[cfg(feature = "compress")]
pub(crate) mod encoders;
pub(crate) mod memory;
pub(crate) mod room;
pub(crate) mod simd;
pub(crate) mod stamp;
pub(crate) mod workers;

#[cfg(target_endian = "big")]
compile_error!("texels are handled as little-endian words");
