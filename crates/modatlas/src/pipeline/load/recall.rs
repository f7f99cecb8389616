//! Taking frames from the cache, in place of following their recipes.

use super::cell::{Cell, Stored};
use crate::cache::shelf::Shelf;
use crate::catalog::inner::FileId;
use crate::common::digest::{Digest, Digester, Raw};
use crate::common::size::Size;
use crate::pipeline::form::Form;
use crate::pipeline::groups::{GroupId, Groups};
use crate::pipeline::plan::recipes::{Op, Recipe, RecipeId, Recipes};
use crate::pipeline::survey::header::{Verdict, verdict_key};
use crate::platform::workers;

/// A [`Stored`] without its group, whose number holds only within a build.
type Note = ([u8; 16], [Size; 4]);

/// What the cache knows of some frames.
pub(crate) struct Recalled {
    /// One for each of the frames.
    pub stored: Vec<Option<Stored>>,
    /// Of the files that they are made from.
    pub verdicts: Vec<(FileId, Verdict)>,
}

fn frame_key(recipe: &Recipe, form: Form, groups: &Groups, digester: &mut Digester) -> Digest {
    let (rules, form) = (&groups[form.group], Form { group: GroupId::new(0), ..form });
    digester.of(&("frame", Raw(recipe.digest), form, rules.filter, rules.alignment, rules.largest_frame))
}

pub(crate) fn remember(
    shelf: &Shelf,
    recipe: &Recipe,
    form: Form,
    groups: &Groups,
    stored: Stored,
    digester: &mut Digester,
) {
    let Stored { cell, offset, source_size, natural_size } = stored;
    let note: Note = (cell.content, [cell.size, offset, source_size, natural_size]);
    if !recipe.is_drawn_by_code {
        shelf.add_note(frame_key(recipe, form, groups, digester), &note);
    }
}

pub(crate) async fn recall(shelf: &Shelf, wanted: &[(RecipeId, Form)], recipes: &Recipes, groups: &Groups) -> Recalled {
    let needed = recipes.needed_by(wanted.iter().map(|(recipe, _)| *recipe));
    let needed: Vec<_> = needed.indices().filter(|&id| needed[id]).collect();
    let found = workers::map_with_scratch(&needed, |digester, &id| match &recipes[id].op {
        Op::Decode { file, identity, header } => Some((*file, shelf.note(verdict_key(*identity, header, digester))?)),
        _ => None,
    })
    .await;
    // A frame's note alone would lose the warnings about its files.
    let mut is_known = recipes.each(false);
    for (&id, verdict) in needed.iter().zip(&found) {
        is_known[id] = match &recipes[id] {
            Recipe { op: Op::Decode { .. }, .. } => matches!(verdict, Some((_, Ok(_)))),
            recipe => !recipe.is_drawn_by_code && recipe.inputs.iter().all(|&input| is_known[input]),
        };
    }
    let stored = workers::map_with_scratch(wanted, |digester, &(id, form)| {
        let key = is_known[id].then(|| frame_key(&recipes[id], form, groups, digester))?;
        let (content, [size, offset, source_size, natural_size]): Note = shelf.note(key)?;
        Some(Stored { cell: Cell { content, group: form.group, size }, offset, source_size, natural_size })
    })
    .await;
    Recalled { stored, verdicts: found.into_iter().flatten().collect() }
}
