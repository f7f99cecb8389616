//! The regions that take nothing away from the files beside them.
//!
//! Mods shipped `.xml`, `.pack` and Aseprite files before those were read, and exports before their layers and slices
//! had names. So that such a mod shows what it always has, those regions are *secondary*: their sheet hides no page,
//! and they give way to any other image of their layer.

use crate::common::path::SheetKind;
use crate::format::sheet::contents::SheetSprite;

/// Whether the images that such a sheet cuts up are no sprites themselves. A new format must not hide any.
pub(super) fn hides_its_pages(kind: SheetKind) -> bool {
    matches!(kind, SheetKind::Json | SheetKind::Atlas)
}

pub(super) fn is_secondary(kind: SheetKind, sprite: &SheetSprite) -> bool {
    sprite.is_detail || !hides_its_pages(kind)
}
