//! All that the shader reads about sprites, by address. On the device it is a texture, since WebGL2 has no storage buffers.

pub(super) mod device;

use std::ops::Range;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

pub(super) use self::device::{Texel, WIDTH};

/// The clock's. No span starts there, so it also stands for none.
pub(super) const CLOCK: u32 = 0;

/// Texels that one owner has, or that all with the same content share.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn addresses(self) -> Range<u32> {
        self.start..self.start + self.len
    }

    /// Few sizes, so that what is freed is used again.
    fn room(self) -> u32 {
        if self.len <= 16 { self.len } else { self.len.next_power_of_two() }
    }
}

pub(super) struct Heap {
    texels: Vec<Texel>,
    most: usize,
    used: usize,
    /// The starts of free spans, by their room.
    free: HashMap<u32, Vec<u32>>,
    /// With how many share each.
    shared: HashMap<Box<[Texel]>, (Span, u32)>,
    /// What the device lacks.
    written: Vec<Range<u32>>,
}

impl Heap {
    pub fn new(most_rows: u32) -> Self {
        // Addresses share their words with flags.
        let most = (most_rows as usize * WIDTH).min(1 << 26);
        let written = vec![Span { start: CLOCK, len: 1 }.addresses()];
        Self { texels: vec![[0; 4]], most, used: 1, free: default(), shared: default(), written }
    }

    /// The span is empty if there is no room.
    pub fn allocate(&mut self, len: usize) -> Span {
        let span = Span { start: self.texels.len() as u32, len: len.min(self.most + 1) as u32 };
        let (room, end) = (span.room(), self.texels.len() + span.room() as usize);
        let start = match self.free.get_mut(&room).and_then(Vec::pop) {
            Some(start) => start,
            None if len == 0 => return Span::default(),
            None if end > self.most => {
                error_once!("some sprites aren't drawn, since the device's largest texture can't describe so many");
                return Span::default();
            }
            None => {
                self.texels.resize(end, [0; 4]);
                span.start
            }
        };
        self.used += room as usize;
        let span = Span { start, ..span };
        // The device may hold anything there.
        self.get_mut(span.addresses());
        span
    }

    pub fn free(&mut self, span: Span) {
        if span.len > 0 {
            self.used -= span.room() as usize;
            self.free.entry(span.room()).or_default().push(span.start);
        }
    }

    pub fn share(&mut self, content: &[Texel]) -> Span {
        if let Some((span, holders)) = self.shared.get_mut(content) {
            *holders += 1;
            return *span;
        }
        let span = self.allocate(content.len());
        if span.len > 0 {
            self.write(span.start, content);
            self.shared.insert(content.into(), (span, 1));
        }
        span
    }

    pub fn stop_sharing(&mut self, span: Span) {
        let content = &self.texels[span.start as usize..][..span.len as usize];
        if let Some((_, holders)) = (span.len > 0).then(|| self.shared.get_mut(content)).flatten() {
            *holders -= 1;
            if *holders == 0 {
                self.shared.remove(content);
                self.free(span);
            }
        }
    }

    #[inline]
    pub fn get(&self, address: u32) -> Texel {
        self.texels[address as usize]
    }

    #[inline]
    pub fn starting_at(&self, address: u32) -> &[Texel] {
        &self.texels[address as usize..]
    }

    #[inline]
    pub fn get_mut(&mut self, addresses: Range<u32>) -> &mut [Texel] {
        /// Sending so many texels between two changes is cheaper than listing both.
        const GAP: u32 = 4;
        match self.written.last_mut() {
            Some(last) if (last.start..=last.end + GAP).contains(&addresses.start) => {
                last.end = last.end.max(addresses.end);
            }
            _ => self.written.push(addresses.clone()),
        }
        &mut self.texels[addresses.start as usize..addresses.end as usize]
    }

    /// The device gets them only if they are new.
    #[inline]
    pub fn write(&mut self, start: u32, content: &[Texel]) {
        let words = self.starting_at(start).as_flattened().iter().zip(content.as_flattened());
        if words.fold(0, |differences, (old, new)| differences | old ^ new) != 0 {
            self.get_mut(start..start + content.len() as u32).copy_from_slice(content);
        }
    }

    pub fn is_mostly_free(&self) -> bool {
        self.texels.len() > 1 << 18 && self.used < self.texels.len() / 4
    }

    /// Hands over all texels, and those that were written since the last call.
    pub fn flush(&mut self, send: impl FnOnce(&[Texel], &[Range<u32>])) {
        send(&self.texels, &self.written);
        self.written.clear();
    }
}

/// The bits of four numbers.
#[inline]
pub(super) fn texel(numbers: impl Into<[f32; 4]>) -> Texel {
    numbers.into().map(f32::to_bits)
}

/// The bits of a vector, and then a word.
#[inline]
pub(super) fn texel_with(vector: Vec3A, word: u32) -> Texel {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_freed_is_used_again_and_what_is_equal_is_kept_once() {
        let mut heap = Heap::new(1);
        let (first, second) = (heap.share(&[[1; 4]; 3]), heap.share(&[[1; 4]; 3]));
        assert!(first == second);
        heap.stop_sharing(first);
        assert!(heap.allocate(3) != second);
        heap.stop_sharing(second);
        assert!(heap.allocate(3) == second);
    }

    #[test]
    fn a_full_heap_gives_empty_spans() {
        let mut heap = Heap::new(1);
        assert_eq!([WIDTH / 2, WIDTH / 2, usize::MAX, 5].map(|len| heap.allocate(len).len), [1024, 0, 0, 5]);
    }
}
