//! The grid: hexagons with a corner up, and each odd row half a tile to the right.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use bevy::prelude::*;
use serde::Deserialize;

const SPACING: Vec2 = vec2(96.0, -63.0);

/// A column and a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "(u8, u8)")]
pub struct Hex(pub i32, pub i32);

impl From<(u8, u8)> for Hex {
    fn from((column, row): (u8, u8)) -> Self {
        Self(column.into(), row.into())
    }
}

impl Hex {
    pub fn center(self) -> Vec2 {
        vec2(self.0 as f32 + (self.1 & 1) as f32 / 2.0, self.1 as f32) * SPACING
    }

    pub fn at(point: Vec2) -> Self {
        let near = (point / SPACING).round().as_ivec2();
        // The map is seen at a slant. This makes its hexagons regular again.
        let distance = |hex: &Self| ((hex.center() - point) / SPACING * vec2(1.0, 0.75_f32.sqrt())).length();
        let near = Self(near.x, near.y);
        near.neighbors().into_iter().fold(near, |best, hex| if distance(&hex) < distance(&best) { hex } else { best })
    }

    fn neighbors(self) -> [Self; 6] {
        let (Self(column, row), left) = (self, (self.1 & 1) - 1);
        [(-1, 0), (1, 0), (left, -1), (left + 1, -1), (left, 1), (left + 1, 1)].map(|(x, y)| Self(column + x, row + y))
    }

    /// Each other place within `moves`, with the step before it on the cheapest way there.
    pub fn reach(self, moves: u32, cost: impl Fn(Self) -> Option<u32>) -> BTreeMap<Self, Self> {
        let mut previous = BTreeMap::new();
        let mut open = BinaryHeap::from([Reverse((0, self))]);
        while let Some(Reverse((spent, hex))) = open.pop() {
            // The cost is that of entering, so the first way found is the cheapest.
            for next in hex.neighbors() {
                if let Some(spent) = cost(next).map(|cost| spent + cost).filter(|&spent| spent <= moves)
                    && next != self
                    && !previous.contains_key(&next)
                {
                    previous.insert(next, hex);
                    open.push(Reverse((spent, next)));
                }
            }
        }
        previous
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_belongs_to_the_nearer_of_two_neighbors() {
        for hex in [Hex(0, 0), Hex(3, 1), Hex(4, 6)] {
            for neighbor in hex.neighbors() {
                assert_eq!(Hex::at(hex.center().lerp(neighbor.center(), 0.45)), hex);
                assert_eq!(Hex::at(hex.center().lerp(neighbor.center(), 0.55)), neighbor);
            }
        }
    }

    #[test]
    fn reach_spends_each_tiles_cost_and_stops_at_what_is_impassable() {
        let cost = |hex: Hex| (hex.1 == 0).then_some(if hex.0 == 1 { 2 } else { 1 });
        let reached: Vec<_> = Hex(0, 0).reach(2, cost).into_iter().collect();
        assert_eq!(reached, [(Hex(-2, 0), Hex(-1, 0)), (Hex(-1, 0), Hex(0, 0)), (Hex(1, 0), Hex(0, 0))]);
    }
}
