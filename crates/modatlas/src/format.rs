//! What people and their tools write. Text goes in and values come out; no file is read here.

pub(crate) mod data;
pub(crate) mod definition;
pub(crate) mod manifest;
pub(crate) mod range;
pub(crate) mod renames;
pub(crate) mod ron;
pub(crate) mod settings;
pub(crate) mod sheet;
pub(crate) mod text;
pub(crate) mod variables;
pub(crate) mod version;
