//! Which sprite of a list lies at a point.

use bevy::prelude::*;

use super::animation::{Animation, Moment};
use super::listed::ListedSprite;
use super::settled::{BLOCK, Settled, touches};
use crate::atlas::ModAtlas;
use crate::draw::resolve::idle_in_place_of;

pub(super) struct Searched<'a> {
    pub names: &'a [String],
    pub sprites: &'a [ListedSprite],
    pub name_numbers: &'a [u32],
    /// Since the list was settled. With none, any sprite may have.
    pub changed: Option<&'a [u32]>,
}

/// The list and the atlas may have changed since the list was settled.
pub(super) fn foremost(list: Searched, settled: &Settled, point: Vec2, atlas: &ModAtlas) -> Option<usize> {
    let contents = atlas.0.as_ref()?;
    let animation_of = |(number, name): (usize, &String)| {
        let sprite = contents.find(name).or_else(|| contents.find_renamed(name)).unwrap_or(&contents.placeholder);
        let sprite = idle_in_place_of(sprite, false, false, contents).unwrap_or(sprite);
        let known = settled.names.get(number).and_then(|(_, known)| known.clone());
        known.filter(|it| std::sync::Arc::ptr_eq(&it.sprite, sprite)).unwrap_or_else(|| Animation::of(sprite.clone()))
    };
    let animations: Vec<_> = list.names.iter().enumerate().map(animation_of).collect();
    let reach = animations.iter().map(|animation| animation.reach).fold(0.0, f32::max);
    let near = Rect { min: point - reach, max: point + reach };

    let depth_if_hit = |index: usize| {
        let sprite = list.sprites.get(index).filter(|it| it.is_drawn() && near.contains(it.translation.xy()))?;
        let animation = animations.get(list.name_numbers[index] as usize).filter(|_| sprite.color.alpha > 0.0)?;
        let frame = &animation.frames()[animation.frame_at(Moment::of(sprite), settled.clock)];
        let rect = animation.rect_of(frame, BVec2::new(sprite.flip_x, sprite.flip_y));
        let own = Vec2::from_angle(-sprite.rotation).rotate(point - sprite.translation.xy());
        let share = rect.contains(own).then(|| (own - rect.min) / rect.size())?;
        let share = Vec2::select(BVec2::new(sprite.flip_x, !sprite.flip_y), 1.0 - share, share);
        let texel = frame.rect.min + (share * frame.rect.size().as_vec2()).as_uvec2().min(frame.rect.size() - 1);
        let mask = atlas.pages().find(|page| page.image == frame.image).and_then(|page| page.alpha_mask.as_ref());
        mask.is_none_or(|mask| mask.is_visible(texel.x, texel.y)).then_some(sprite.translation.z + 0.0)
    };
    let may_hold =
        |block: &usize| list.changed.is_none() || settled.boxes.get(*block).is_some_and(|it| touches(*it, near));
    let in_blocks =
        (0..list.sprites.len().div_ceil(BLOCK)).filter(may_hold).flat_map(|block| block * BLOCK..(block + 1) * BLOCK);
    let hits = in_blocks
        .chain(list.changed.unwrap_or_default().iter().map(|&at| at as usize))
        .filter_map(|at| Some((depth_if_hit(at)?, at)));
    hits.max_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1))).map(|(_, index)| index)
}
