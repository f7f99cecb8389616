//! How much a definition asks for, whatever its images.

use super::Definition;
use super::edit::Edit;

#[derive(Clone, Copy)]
pub(crate) struct Weight {
    /// About what it takes in memory, which is also what reading or copying it takes in time.
    pub bytes: u64,
    /// Its edits and its overlays, at any depth. At least 1.
    pub steps: u64,
}

impl Weight {
    pub fn of(definition: &Definition) -> Self {
        let names = definition.from.iter().chain(&definition.pattern).chain(definition.sequence.iter().flatten());
        let events = definition.events.iter().flat_map(|events| events.values());
        let names =
            names.chain(events).chain(definition.points.keys()).chain(definition.clips.keys()).chain(&definition.data);
        let names = names.chain(&definition.patch).chain(definition.paste.iter().map(|paste| &paste.from));
        let names = names.chain(definition.maps.iter().flat_map(|(name, map)| [name, &map.from]));
        let bytes = size_of::<Definition>()
            + names.map(|name| text_bytes(name)).sum::<usize>()
            + definition.frames.as_deref().map_or(0, size_of_val)
            + definition.durations_ms.as_deref().map_or(0, size_of_val)
            + definition
                .team
                .as_ref()
                .map_or(0, |team| size_of_val(&team.ramp[..]) + team.mask.as_deref().map_or(0, text_bytes))
            + definition.edits.iter().map(edit_bytes).sum::<usize>()
            + definition.facings.as_ref().map_or(0, |facings| facings.order.len() + 16 * facings.count.unwrap_or(8))
            + definition
                .points
                .values()
                .map(|point| 256 + 8 * (point.facings.len() + point.frames.len()))
                .sum::<usize>();
        let own = Self {
            bytes: bytes as u64,
            steps: (definition.edits.len() + definition.paste.len() + definition.maps.len()) as u64,
        };
        let nested = definition.layers.iter().flatten().chain(definition.clips.values()).map(Self::of);
        let all =
            nested.fold(own, |all, other| Self { bytes: all.bytes + other.bytes, steps: all.steps + other.steps });
        Self { steps: all.steps.max(1), ..all }
    }
}

/// With its pointer, and the allocator's share.
fn text_bytes(text: &str) -> usize {
    text.len() + 56
}

fn edit_bytes(edit: &Edit) -> usize {
    let colors = match edit {
        Edit::Remap(pairs) => 128 + 16 * pairs.len(),
        Edit::TeamColor { ramp, .. } => size_of_val(&ramp[..]),
        _ => 0,
    };
    size_of::<Edit>() + colors + edit.mask().map_or(0, text_bytes)
}
