//! The pictures of the modder's guide: its art, and how sprites are laid out for the page.

use crate::support::*;

/// One character for each pixel, and white space between rows.
fn drawn(rows: &str) -> RgbaImage {
    let rows: Vec<_> = rows.split_whitespace().map(str::as_bytes).collect();
    painted(rows[0].len() as u32, rows.len() as u32, |x, y| match rows[y as usize][x as usize] {
        b'#' => [34, 32, 52, 255],
        b'w' => [238, 242, 248, 255],
        b's' => [176, 186, 204, 255],
        b'd' => [112, 122, 146, 255],
        b'M' => [255, 0, 255, 255],
        b'm' => [160, 0, 160, 255],
        b'y' => [255, 214, 64, 255],
        b'o' => [206, 132, 36, 255],
        _ => CLEAR,
    })
}

fn in_a_row(frames: &[RgbaImage]) -> RgbaImage {
    let (width, height) = frames[0].dimensions();
    painted(width * frames.len() as u32, height, |x, y| frames[(x / width) as usize][(x % width, y)].0)
}

pub fn knight() -> RgbaImage {
    let body = "....mMMM........ ...mM####....#.. ....#wwss#..#w#. ...#wwssss#.#w#. ...#ws#####.#w#. ...#sssdsd#.#w#.
                ....#dddd#..#w#. ...#sMMMMs#.#s#. ..#smMyMMms#yoy. ..#dmMMMMmdss#.. ...#ooyyoo###... ...#mMMMMm#.....";
    let standing = "....#s##s#...... ....#s##s#...... ....#dd#dd#..... ....#######.....";
    let left = "...#s#..#s#..... ..#s#...#s#..... ..#dd#..#dd#.... ..####..####....";
    let right = "....#s##s#...... ...#dd#.#s#..... ...####.#dd#.... ........####....";
    in_a_row(&[standing, left, standing, right].map(|legs| drawn(&format!("{body} {legs}"))))
}

pub fn golden_knight() -> RgbaImage {
    let sheet = knight();
    painted(sheet.width(), sheet.height(), |x, y| match sheet[(x, y)].0 {
        [238, ..] => [255, 244, 170, 255],
        [176, ..] => [240, 196, 60, 255],
        [112, ..] => [176, 120, 32, 255],
        other => other,
    })
}

/// North, east and south: standing, and then two steps of each.
pub fn guard() -> RgbaImage {
    let bodies = [
        "......####...... .....#wsss#..#.. ....#wsssss##w#. ....#wsssss##w#. ....#sssssd##w#. .....#dddd#.#w#.
         ....#MMMMMM##s#. ...#sMMMMMMsyoy. ...#dmMMMMmds#.. ....#oooooo##... ....#mMMMMm#.... ....#mmmmmm#....",
        "......####...... .....#wsss#..... ....#wsssss#.... ....#ws#####.... ....#sssdss#.... .....#dddd#.....
         .....#MMMM#..... .....#MsMM#y###. .....#Mdssdowww# .....#ooooyy###. .....#mMMM#..... .....#mmmm#.....",
        "......####...... ..#..#wsss#..... .#w##wsssss#.... .#w##s####s#.... .#w##ssddsd#.... .#w#.#dddd#.....
         .#s##MMMMMM#.... .yoysMMyyMMs#... ..#sdmMMMMmd#... ...##ooyyoo#.... ....#mMMMMm#.... ....#mmmmmm#....",
    ];
    let standing = ".....#s##s#..... .....#s##s#..... .....#d##d#..... .....######.....";
    let left = ".....#s##s#..... ....#dd##s#..... ....#####dd#.... ........####....";
    let right = ".....#s##s#..... .....#s##dd#.... ....#dd#####.... ....####........";
    let poses = [
        (0, standing),
        (1, standing),
        (2, standing),
        (0, left),
        (0, right),
        (1, left),
        (1, right),
        (2, left),
        (2, right),
    ];
    in_a_row(&poses.map(|(body, legs)| drawn(&format!("{} {legs}", bodies[body]))))
}

