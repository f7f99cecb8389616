//! A cell and its place.

use crate::build::groups::GroupRules;
use crate::common::size::Size;

pub(crate) struct Placement<'a> {
    pub page: u32,
    pub slice: u32,
    pub corner: [u32; 2],
    pub size: Size,
    pub rules: &'a GroupRules,
}
