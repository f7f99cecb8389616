//! Where today's code differs from the release on purpose.

/// Each reason, with the sprites that it explains as `seed:name`. A name covers its clips, and `!code` is a new error or
/// warning. An entry that no longer differs fails the test.
pub const CORRECTED: &[(&str, &str)] = &[
    (
        "A Sparrow animation's frames of different sizes share their top left corner, as in Starling.",
        "5:d 5:s/go 14:d 14:s/go 75:d 75:s/go 75:u/d 80:s/go 81:c/go 81:s/go 91:c 91:f 91:s/go 91:t/c 91:t/f 91:t/s/go
        91:t/u/x/go 91:u/x/go 99:c 99:s/go",
    ),
    (
        "An Aseprite tag with a repeat count plays that often within a longer tag too, as in Aseprite.",
        "36:u/z/hit 82:w/hit",
    ),
];
