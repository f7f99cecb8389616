//! The words that every stage uses.

pub(crate) mod digest;
pub(crate) mod glob;
pub(crate) mod layer_id;
pub(crate) mod lfs;
pub(crate) mod limits;
pub(crate) mod name;
pub(crate) mod papers;
pub(crate) mod path;
pub(crate) mod problem;
pub(crate) mod problem_list;
pub(crate) mod size;
pub(crate) mod step_status;
pub(crate) mod text;
