//! Changing the pages that are in use, at the cost of what differs.
//!
//! An `inventory` says what those pages hold. `placer` leaves each cell that is still wanted where it is, and finds `room`
//! for the others. `placed` makes `transfer`s of what must then be written. `tidy` moves cells once much room is wasted.

mod room;

pub(crate) mod transfer;

pub(crate) mod inventory;

pub(crate) mod placed;

pub(crate) mod placer;

pub(crate) mod tidy;

use std::sync::Arc;

use self::inventory::{Inventory, PageId};
use self::transfer::Transfer;
use crate::atlas::page::Page;
use crate::cache::write::CacheWrite;
use crate::pipeline::compose::undrawn::Undrawn;

/// The way from one inventory to the next. Nothing that the old one shows is written over.
#[derive(Debug)]
pub struct Change {
    /// What the pages hold afterwards. A page that it lacks is to be freed.
    pub inventory: Inventory,
    /// Whether it keeps no page. The ids then start again.
    pub is_fresh: bool,
    /// One without pixels starts blank, unless it is undrawn.
    pub new_pages: Vec<(PageId, Page)>,
    /// The textures of the new pages that are composed late.
    pub undrawn: Vec<Undrawn>,
    /// To be done once the new pages exist, and before any old one is freed.
    pub transfers: Vec<Transfer>,
    /// The names that are new or differ in any way, sorted.
    pub changed: Vec<Arc<str>>,
    /// See [`Atlas::from_cache`](crate::Atlas::from_cache).
    pub from_cache: bool,
    /// See [`Atlas::cache_write`](crate::Atlas::cache_write).
    pub cache_write: Option<CacheWrite>,
}
