//! A list as a scene holds it. Reflection sees no more than that, since a list must know of each change.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::listed::ListedSprite;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredList {
    names: Vec<String>,
    sprites: Vec<StoredSprite>,
}

#[derive(Serialize, Deserialize)]
struct StoredSprite {
    /// Its place in `names`.
    name: usize,
    translation: [f32; 3],
    rotation: f32,
    color: [f32; 4],
    phase: f64,
    frame: Option<u16>,
    flip: [bool; 2],
    is_visible: bool,
}

impl StoredList {
    pub fn new(names: Vec<String>, sprites: &[ListedSprite], name_numbers: &[u32]) -> Self {
        let store = |(sprite, &name): (&ListedSprite, &u32)| StoredSprite {
            name: name as usize,
            translation: sprite.translation.into(),
            rotation: sprite.rotation,
            color: sprite.color.to_f32_array(),
            phase: sprite.phase,
            frame: sprite.frame,
            flip: [sprite.flip_x, sprite.flip_y],
            is_visible: sprite.is_visible,
        };
        Self { names, sprites: sprites.iter().zip(name_numbers).map(store).collect() }
    }

    /// Hands over each sprite with its name.
    pub fn restore(self, mut push: impl FnMut(&str, ListedSprite)) -> Result<(), String> {
        let Self { names, sprites } = self;
        for StoredSprite { name, translation, rotation, color, phase, frame, flip, is_visible } in sprites {
            let name = names.get(name).ok_or_else(|| format!("a sprite has name {name}, of only {}", names.len()))?;
            let (translation, color, [flip_x, flip_y]) = (translation.into(), LinearRgba::from_f32_array(color), flip);
            push(name, ListedSprite { translation, rotation, color, phase, frame, flip_x, flip_y, is_visible });
        }
        Ok(())
    }
}
