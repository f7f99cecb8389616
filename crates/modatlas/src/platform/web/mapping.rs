//! Large buffers, on the heap: WebAssembly gives no memory back.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::pace::pause;

/// There are none. This is the size of a slab, which is cleared in one go.
pub(crate) const HUGE_PAGE: usize = 256 << 10;

/// The allocator would clear all of it at once, which for a page takes many frames.
pub(crate) async fn zeroed<T: Pod>(length: usize) -> Vec<T> {
    let mut memory = Vec::with_capacity(length);
    while memory.len() < length {
        pause().await;
        memory.resize(length.min(memory.len() + HUGE_PAGE), T::zeroed());
    }
    memory
}

/// Zeroed memory that is aligned for texels.
pub(crate) struct Mapped {
    words: Vec<u32>,
    length: usize,
}

impl Mapped {
    pub fn new(length: usize) -> Self {
        Self { words: vec![0; length.div_ceil(4)], length }
    }
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }
}

impl DerefMut for Mapped {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.length]
    }
}
