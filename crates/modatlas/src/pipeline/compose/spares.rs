//! Buffers for what is read from the cache. The heap would give each back to the system, and fault the next in again.

use std::sync::Mutex;

use crate::platform::workers::lock;

/// Cells get smaller as pages fill, so buffers of the early sizes would stay for nothing.
const MOST_WORDS: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Spares(Mutex<BySize>);

#[derive(Default)]
struct BySize {
    /// Those at `n` have room for 2^n words.
    buffers: [Vec<Vec<u32>>; u32::BITS as usize],
    words: usize,
}

impl Spares {
    /// So many words, of any value.
    pub fn take(&self, length: usize) -> Vec<u32> {
        let room = length.next_power_of_two();
        let spare = {
            let spares = &mut *lock(&self.0);
            spares.buffers[room.ilog2() as usize].pop().inspect(|buffer| spares.words -= buffer.capacity())
        };
        let mut buffer = spare.unwrap_or_else(|| Vec::with_capacity(room));
        buffer.resize(length, 0);
        buffer
    }

    /// Only for what [`Self::take`] gave.
    pub fn give_back(&self, buffer: Vec<u32>) {
        let spares = &mut *lock(&self.0);
        spares.words += buffer.capacity();
        spares.buffers[buffer.capacity().ilog2() as usize].push(buffer);
        for largest in spares.buffers.iter_mut().rev() {
            while spares.words > MOST_WORDS
                && let Some(buffer) = largest.pop()
            {
                spares.words -= buffer.capacity();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_is_used_again_and_no_more_than_the_limit_is_kept() {
        let spares = Spares::default();
        let first = spares.take(1000);
        let address = first.as_ptr();
        spares.give_back(first);
        let second = spares.take(600);
        assert_eq!((second.as_ptr(), second.len()), (address, 600));

        let large: Vec<_> = (0..5).map(|_| spares.take(MOST_WORDS / 2)).collect();
        [second].into_iter().chain(large).for_each(|buffer| spares.give_back(buffer));
        let kept: usize = lock(&spares.0).buffers.iter().flatten().map(Vec::capacity).sum();
        assert_eq!(kept, 1024 + MOST_WORDS / 2);
    }
}
