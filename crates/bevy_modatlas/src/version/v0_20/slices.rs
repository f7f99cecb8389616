//! Cutting a scaled, tiled or nine-sliced sprite into quads that show what Bevy's shader would.

use bevy::prelude::*;
use bevy::sprite_render::ExtractedSlice;

/// No `AtlasSprite` has more. Bevy's shader draws any number at the cost of one.
const MOST: f32 = 65_536.0;

/// A part of a sprite, measured from its top left, that `texels` fill in `tile`s.
#[derive(Clone, Copy)]
struct Area {
    place: Rect,
    texels: Rect,
    tile: Vec2,
}

impl Area {
    fn stretched(place: Rect, texels: Rect) -> Self {
        Self { place, texels, tile: place.size() }
    }

    /// As on 0.19, no tile is smaller than a unit.
    fn tiled(self, axes: BVec2, stretch_value: f32) -> Self {
        let tile = (self.texels.size() * stretch_value.max(0.001)).max(Vec2::ONE);
        Self { tile: Vec2::select(axes, tile, self.tile), ..self }
    }

    fn tiles(self) -> Vec2 {
        if self.place.size().cmpgt(Vec2::ZERO).all() { (self.place.size() / self.tile).ceil() } else { Vec2::ZERO }
    }
}

fn for_each_area(mode: &SpriteImageMode, size: Vec2, texels: Rect, mut take: impl FnMut(Area)) {
    let whole = Area::stretched(Rect { min: Vec2::ZERO, max: size }, texels);
    match mode {
        &SpriteImageMode::Scale(scaling) => take(scaled(whole, scaling)),
        &SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } => {
            take(whole.tiled(BVec2::new(tile_x, tile_y), stretch_value));
        }
        SpriteImageMode::Sliced(slicer) if !mode.slice_border_out_of_bounds(texels.size()) => {
            let BorderRect { min_inset, max_inset } = slicer.border;
            let scale = (size / texels.size()).min_element().min(slicer.max_corner_scale).max(f32::EPSILON);
            let cuts = |rect: Rect, scale: f32| {
                [rect.min, rect.min + min_inset * scale, rect.max - max_inset * scale, rect.max]
            };
            let (places, sources) = (cuts(whole.place, scale), cuts(texels, 1.0));
            for (column, row) in (0..9).map(|cell| (cell % 3, cell / 3)) {
                let cell = |cuts: [Vec2; 4]| Rect {
                    min: vec2(cuts[column].x, cuts[row].y),
                    max: vec2(cuts[column + 1].x, cuts[row + 1].y),
                };
                let (area, in_middle) =
                    (Area::stretched(cell(places), cell(sources)), BVec2::new(column == 1, row == 1));
                take(match if in_middle.all() { slicer.center_scale_mode } else { slicer.sides_scale_mode } {
                    SliceScaleMode::Tile { stretch_value } => area.tiled(in_middle, stretch_value),
                    SliceScaleMode::Stretch => area,
                });
            }
        }
        _ => take(whole),
    }
}

/// Crops the texels, or shrinks their place, until both have the same proportions.
fn scaled(Area { place, texels, .. }: Area, mode: SpriteScalingMode) -> Area {
    use SpriteScalingMode::{FillCenter, FillEnd, FillStart, FitCenter, FitEnd, FitStart};
    let share_before = match mode {
        FillStart | FitStart => 0.0,
        FillCenter | FitCenter => 0.5,
        FillEnd | FitEnd => 1.0,
    };
    let fit = |shape: Rect, room: Rect| {
        let size = shape.size() * (room.size() / shape.size()).min_element();
        let min = room.min + (room.size() - size) * share_before;
        Rect { min, max: min + size }
    };
    match mode {
        FillStart | FillCenter | FillEnd => Area::stretched(place, fit(place, texels)),
        FitStart | FitCenter | FitEnd => Area::stretched(fit(texels, place), texels),
    }
}

pub(super) fn are_too_many(sprite: &Sprite, texels: Rect) -> bool {
    let mut count = 0.0;
    if let Some(size) = sprite.custom_size {
        for_each_area(&sprite.image_mode, size.abs(), texels, |area| count += area.tiles().element_product());
    }
    count.is_nan() || count > MOST
}

/// Appends the quads of a sprite of this `size`.
pub(super) fn cut(sprite: &Sprite, size: Vec2, texels: Rect, anchor: Vec2, slices: &mut Vec<ExtractedSlice>) {
    // Its image may have arrived since it was found to be ours.
    if are_too_many(sprite, texels) {
        return;
    }
    // A flip mirrors the tiles' places too, but leaves a fitted image where it is.
    let is_fitted = matches!(sprite.image_mode, SpriteImageMode::Scale(_));
    let is_mirrored = BVec2::new(sprite.flip_x && !is_fitted, !sprite.flip_y || is_fitted);
    let direction = Vec2::select(is_mirrored, Vec2::NEG_ONE, Vec2::ONE) * size.signum();
    for_each_area(&sprite.image_mode, size.abs(), texels, |area| {
        let tiles = area.tiles().as_uvec2();
        let anchored = if is_fitted { area.place.size() } else { size };
        for number in 0..tiles.x * tiles.y {
            let start = area.place.min + uvec2(number % tiles.x, number / tiles.x).as_vec2() * area.tile;
            let shown = area.tile.min(area.place.max - start);
            slices.push(ExtractedSlice {
                offset: (start + (shown - size.abs()) / 2.0) * direction - anchor * anchored,
                size: shown * size.signum(),
                rect: Rect { max: area.texels.min + area.texels.size() * shown / area.tile, ..area.texels },
            });
        }
    });
}
