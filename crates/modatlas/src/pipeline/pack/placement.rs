//! A cell and its place.

use serde::{Deserialize, Serialize};

use crate::pipeline::load::cell::Cell;

#[derive(Serialize, Deserialize)]
pub(crate) struct Placement {
    pub page: u32,
    pub slice: u32,
    pub corner: [u32; 2],
    pub cell: Cell,
}
