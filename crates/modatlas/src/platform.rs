//! All that depends on the machine: threads, clocks, files, mapped memory, C libraries and `unsafe`.
//!
//! Another target needs another form of these files, and of no others. The browser's are in `web/`.

#[cfg_attr(target_family = "wasm", path = "platform/web/clock.rs")]
pub(crate) mod clock;
#[cfg_attr(all(feature = "libdeflate", not(target_family = "wasm")), path = "platform/libdeflate.rs")]
pub(crate) mod codec;
#[cfg_attr(target_family = "wasm", path = "platform/web/disk.rs")]
pub(crate) mod disk;
pub(crate) mod edition;
#[cfg(not(target_family = "wasm"))]
mod links;
#[cfg_attr(target_family = "wasm", path = "platform/web/mapping.rs")]
pub(crate) mod mapping;
pub(crate) mod memory;
pub(crate) mod pace;
#[cfg_attr(target_family = "wasm", path = "platform/web/room.rs")]
pub(crate) mod room;
pub(crate) mod simd;
pub(crate) mod stamp;
pub(crate) mod workers;

/// What the plugin needs of it.
pub(crate) mod shared {
    #[cfg(target_family = "wasm")]
    pub use super::disk::{StoredFile, mark_saved, restore_files, unsaved_files};
    pub use super::edition::program_edition;
    pub use super::pace::{block_on, pause, pause_before_pass, within};
    pub use super::room::{IS_PHONE, machine_memory};
}

/// Without them nothing can wait either, since the one thread must return to the browser.
pub(crate) const HAS_THREADS: bool = !cfg!(target_family = "wasm");

#[cfg(target_endian = "big")]
compile_error!("texels are handled as little-endian words");
