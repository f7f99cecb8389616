//! Sprites from code.

use std::collections::BTreeMap;

use modatlas::{
    Blend, Definition, Edit, EditError, Filter, FramePlace, Game, Grid, InvalidColor, NineSlice, Pixmap, Play, Request,
    Reservations, Rgba, Shape, Strip,
};

use super::{BLUE, GREEN, RED, WHITE, YELLOW, build, game_folder, pixel};

#[test]
fn each_setter_fills_its_field() {
    let slices = NineSlice { left: 1.0_f32, right: 2.0_f32, top: 3.0_f32, bottom: 4.0_f32 };
    let grid: Grid = Grid::new([4.0_f32, 2.0]).with_gaps(1.0_f32, 3.0_f32).with_count(2_usize);
    is!(([f32; 2], f32, f32), (grid.frame, grid.margin, grid.spacing), ([4.0, 2.0], 1.0, 3.0));
    is!(Option<usize>, grid.count, Some(2));

    let all: Definition = Definition::from_sprite("a").with_grid(grid).with_strip(Strip::Vertical);
    let all = all.with_frames([1_usize, 0]).with_edit(Edit::FlipX).with_play(Play::PingPong);
    let all = all.with_fps(1.0_f32).with_duration_ms(2.0_f32).with_durations_ms(vec![3.0_f32]).with_scale(4.0_f32);
    let all = all.with_canvas([1.0_f32; 2]).with_anchor([2.0_f32; 2]).with_size([3.0_f32; 2]).with_at([4.0_f32; 2]);
    let all = all.with_nine_slice(slices).with_trim(true).with_pack(false).with_blend(Blend::Multiply);
    is!(Option<String>, all.from, Some("a".into()));
    is!((Option<Grid>, Option<Strip>), (all.grid, all.strip), (Some(grid), Some(Strip::Vertical)));
    is!(Option<Vec<usize>>, all.frames, Some(vec![1, 0]));
    is!(Vec<Edit>, all.edits, [Edit::FlipX]);
    is!((Option<Play>, Option<Blend>), (all.play, all.blend), (Some(Play::PingPong), Some(Blend::Multiply)));
    is!([Option<f32>; 3], [all.fps, all.duration_ms, all.scale], [1.0, 2.0, 4.0].map(Some));
    is!(Option<Vec<f32>>, all.durations_ms, Some(vec![3.0]));
    let pairs: [Option<[f32; 2]>; 4] = [all.canvas, all.anchor, all.size, all.at];
    assert_eq!(pairs, [1.0, 2.0, 3.0, 4.0].map(|number| Some([number; 2])));
    is!(Option<NineSlice>, all.nine_slice, Some(slices));
    is!([Option<bool>; 2], [all.trim, all.pack], [Some(true), Some(false)]);

    is!(Option<Vec<String>>, Definition::sequence(["a"]).sequence, Some(vec!["a".into()]));
    is!(Option<String>, Definition::pattern("a*").pattern, Some("a*".into()));
    is!(Option<Vec<Definition>>, Definition::composite([all.clone()]).layers, Some(vec![all]));
    let Definition { shape, color, .. } = Definition::shape(Shape::Circle, Rgba(RED));
    is!((Option<Shape>, Option<Rgba>), (shape, color), (Some(Shape::Circle), Some(Rgba(RED))));
}

