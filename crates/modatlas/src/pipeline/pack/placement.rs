//! A cell and its place.

use serde::{Deserialize, Serialize};

use crate::pipeline::load::cell::Cell;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Placement {
    pub page: u32,
    pub slice: u32,
    pub corner: [u32; 2],
    pub cell: Cell,
}

impl Placement {
    pub fn place(&self) -> (u32, u32, [u32; 2]) {
        (self.page, self.slice, self.corner)
    }
}
