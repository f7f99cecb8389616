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
    (
        "An image keeps the size of any image below it that has its proportions, and not only of the last.",
        "13:fx/2 13:v 113:u/y 167:a 167:u/d 272:b 272:u/d/go 272:u/d/idle 272:u/y/go 272:u/y/idle",
    ),
    (
        "A clip that says nothing of its frames builds on the one that its sprite has inherited.",
        "23:d/idle 23:u/z/idle 61:f/idle 79:f/go 104:c/idle 126:c/idle 129:c/go 129:c/hit 180:v/idle 189:e/go
        190:v/idle 231:d_t/idle 231:t/d/idle 231:u/d/idle 240:e/go 240:t/1/go 240:t/1/hit 240:t/10/go 240:t/10/hit
        240:t/2/go 240:t/2/hit 242:c/hit 245:e/go 274:c/idle 380:u/d/idle",
    ),
    (
        "Events, points, data and a clip's timing outlast a replaced definition, even if that would now fail.",
        "191:u/d 199:t/d 199:u/d 202:u/z/idle 227:c 227:u/d 236:w 241:e 241:t/e 241:t/u/d 241:t/v 241:u/d 241:v
        266:u/d 276:u/d 295:u/d 342:f/go 361:u/x/go 361:u/z/hit 361:v/go 394:f/idle",
    ),
    (
        "A cycle through a replaced definition is broken there, whatever the names are called.",
        "203:t/u/z/idle 203:u/z/idle 203:z/idle_t 203:z_t/idle 226:a 226:e 255:e/go 255:u/d/go 377:t/z",
    ),
    ("What a template makes is no source for templates, even if a mod draws over it.", "112:t/t/y"),
];
