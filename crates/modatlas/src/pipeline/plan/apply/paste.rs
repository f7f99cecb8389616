//! Replacing parts of one picture with other sprites.

use glam::Vec2;

use super::scope::{Scope, made_by_code};
use crate::common::layer_id::LayerId;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;
use crate::common::size::{as_pixels, show_size};
use crate::format::definition::Paste;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::recipes::{Op, RecipeId};
use crate::pipeline::plan::sprite::PlannedSprite;

/// A picture, and what is to go onto it. However many mods paste, it is then copied once.
pub(crate) struct Pasting {
    picture: PlannedSprite,
    pieces: Vec<(RecipeId, [i64; 2])>,
    /// The logical corners of each, and whose it is.
    areas: Vec<([Vec2; 2], LayerId)>,
}

/// How many of the last pieces a new one is compared with.
const MOST_COMPARED: usize = 4096;

fn misfit(message: String, hint: &str) -> Fault {
    Problem::new(ProblemCode::GridMismatch, message).with_hint(hint).into()
}

impl Pasting {
    pub fn onto(picture: PlannedSprite) -> Self {
        Self { picture, pieces: Vec::new(), areas: Vec::new() }
    }

    /// All of one definition's, or none. A piece takes the picture's resolution, so that no other pixel changes.
    /// Returns the last layer whose piece they cover some of.
    pub fn add(&mut self, pastes: &[Paste], scope: Scope, draft: &mut Draft) -> Result<Option<LayerId>, Fault> {
        let name = &scope.row().name;
        if self.picture.is_promised {
            return Err(made_by_code(name));
        }
        let [frame] = &self.picture.frames[..] else {
            let message = format!("`{name}` is {} frames, and no one picture to paste onto", self.picture.frames.len());
            return Err(misfit(message, "paste onto the image that they come from, or draw over them with `layers`"));
        };
        let (scale, whole) = (frame.scale(&draft.recipes), frame.size);
        let (mut pieces, mut sources, mut areas) = (Vec::new(), Vec::new(), Vec::new());
        for Paste { from, at } in pastes {
            let source = scope.input(from, draft)?;
            let [piece] = &source.frames[..] else {
                let message = format!("`{from}` is {} frames, and only one can be pasted", source.frames.len());
                return Err(misfit(message, "paste a sprite that keeps one of them with `frames`"));
            };
            let (start, end) = (Vec2::from(*at), Vec2::from(*at) + piece.size);
            if end.cmpgt(whole + 0.01).any() {
                let (size, whole) = (show_size(piece.size), show_size(whole));
                let message = format!(
                    "`{from}` is {size}, and at ({}, {}) it reaches past the {whole} of `{name}`",
                    at[0], at[1]
                );
                return Err(misfit(message, "`at` is its top left corner; art of a higher resolution needs a `scale`"));
            }
            areas.push([start, end]);
            let [start, end] = [start, end].map(|corner| (corner * scale).round());
            pieces.push((
                draft.resized(piece.recipe, as_pixels(end - start), scope.filter())?,
                start.as_i64vec2().to_array(),
            ));
            sources.push(source);
        }
        sources.iter().for_each(|source| self.picture.absorb(source));
        self.picture.layer = self.picture.layer.max(scope.layer);
        self.picture.credit(scope.layer, None, &draft.recipes);
        self.pieces.extend(pieces);
        let is_covered = |&&([from, to], layer): &&([Vec2; 2], LayerId)| {
            layer != scope.layer && areas.iter().any(|[start, end]| (start.max(from) + 0.01).cmplt(end.min(to)).all())
        };
        let covered = self.areas.iter().rev().take(MOST_COMPARED).find(is_covered).map(|&(_, layer)| layer);
        self.areas.extend(areas.into_iter().map(|area| (area, scope.layer)));
        Ok(covered)
    }

    pub fn finish(mut self, draft: &mut Draft) -> Result<PlannedSprite, Fault> {
        let recipe = &mut self.picture.frames[0].recipe;
        let (inputs, corners): (Vec<_>, _) = [(*recipe, [0, 0])].into_iter().chain(self.pieces).unzip();
        *recipe = draft.add(Op::Paste(corners), &inputs, draft.recipes[*recipe].size)?;
        Ok(self.picture)
    }
}
