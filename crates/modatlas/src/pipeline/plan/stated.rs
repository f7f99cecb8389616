//! What one definition tells the game's rules.

use crate::common::digest::{Digest, Digester};
use crate::format::definition::Definition;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stated {
    pub data: Option<String>,
    /// A hash of its events, points and timing, if it has any.
    pub animation: Option<Digest>,
    pub pack: Option<bool>,
}

impl Stated {
    /// Without what its clips state.
    pub fn of(definition: &Definition) -> Self {
        let Definition { fps, duration_ms, durations_ms, play, events, points, data, .. } = definition;
        let has_timing = fps.is_some() || duration_ms.is_some() || durations_ms.is_some() || play.is_some();
        let animation = (has_timing || events.is_some() || !points.is_empty()).then(|| {
            let points =
                Vec::from_iter(points.iter().map(|(name, it)| (name, it.at, it.around, &it.facings, &it.frames)));
            Digester::default().of(&(fps, duration_ms, durations_ms, play.map(|play| play as u8), events, points))
        });
        Self { data: data.clone(), animation, pack: definition.pack }
    }
}