#[test]
fn each_constructor_fills_its_variant() {
    let color: Rgba = Rgba::rgb(255_u8, 0_u8, 0_u8);
    let made = (
        (Edit::crop([1.0_f32; 2], [2.0_f32; 2]), Edit::resize([3.0_f32; 2], Some(Filter::Nearest))),
        (Edit::team_color_by_mask(color, "mask"), Edit::team_color_by_ramp(color, [color])),
        (Edit::outline(color, 1.0_f32), Shape::ring(2.0_f32), Shape::rect(3.0_f32)),
    );
    let (
        (Edit::Crop { at, size: kept, .. }, Edit::Resize { size, filter, .. }),
        (Edit::TeamColor { color: team, mask, .. }, Edit::TeamColor { ramp, .. }),
        (Edit::Outline { color: rim, width, .. }, Shape::Ring { width: ring, .. }, Shape::Rect { radius, .. }),
    ) = made
    else {
        panic!("a constructor made another variant")
    };
    is!([[f32; 2]; 3], [at, kept, size], [[1.0; 2], [2.0; 2], [3.0; 2]]);
    is!(Option<Filter>, filter, Some(Filter::Nearest));
    is!((Option<String>, Vec<Rgba>), (mask, ramp), (Some("mask".into()), vec![color]));
    is!([Rgba; 2], [team, rim], [color; 2]);
    is!([f32; 3], [width, ring, radius], [1.0, 2.0, 3.0]);
    let _: [Edit; 4] = [Edit::Opacity(0.5_f32), Edit::Grayscale, Edit::Mask(String::new()), Edit::MaskCircle];
}

#[test]
fn pixels_are_made_read_and_edited() -> Result<(), EditError> {
    let parsed: Result<Rgba, InvalidColor> = "#0000ff".parse();
    is!([u8; 4], parsed.unwrap().0, BLUE);
    is!(Pixmap, Pixmap::new(1_u32, 1_u32), Pixmap::from_fn(1_u32, 1_u32, |_: u32, _: u32| [0_u8; 4]));
    let made: Option<Pixmap> = Pixmap::from_rgba(2_u32, 1_u32, [RED, GREEN].as_flattened());
    let mut image = made.unwrap();
    let pixels: &mut [[u8; 4]] = image.pixels_mut();
    pixels[1] = WHITE;
    let remap: BTreeMap<Rgba, Rgba> = [(Rgba(RED), Rgba(GREEN))].into();
    for edit in [Edit::Turn(1_i32), Edit::FlipY, Edit::Tint(Rgba(YELLOW)), Edit::Remap(remap)] {
        let applied: Result<(), EditError> = edit.apply(&mut image, 1.0_f32);
        applied?;
    }
    is!((u32, u32, [u32; 2]), (image.width(), image.height(), image.size()), (1, 2, [1, 2]));
    is!(&[[u8; 4]], image.pixels(), [YELLOW, GREEN]);
    is!(&[u8], image.as_bytes(), [YELLOW, GREEN].as_flattened());
    is!([u8; 4], image.get(0_u32, 1_u32), GREEN);
    Ok(())
}

#[test]
fn what_is_reserved_is_packed() {
    let atlas = build(&Game::at(game_folder().path()), |reservations| {
        let request: Request = Request::new("units/knight").frames([1_usize]).edit(Edit::FlipX);
        let marked = request.mutate(|frame: &mut Pixmap, place: FramePlace| {
            is!((usize, usize, f32), (place.index, place.total, place.scale), (0, 1, 1.0));
            frame.pixels_mut()[0] = BLUE;
        });
        let glow = Definition::shape(Shape::rect(0.0), Rgba(RED)).with_blend(Blend::Add);
        let mut more = Reservations::default();
        more.add("marked", marked).add("unwanted", Request::new("ui/panel"));
        is!(bool, more.remove("unwanted"), true);
        reservations.extend(&more);
        let _: &mut Reservations = reservations
            .select_none()
            .select(["tiles/**"])
            .include("drafts/road")
            .define("lit", Definition::composite([Definition::from_sprite("base:tiles/grass"), glow]))
            .add_pixmap("dot", Pixmap::from_fn(4, 2, |_, _| RED), 2.0_f32);
    });
    assert!(atlas.sprites.keys().map(|name| &**name).eq(["dot", "drafts/road", "lit", "marked", "tiles/grass"]));
    assert_eq!([[0, 0], [1, 0]].map(|at| pixel(&atlas, "marked", 0, at)), [BLUE, GREEN]);
    assert_eq!(pixel(&atlas, "lit", 0, [1, 1]), YELLOW);
    assert_eq!(atlas.get("dot").unwrap().size, [2.0, 1.0]);
}
