//! What a clip starts with from the sprite that declares it.

use super::source::Context;
use crate::format::definition::facings::Layout;
use crate::format::definition::{Definition, Grid};
use crate::pipeline::plan::cut;
use crate::pipeline::plan::draft::Draft;
use crate::pipeline::plan::fault::Fault;
use crate::pipeline::plan::properties::Timing;
use crate::pipeline::plan::sprite::PlannedSprite;

/// `clip` has its source and its own cut.
pub(super) fn start_from_sprite(
    clip: &mut PlannedSprite,
    definition: &Definition,
    context: Context,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let Some(sprite) = context.sprite_of_clip() else { return Ok(()) };
    if context.takes_from_sheet(definition) {
        (clip.properties.events, clip.properties.data, clip.properties.is_sheet) = (None, None, false);
        return Ok(());
    }
    let (own, usual) = (&mut clip.properties, &sprite.properties);
    own.timing = own.timing.take().or(usual.timing.clone().filter(|timing| !matches!(timing, Timing::List(_))));
    (own.play, own.trim) = (own.play.or(usual.play), own.trim.or(usual.trim));
    // An Aseprite tag has its frames already, and takes the facings only if they fit.
    if own.facings.is_none() && clip.place_in_sheet.is_none() {
        own.facings = usual.facings.as_deref().map(|layout| Layout { stride: None, ..layout.clone() }.into());
    }

    // One image that can't hold the clip is a sheet like the sprite's.
    let stated = definition.facings.as_ref().and_then(|facings| facings.layout().ok()).map(|layout| layout.drawn);
    let facings = stated.or(own.facings.as_ref().map(|layout| layout.drawn));
    let needs_more =
        facings > Some(1) || definition.length > Some(1) || definition.start > Some(0) || definition.frames.is_some();
    let frame = sprite.history.as_ref().and_then(|history| history.frame_for(context.author.layer));
    if let (Some(frame), &[image], true) = (frame, &clip.frames[..], needs_more && !definition.has_cut()) {
        clip.frames = cut::grid(draft, image, Grid::new(frame), [1.0; 2], clip.payer)?;
    }
    Ok(())
}
