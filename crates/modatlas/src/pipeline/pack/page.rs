//! Filling one page.
//!
//! A free rectangle is filled with a row of the tallest items that fit. The row's lower edge is a
//! staircase, and the space under the steps is cut into rectangles, largest first, that are filled
//! the same way before the next row starts. Finding an item takes logarithmic time, so the whole
//! is O(n log n), where MaxRects grows quadratically. Tall items end up at the top, which lets
//! the store free its memory from the top down.

use std::cmp::Reverse;

use crate::common::size::{Size, area};
use crate::platform::pace::{pause, pause_before_pass};

pub(crate) struct Arrangement {
    /// Cropped to the items.
    pub size: Size,
    pub corners: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
struct Space {
    corner: [u32; 2],
    size: Size,
}

/// `None` if they don't all fit.
pub(crate) async fn arrange(sizes: &[Size], page: Size) -> Option<Arrangement> {
    pause_before_pass(sizes.len()).await;
    let mut stock = Stock::new(sizes);
    let mut arrangement = Arrangement { size: [0, 0], corners: vec![[0, 0]; sizes.len()] };
    let mut spaces = vec![Space { corner: [0, 0], size: page }];
    // Each step's left edge and height.
    let mut steps: Vec<(u32, u32)> = Vec::new();
    while let Some(Space { corner: [left, top], size: [width, height] }) = spaces.pop() {
        steps.clear();
        let (mut x, mut tallest) = (left, height);
        while let Some(item) = stock.take([left + width - x, tallest]) {
            let [item_width, item_height] = sizes[item];
            arrangement.corners[item] = [x, top];
            if steps.is_empty() || item_height < tallest {
                steps.push((x, item_height));
            }
            (x, tallest) = (x + item_width, item_height);
            arrangement.size = [arrangement.size[0].max(x), arrangement.size[1].max(top + item_height)];
        }
        let Some(&(_, row)) = steps.first() else { continue };
        spaces.push(Space { corner: [left, top + row], size: [width, height - row] });
        pause().await;
        steps.push((x, 0));
        cut_staircase(&steps[1..], left + width, top, row, &mut spaces);
    }
    stock.is_empty().then_some(arrangement)
}

/// Cuts up the space below `steps`, left of `right` and above `floor`. The largest is pushed last.
fn cut_staircase(steps: &[(u32, u32)], right: u32, top: u32, floor: u32, spaces: &mut Vec<Space>) {
    let under = |&(x, height): &(u32, u32)| Space { corner: [x, top + height], size: [right - x, floor - height] };
    let Some(at) = (0..steps.len()).max_by_key(|&at| area(under(&steps[at]).size)) else { return };
    let (x, height) = steps[at];
    cut_staircase(&steps[..at], x, top, floor, spaces);
    cut_staircase(&steps[at + 1..], right, top, height, spaces);
    spaces.push(under(&steps[at]));
}

/// The unplaced items, tallest first, under a tree of their least widths.
struct Stock {
    /// Height and index. Equal heights keep their order, in which they were also stored.
    order: Vec<(Reverse<u32>, u32)>,
    narrowest: Vec<u32>,
}

impl Stock {
    const TAKEN: u32 = u32::MAX;

    fn new(sizes: &[Size]) -> Self {
        let mut order: Vec<_> = sizes.iter().zip(0..).map(|(size, at)| (Reverse(size[1]), at)).collect();
        order.sort_unstable();
        let leaves = sizes.len().next_power_of_two();
        let mut narrowest = vec![Self::TAKEN; 2 * leaves];
        for (leaf, &(_, at)) in narrowest[leaves..].iter_mut().zip(&order) {
            *leaf = sizes[at as usize][0];
        }
        for node in (1..leaves).rev() {
            narrowest[node] = narrowest[2 * node].min(narrowest[2 * node + 1]);
        }
        Self { order, narrowest }
    }

    fn is_empty(&self) -> bool {
        self.narrowest[1] == Self::TAKEN
    }

    /// Removes the tallest item that fits.
    fn take(&mut self, [width, height]: Size) -> Option<usize> {
        let leaves = self.narrowest.len() / 2;
        let first = self.order.partition_point(|&(Reverse(other), _)| other > height);
        if self.narrowest[1] > width || first == self.order.len() {
            return None;
        }
        let mut node = leaves + first;
        while self.narrowest[node] > width {
            // On to the subtree that starts where this one ends.
            node = (node + 1) >> (node + 1).trailing_zeros();
            if node == 1 {
                return None;
            }
        }
        while node < leaves {
            node = 2 * node + usize::from(self.narrowest[2 * node] > width);
        }
        let item = self.order[node - leaves].1 as usize;
        self.narrowest[node] = Self::TAKEN;
        while node > 1 {
            node /= 2;
            self.narrowest[node] = self.narrowest[2 * node].min(self.narrowest[2 * node + 1]);
        }
        Some(item)
    }
}
