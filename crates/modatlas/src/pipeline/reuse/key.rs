//! Telling whether a whole build is the same as an earlier one, before it is planned.

use crate::cache::shelf::Shelf;
use crate::common::digest::{Digest, Digester, Raw, hash_content};
use crate::pipeline::inputs::Inputs;
use crate::pipeline::options::BuildOptions;
use crate::pipeline::plan::Plan;
use crate::pipeline::reserve::{Reservation, Reservations};
use crate::pipeline::survey::Survey;
use crate::pipeline::survey::header::Header;
use crate::platform::workers;

/// Stands for all that a build is a function of, but the game's code. It has `survey` read the headers.
pub(crate) async fn find(inputs: &Inputs, shelf: &Shelf, survey: &mut Survey) -> Digest {
    let ((files, key), ()) =
        workers::join(async || (Plan::files(inputs).await, without_images(inputs)), async || shelf.open()).await;
    survey.cover(inputs, files).await;
    // A header follows from the content.
    let content = |header: &Header| header.content.map(Digest::from_le_bytes).map(Raw);
    let files: Vec<_> = survey.all().map(|(_, header)| header.as_ref().map(content)).collect();
    Digester::default().of(&(Raw(key), files))
}

fn without_images(inputs: &Inputs) -> Digest {
    // Spelt out, so that a new field can't be forgotten.
    let BuildOptions {
        max_array_layers,
        pad_arrays,
        trim,
        texture_budget,
        quality,
        trust_from_code,
        ref demand,
        // The groups have these.
        max_texture_size: _,
        page_size: _,
        filter: _,
        compression: _,
        compress: _,
        // These shape no sprite.
        alpha_mask: _,
        keeps_no_pixels: _,
        cache: _,
        threads: _,
        progress: _,
    } = inputs.options;
    let Reservations { globs, explicit, data_checks: _, earlier, paths, is_for_paths: _ } = &inputs.reservations;
    let given = |it: &Reservation| {
        if let Reservation::Given { image, .. } = it { Some(hash_content(image.as_bytes())) } else { None }
    };
    let explicit: Vec<_> = explicit.iter().map(|(name, it)| (name, format!("{it:?}"), given(it))).collect();
    let options =
        (max_array_layers, pad_arrays, trim, texture_budget, quality, trust_from_code, demand, inputs.groups.stated());
    // The free memory is never quite the same twice.
    let memory = inputs.memory.checked_ilog2();
    Digester::default().of(&(
        Raw(inputs.catalog().digest()),
        globs,
        explicit,
        earlier,
        paths,
        options,
        memory,
        &inputs.slice_numbers,
    ))
}

/// Whether the result depends on more than its key can know.
pub(crate) fn needs_code(inputs: &Inputs) -> bool {
    let is_code = |reservation: &Reservation| match reservation {
        Reservation::Request(request) => request.mutation.is_some(),
        Reservation::Promised { .. } => true,
        Reservation::Definition(_) | Reservation::Given { .. } => false,
    };
    let Reservations { explicit, data_checks, globs: _, earlier: _, paths: _, is_for_paths: _ } = &inputs.reservations;
    explicit.values().any(is_code) || !data_checks.is_empty() || !inputs.extra.is_empty()
}
