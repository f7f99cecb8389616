//! An edit as a modder would write it.

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;

use super::Edit;

/// One line of RON, which reads back as the same edit.
pub(crate) fn to_ron(edit: &Edit) -> String {
    let on_one_line = PrettyConfig::new().compact_arrays(true).compact_maps(true).compact_structs(true);
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    options.to_string_pretty(edit, on_one_line).expect("RON can hold every edit")
}
