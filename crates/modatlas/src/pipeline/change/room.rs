//! The free rectangles of one page.
//!
//! The libraries for this can't start from a page that another packer has filled.

use std::collections::BTreeSet;

use crate::common::size::{Size, area};

/// It sorts by height, and then by width.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Free {
    height: u32,
    width: u32,
    corner: [u32; 2],
}

impl Free {
    fn new(corner: [u32; 2], [width, height]: Size) -> Self {
        Self { height, width, corner }
    }

    fn size(self) -> Size {
        [self.width, self.height]
    }
}

/// No two of its rectangles overlap.
#[derive(Clone, Default)]
pub(super) struct Room {
    free: BTreeSet<Free>,
    /// How far right and down it has given room out.
    extent: Size,
}

impl Room {
    pub fn add(&mut self, corner: [u32; 2], size: Size) {
        if area(size) > 0 {
            self.free.insert(Free::new(corner, size));
        }
    }

    /// A corner for each size, or else it takes nothing.
    pub fn take_all(&mut self, sizes: &[Size]) -> Option<Vec<[u32; 2]>> {
        let mut cuts: Vec<(Free, [Free; 2])> = Vec::with_capacity(sizes.len());
        for &size in sizes {
            let Some(free) = self.tightest(size) else {
                for (free, rests) in cuts.into_iter().rev() {
                    rests.iter().for_each(|rest| _ = self.free.remove(rest));
                    self.free.insert(free);
                }
                return None;
            };
            let rests = rests_of(free, size);
            self.free.remove(&free);
            rests.iter().for_each(|rest| self.add(rest.corner, rest.size()));
            cuts.push((free, rests));
        }
        for ((free, _), size) in cuts.iter().zip(sizes) {
            self.extent = [0, 1].map(|axis| self.extent[axis].max(free.corner[axis] + size[axis]));
        }
        Some(cuts.into_iter().map(|(free, _)| free.corner).collect())
    }

    pub fn extent(&self) -> Size {
        self.extent
    }

    /// It looks at one rectangle of each height.
    fn tightest(&self, [width, mut height]: Size) -> Option<Free> {
        loop {
            let next = *self.free.range(Free::new([0, 0], [width, height])..).next()?;
            if next.width >= width {
                return Some(next);
            }
            height = next.height;
        }
    }

    /// Joins the rectangles that share a whole edge.
    pub fn join(&mut self) {
        let mut list: Vec<_> = self.free.iter().map(|free| (free.corner, free.size())).collect();
        for along in [0, 1, 0, 1] {
            let across = 1 - along;
            list.sort_unstable_by_key(|(corner, size)| (corner[across], size[across], corner[along]));
            list.dedup_by(|(next_corner, next_size), (corner, size)| {
                let is_in_line = (corner[across], size[across]) == (next_corner[across], next_size[across]);
                let is_joined = is_in_line && corner[along] + size[along] == next_corner[along];
                if is_joined {
                    size[along] += next_size[along];
                }
                is_joined
            });
        }
        self.free = list.into_iter().map(|(corner, size)| Free::new(corner, size)).collect();
    }

    /// Forgets what lies outside a page of `size`.
    pub fn crop(&mut self, size: Size) {
        for free in std::mem::take(&mut self.free) {
            self.add(
                free.corner,
                [0, 1].map(|axis| free.size()[axis].min(size[axis].saturating_sub(free.corner[axis]))),
            );
        }
    }
}

/// What is left to the right of a cell, and below it. Rows suit the cells that follow, which come tallest first.
fn rests_of(free: Free, [width, height]: Size) -> [Free; 2] {
    let [left, top] = free.corner;
    let (spare_width, spare_height) = (free.width - width, free.height - height);
    let is_row_full = spare_height < height / 4 && spare_width > spare_height;
    let (right_height, below_width) = if is_row_full { (free.height, width) } else { (height, free.width) };
    [
        Free::new([left + width, top], [spare_width, right_height]),
        Free::new([left, top + height], [below_width, spare_height]),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_texel_is_given_twice_or_lost() {
        let (mut random, mut room, mut taken) = (fastrand::Rng::with_seed(1), Room::default(), Vec::new());
        room.add([0, 0], [64, 64]);
        for _ in 0..2000 {
            let sizes: Vec<_> = (0..random.usize(1..4)).map(|_| [random.u32(1..20), random.u32(1..20)]).collect();
            match room.take_all(&sizes) {
                Some(corners) => taken.extend(corners.into_iter().zip(sizes)),
                None if taken.is_empty() => {}
                None => {
                    let (corner, size) = taken.swap_remove(random.usize(..taken.len()));
                    room.add(corner, size);
                    room.join();
                }
            }
            let mut owners = [[0; 64]; 64];
            for ([x, y], [width, height]) in
                taken.iter().copied().chain(room.free.iter().map(|it| (it.corner, it.size())))
            {
                (y..y + height).for_each(|y| (x..x + width).for_each(|x| owners[y as usize][x as usize] += 1));
            }
            assert_eq!(owners, [[1; 64]; 64]);
        }
    }
}
