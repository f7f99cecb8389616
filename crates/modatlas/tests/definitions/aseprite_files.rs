//! Aseprite's own files, read as their export would be.

use modatlas::Play;

use crate::aseprite::*;
use crate::support::*;

fn saved(bytes: Vec<u8>) -> Layer {
    base().file("images/imp.aseprite", bytes)
}

fn still(size: [u16; 2], bits: u16, chunks: Vec<Chunk>) -> RgbaImage {
    clean([saved(file(size, bits, &[chunks]))]).image("imp")
}

fn dot(layer: u16, x: i16, color: [u8; 4]) -> Chunk {
    cel(layer, [x, 0], [1, 1], &color)
}

fn squares(colors: &[[u8; 4]]) -> Vec<RgbaImage> {
    colors.iter().map(|&color| solid(2, 2, color)).collect()
}

#[test]
fn frames_durations_tags_and_slices_are_read_under_either_extension() {
    let more =
        [tags(&[("Back", 1, 2, 1, 0), ("swing", 0, 1, 2, 3)]), slice("feet", [0, 0, 2, 2], [1, 0, 1, 1], [1, 2])];
    for path in ["images/imp.aseprite", "images/Imp.ASE"] {
        let built = clean([base().file(path, flip_book(&[RED, GREEN, BLUE], &more))]);
        assert_eq!(built.names(), ["imp", "imp/back", "imp/swing"]);
        assert_eq!(
            (built.frames("imp/back"), built.durations("imp/back")),
            (squares(&[BLUE, GREEN]), vec![120.0, 110.0])
        );
        assert_eq!(
            (built.frames("imp/swing"), built.sprite("imp/swing").play),
            (squares(&[RED, GREEN, RED, GREEN]), Play::Once)
        );
        assert_eq!((built.sprite("imp/back").anchor, built.slices("imp")), ([0.0, -0.5], [1.0, 0.0, 0.0, 1.0]));
    }
}

#[test]
fn hidden_layers_hidden_groups_and_references_are_not_drawn() {
    let layers = [
        PLAIN,
        LayerFields { flags: 0, ..PLAIN },
        LayerFields { flags: VISIBLE | REFERENCE, ..PLAIN },
        LayerFields { flags: 0, kind: 1, ..PLAIN },
        LayerFields { depth: 1, ..PLAIN },
        PLAIN,
    ];
    let cels = [0, 1, 2, 4, 5].map(|layer| dot(layer, layer as i16, RED));
    let image = still([6, 1], 32, layers.map(layer_chunk).into_iter().chain(cels).collect());
    assert_eq!(image, row(&[RED, CLEAR, CLEAR, CLEAR, CLEAR, RED]));
}

#[test]
fn layers_and_groups_blend_with_their_mode_and_opacity() {
    let (gray, orange) = ([100, 100, 100, 255], [255, 128, 0, 255]);
    let (normal, multiply, screen, difference, addition) = (0, 1, 2, 10, 16);
    for (blend, opacity, wanted) in [
        (normal, 51, [131, 105, 80, 255]),
        (multiply, 255, [100, 50, 0, 255]),
        (screen, 255, [255, 178, 100, 255]),
        (difference, 255, [155, 28, 100, 255]),
        (addition, 255, [255, 228, 100, 255]),
    ] {
        let above = LayerFields { blend, opacity, ..PLAIN };
        let grouped = [PLAIN, LayerFields { kind: 1, ..above }, LayerFields { depth: 1, ..PLAIN }];
        for layers in [&[PLAIN, above][..], &grouped] {
            let cels = [dot(0, 0, gray), dot(layers.len() as u16 - 1, 0, orange)];
            let image = still([1, 1], 32, layers.iter().copied().map(layer_chunk).chain(cels).collect());
            assert_eq!(image, row(&[wanted]), "mode {blend}");
        }
    }
}

#[test]
fn gray_and_indexed_files_have_their_colours() {
    assert_eq!(
        still([1, 1], 16, vec![layer_chunk(PLAIN), cel(0, [0, 0], [1, 1], &[70, 200])]),
        row(&[[70, 70, 70, 200]])
    );
    for (flags, first) in [(VISIBLE, CLEAR), (VISIBLE | BACKGROUND, RED)] {
        let chunks =
            vec![palette(&[RED, BLUE]), layer_chunk(LayerFields { flags, ..PLAIN }), cel(0, [0, 0], [2, 1], &[0, 1])];
        assert_eq!(still([2, 1], 8, chunks), row(&[first, BLUE]));
    }
}

#[test]
fn cels_may_be_linked_missing_or_off_the_canvas() {
    let first = vec![layer_chunk(PLAIN), cel(0, [-1, -2], [4, 4], &art(4, 4))];
    let built = clean([saved(file([2, 2], 32, &[first, vec![], vec![linked_cel(0, 0)]]))]);
    let shown = part(&art(4, 4), 1, 2, 2, 2);
    assert_eq!(built.frames("imp"), [shown.clone(), solid(2, 2, CLEAR), shown]);
}

