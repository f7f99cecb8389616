//! A whole build but for its pixels, as the cache keeps it. With it, a start plans and packs nothing.

use crate::common::digest::Digest;
use crate::common::problem::code::ProblemCode;
use crate::pipeline::compose::compose;
use crate::pipeline::groups::{Groups, Subgroup};
use crate::pipeline::inputs::Inputs;
use crate::pipeline::load::cell::{Lost, cached_section};
use crate::pipeline::loader::Resolved;
use crate::pipeline::pack::PageLayout;
use crate::pipeline::resolve::Contents;
use crate::platform::memory::SharedBytes;
use crate::platform::workers;

/// `None` if it must not be kept.
pub(crate) fn write(layout: &PageLayout, contents: &Contents, groups: &Groups) -> Option<SharedBytes> {
    // Some limits follow the free memory, of which the key knows only the magnitude.
    let is_limited = contents.problems.iter().any(|problem| problem.code == ProblemCode::LimitExceeded);
    let bytes = (!is_limited).then(|| postcard::to_stdvec(&(groups.subgroups(), layout, contents)).ok())??;
    Some(SharedBytes::padded(&bytes))
}

pub(crate) async fn follow(key: Digest, inputs: &mut Inputs) -> Result<Resolved, Lost> {
    let chunk = inputs.shelf.as_ref().and_then(|shelf| shelf.chunk(key)).ok_or(Lost)?;
    let mut buffer = Vec::new();
    let words = chunk.words(&mut buffer).ok_or(Lost)?;
    let ((subgroups, layout), rest): ((Vec<Subgroup>, PageLayout), _) =
        postcard::take_from_bytes(bytemuck::cast_slice(words)).or(Err(Lost))?;
    subgroups.into_iter().for_each(|subgroup| _ = inputs.groups.subgroup(subgroup));
    let inputs = &*inputs;
    let (pages, rest) = workers::join(
        async || compose(&layout, |section| cached_section(section, inputs), None, inputs).await,
        async || postcard::from_bytes(rest),
    )
    .await;
    let contents: Contents = rest.or(Err(Lost))?;
    contents.note_unreadable_images(inputs);
    let (new_chunks, drawn_by_code) = <_>::default();
    Ok(Resolved { pages: pages?, undrawn: Vec::new(), layout, contents, new_chunks, drawn_by_code, from_cache: true })
}
