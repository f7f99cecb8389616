//! Which names there are, which definitions apply to each, and in what order they can be planned.

pub(crate) mod order;
pub(crate) mod table;
mod templates;
