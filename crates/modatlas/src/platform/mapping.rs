//! Large buffers, which the system hands out in huge pages and really takes back.

use std::alloc::{Layout, handle_alloc_error};
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions};

use super::room;

pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// For memory that is still untouched, and will be written in full.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "faulting memory in 4 KiB at a time takes longer than filling it")]
fn prefer_huge_pages(memory: &mut [u8]) {
    let Some(aligned) =
        memory.get_mut(memory.as_ptr().align_offset(HUGE_PAGE)..).filter(|aligned| aligned.len() >= HUGE_PAGE)
    else {
        return;
    };
    // SAFETY: the range lies within `memory`, and this advice changes no byte of it.
    unsafe { libc::madvise(aligned.as_mut_ptr().cast(), aligned.len() / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_: &mut [u8]) {}

/// Zeros, all of which are about to be written over.
pub(crate) async fn zeroed<T: Pod>(length: usize) -> Vec<T> {
    let mut memory = bytemuck::zeroed_vec(length);
    prefer_huge_pages(bytemuck::cast_slice_mut(&mut memory));
    memory
}

/// Zeroed memory that returns to the system when it is dropped, as the heap's may not.
pub(crate) struct Mapped {
    mapping: MmapMut,
    usable: Range<usize>,
}

impl Mapped {
    pub fn new(length: usize) -> Self {
        // Room to start on a huge page's boundary. What is never touched costs nothing, unless the
        // address space is capped.
        let slack = if length >= HUGE_PAGE && room::address_space_cap().is_none() { HUGE_PAGE } else { 0 };
        let mut options = MmapOptions::new();
        if slack == 0 {
            // One call is cheaper than a fault for each 4 KiB.
            options.populate();
        }
        let out_of_memory = |_| handle_alloc_error(Layout::new::<[u8; HUGE_PAGE]>());
        let mut mapping = options.len(length + slack).map_anon().unwrap_or_else(out_of_memory);
        let start = if slack > 0 { mapping.as_ptr().align_offset(HUGE_PAGE) } else { 0 };
        prefer_huge_pages(&mut mapping[start..start + length]);
        // The first fault is slow, and is taken now, while the caller holds no lock.
        mapping[start] = std::hint::black_box(0);
        Self { mapping, usable: start..start + length }
    }
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.mapping[self.usable.clone()]
    }
}

impl DerefMut for Mapped {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.mapping[self.usable.clone()]
    }
}