#[test]
fn a_tilemap_is_drawn_with_its_flips() {
    let (tiles, layer) = (tileset(2, [2, 1], &[CLEAR, CLEAR, RED, BLUE].concat()), LayerFields { kind: 2, ..PLAIN });
    let image = still([6, 1], 32, vec![tiles, layer_chunk(layer), map_cel(0, &[1, 0, 1 | FLIP_X])]);
    assert_eq!(image, row(&[RED, BLUE, CLEAR, CLEAR, BLUE, RED]));
}

#[test]
fn an_export_beside_it_is_used_as_before() {
    let built = clean([saved(flip_book(&[RED, GREEN], &[tags(&[("a", 0, 1, 0, 0)])])).image("imp", &art(4, 2))]);
    assert_eq!((built.names(), built.image("imp")), (vec!["imp"], art(4, 2)));
    assert_eq!(built.messages(ProblemCode::ExportUsed), ["`images/imp.png` is used instead"]);
}

#[test]
fn it_replaces_is_replaced_and_is_edited_like_an_image() {
    let book = flip_book(&[WHITE, GREEN], &[tags(&[("a", 0, 0, 0, 0)])]);
    let low = base().image("imp", &art(3, 1)).define(r#""imp": (strip: Horizontal, fps: 1)"#);
    let tint = layer("tint").define(r##""imp": (edits: [Tint("#ff0000")])"##);
    let built = clean([low, layer("m").file("images/imp.ase", &book), tint]);
    assert_eq!((built.frames("imp"), built.size("imp")), (squares(&[RED, BLACK]), [1.0, 1.0]));
    assert_eq!(built.frames("imp/a"), squares(&[RED]));

    let strip = layer("m").image("imp", &numbered(0..2, 4)).define(r#""imp": (strip: Horizontal)"#);
    let built = clean([saved(book), strip]);
    assert_eq!((built.numbers("imp"), built.numbers("imp/a")), (vec![0, 1], vec![0]));
}

#[test]
fn a_damaged_file_gives_way_wherever_it_is_cut_or_changed() {
    let whole =
        flip_book(&[GREEN, BLUE], &[tags(&[("a", 0, 1, 0, 0)]), slice("s", [0, 0, 2, 2], [0, 0, 1, 1], [0, 0])]);
    let with = |bytes: &[u8]| build([base().image("imp", &row(&[RED])), layer("m").file("images/imp.ase", bytes)]);
    for length in (0..whole.len()).step_by(7) {
        let built = with(&whole[..length]);
        assert_eq!(built.fault(ProblemCode::SheetInvalid).file.as_deref(), Some("images/imp.ase"));
        assert_eq!(built.image("imp"), row(&[RED]));
    }
    for at in 128..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 0x81;
        let built = with(&changed);
        assert!(built.faults().iter().all(|fault| fault.mod_id.as_deref() == Some("m")), "{at}: {:#?}", built.faults());
        assert_ne!(built.sprite("imp").frames, built.0.placeholder.frames, "{at}");
    }
}

#[test]
fn a_small_file_that_asks_for_too_much_is_refused() {
    let links = |layer| vec![linked_cel(layer, 0)];
    let huge = cel(0, [0, 0], [u16::MAX; 2], &[]);
    let groups = (0..40).map(|depth| layer_chunk(LayerFields { kind: 1, depth, ..PLAIN })).collect();
    let large_cel = vec![layer_chunk(PLAIN), cel(0, [0, 0], [16000; 2], &[])];
    for bytes in [
        file([u16::MAX; 2], 32, &[vec![layer_chunk(PLAIN)]]),
        file([1, 1], 32, &[vec![layer_chunk(PLAIN), huge]]),
        file([1, 1], 32, &[groups]),
        file([1, 1], 32, &[vec![large_cel], vec![links(0); 500]].concat()),
    ] {
        let built = build([base().image("imp", &row(&[RED])), layer("m").file("images/imp.ase", bytes)]);
        assert!(built.faults().iter().any(|fault| fault.message.contains("limit")), "{:#?}", built.faults());
        assert_eq!(built.image("imp"), row(&[RED]));
    }
}

#[test]
fn an_hd_strip_replaces_it_frame_for_frame() {
    let (book, hd) = (flip_book(&[RED; 4], &[]), layer("hd").image("imp", &numbered(0..4, 4)));
    let grid = base().image("imp", &art(8, 2)).define(r#""imp": (grid: (frame: (2, 2)), fps: 1)"#);
    for layers in [vec![saved(book.clone()), hd.clone()], vec![grid, layer("m").file("images/imp.ase", book), hd]] {
        let built = clean(layers);
        assert_eq!((built.numbers("imp"), built.size("imp")), (vec![0, 1, 2, 3], [2.0, 2.0]));
    }
}

#[test]
fn tags_that_a_replacement_lacks_follow_it_or_get_a_note() {
    let low = || saved(flip_book(&[RED, RED], &[tags(&[("a", 1, 1, 0, 0)])]));
    for (colors, own, wanted, notes) in [
        (&[GREEN, BLUE][..], &[][..], BLUE, 0),
        (&[GREEN], &[], RED, 1),
        (&[GREEN], &[tags(&[("a", 0, 0, 0, 0)])], GREEN, 0),
    ] {
        let built = clean([low(), layer("m").file("images/imp.ase", flip_book(colors, own))]);
        assert_eq!(
            (built.frames("imp/a"), built.messages(ProblemCode::ClipUnchanged).len()),
            (squares(&[wanted]), notes)
        );
    }
}

#[test]
fn a_templates_cut_leaves_it_its_frames() {
    let built = clean([saved(flip_book(&[RED, BLUE], &[])).define(r#""{name}": (grid: (frame: (1, 1)))"#)]);
    assert_eq!(built.frames("imp"), squares(&[RED, BLUE]));
}

#[test]
fn a_tag_with_a_repeat_count_plays_so_within_another() {
    let (forward, reverse, ping_pong) = (0, 1, 2);
    let colors = [0, 1, 2, 3, 4].map(|number| [number, 0, 0, 255]);
    for (outer, inner, wanted, play) in [
        ((forward, 0), (1, 2, forward, 2), &[0, 1, 2, 1, 2, 3][..], Play::Loop),
        ((forward, 2), (2, 3, reverse, 1), &[0, 1, 3, 2, 0, 1, 3, 2], Play::Once),
        ((reverse, 0), (1, 2, ping_pong, 2), &[3, 2, 1, 2, 0], Play::Loop),
        ((ping_pong, 2), (2, 3, forward, 2), &[0, 1, 2, 3, 2, 3, 1, 0], Play::Once),
        ((ping_pong, 0), (1, 2, ping_pong, 2), &[0, 1, 2, 1, 3, 2, 1, 2], Play::Loop),
        ((ping_pong, 0), (1, 2, forward, 0), &[0, 1, 2, 3], Play::PingPong),
        // These lie not within it.
        ((forward, 0), (0, 3, reverse, 2), &[0, 1, 2, 3], Play::Loop),
        ((forward, 0), (3, 4, forward, 2), &[0, 1, 2, 3], Play::Loop),
    ] {
        let both = tags(&[("outer", 0, 3, outer.0, outer.1), ("inner", inner.0, inner.1, inner.2, inner.3)]);
        let built = clean([saved(flip_book(&colors, &[both]))]);
        assert_eq!((&built.numbers("imp/outer")[..], built.sprite("imp/outer").play), (wanted, play));
        assert_eq!(built.numbers("imp"), [0, 1, 2, 3, 4]);
    }
}

#[test]
fn repeats_within_repeats_are_held_to_the_limit() {
    let nested: Vec<_> = (0..5).map(|last| ("a", 0, last, 0, u16::MAX)).rev().collect();
    build([saved(flip_book(&[RED; 5], &[tags(&nested)]))]).fault(ProblemCode::LimitExceeded);
}

#[test]
fn two_tags_of_one_name_are_called_that() {
    let built = build([saved(flip_book(&[RED, BLUE], &[tags(&[("Walk", 0, 0, 0, 0), ("walk", 1, 1, 0, 0)])]))]);
    assert!(built.fault(ProblemCode::NameDuplicate).message.starts_with("two of its tags are called `walk`"));
    assert_eq!(built.frames("imp/walk"), squares(&[BLUE]));
}

#[test]
fn a_z_index_orders_only_siblings_where_groups_are_composed() {
    let inside = LayerFields { depth: 1, ..PLAIN };
    let layers = [PLAIN, LayerFields { kind: 1, ..PLAIN }, inside, inside, PLAIN].map(layer_chunk);
    let raised = |layer, x, color, z_index: i16| {
        let mut cel = dot(layer, x, color);
        cel[15..17].copy_from_slice(&z_index.to_le_bytes());
        cel
    };
    for (cels, composed, flat) in [
        ([raised(2, 0, RED, 9), dot(4, 0, BLUE)], BLUE, RED),
        ([raised(2, 0, RED, 1), dot(3, 0, BLUE)], RED, RED),
        ([raised(0, 0, RED, 1), dot(3, 0, BLUE)], RED, BLUE),
    ] {
        let mut bytes = file([1, 1], 32, &[[&layers[..], &cels].concat()]);
        assert_eq!(clean([saved(bytes.clone())]).image("imp"), row(&[composed]));
        const FLAGS: usize = 14;
        bytes[FLAGS] = 1;
        assert_eq!(clean([saved(bytes)]).image("imp"), row(&[flat]));
    }
}