pub fn slime() -> RgbaImage {
    let body = "......####...... ....##MMMM##.... ...#MwwMMMMM#... ..#MwMMMMMMMM#.. ..#MMMM#MM#MM#..
                .#MMMMM#MM#MMM#. .#mMMMMMMMMMMm#. .#mmMMMMMMMMmm#. ..#mmmmmmmmmm#.. ...##########...";
    pasted(solid(16, 16, CLEAR), &drawn(body), 0, 6)
}

pub fn iron() -> RgbaImage {
    let bar = ".....#########.. ....#wwwwwwww##. ...#wwwwwwww#d#. ..#wwwwwwww#ddd# .#ssssssssss#dd#
               .#sswsssssss#dd# #ssssssssssss##. ##############..";
    pasted(solid(16, 16, CLEAR), &drawn(bar), 0, 4)
}

pub fn star() -> RgbaImage {
    drawn("....#.... ...#y#... ####y#### #yyywyyy# .#yyyyy#. ..#yyy#.. .#yo#oy#. .#o#.#o#. .##...##.")
}

/// A tile of `color` with darker tufts.
pub fn ground(color: [u8; 3]) -> RgbaImage {
    let [light, dark] = [10, 8].map(|tenths| color.map(|value| (u32::from(value) * tenths / 10) as u8));
    painted(16, 16, |x, y| {
        let [red, green, blue] = if (x * x + y / 2 * 7 + x * (y / 2)) % 11 == 0 { dark } else { light };
        [red, green, blue, 255]
    })
}

pub fn lava() -> RgbaImage {
    let colors = [[150, 30, 20, 255], [220, 70, 20, 255], [250, 150, 30, 255], [220, 70, 20, 255]];
    painted(16, 64, |x, y| colors[(((x % 8).abs_diff(4) + y + y / 16 * 2) / 2 % 4) as usize])
}

pub fn spark(reach: u32) -> RgbaImage {
    painted(16, 16, |x, y| match (x.abs_diff(8) + 1) * (y.abs_diff(8) + 1) {
        product if product * 2 <= reach => WHITE,
        product if product <= reach => [255, 214, 64, 255],
        _ => CLEAR,
    })
}

/// Four times the size, with its diagonals smoothed.
pub fn redrawn_in_hd(image: &RgbaImage) -> RgbaImage {
    let doubled = |image: &RgbaImage| {
        let at = |x: u32, y: u32| image.get_pixel_checked(x, y).map_or(CLEAR, |pixel| pixel.0);
        painted(image.width() * 2, image.height() * 2, |x, y| {
            let toward = |at: u32, side: u32| (at / 2 + (at + side) % 2 * 2).wrapping_sub(1);
            let [beside, opposite] = [0, 1].map(|side| at(toward(x, side), y / 2));
            let [over, under] = [0, 1].map(|side| at(x / 2, toward(y, side)));
            if beside == over && beside != opposite && over != under { beside } else { at(x / 2, y / 2) }
        })
    };
    doubled(&doubled(image))
}

/// Frames side by side on a checkerboard, each with its logical width, at four pixels a unit.
pub fn figure(frames: &[(RgbaImage, f32)]) -> RgbaImage {
    const GAP: u32 = 16;
    let frames: Vec<_> =
        frames.iter().map(|(image, width)| enlarged(image, *width as u32 * 4 / image.width())).collect();
    let width = frames.iter().map(|frame| frame.width() + GAP).sum::<u32>() + GAP;
    let height = frames.iter().map(RgbaImage::height).max().unwrap() + 2 * GAP;
    let mut figure = solid(width, height, [92, 100, 116, 255]);
    let mut left = GAP;
    for frame in frames {
        let checkers = |x, y| [[150, 158, 172, 255], [138, 146, 160, 255]][((x / 8 + y / 8) % 2) as usize];
        let mut backed = painted(frame.width(), frame.height(), checkers);
        imageops::overlay(&mut backed, &frame, 0, 0);
        figure = pasted(figure, &backed, left.into(), ((height - frame.height()) / 2).into());
        left += frame.width() + GAP;
    }
    figure
}
