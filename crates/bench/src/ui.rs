//! A screen of cards, each with a background, an icon and a label, beside stock Bevy with one `TextureAtlas`.

use bevy::prelude::*;
use bevy_modatlas::prelude::*;

use crate::Result;
use crate::crowd::{self, FRAMES, TIMED, UNITS};
use crate::measure::{median, table};
use crate::offscreen::Offscreen;

fn scroll(mut root: Single<&mut ScrollPosition, Without<ChildOf>>) {
    root.y = (root.y + 1.0) % 20.0;
}

/// With a `stock` sprite, the icons are plain `ImageNode`s of that.
fn fill(mut app: Offscreen, stock: Option<Sprite>, cards: u32, scrolls: bool) -> Result<Offscreen> {
    let world = app.0.add_systems(Update, scroll.run_if(move || scrolls)).world_mut();
    let camera = world.query_filtered::<Entity, With<Camera>>().single(world)?;
    // The cards overlap, so that nearly all are in view.
    let root = Node { width: percent(100), height: percent(100), overflow: Overflow::scroll_y(), ..default() };
    let root = world.spawn((root, UiTargetCamera(camera))).id();
    for number in 0..cards {
        let (left, top) = (px(number % 40 * 15), px(number / 40 * 360 * 40 / cards));
        let card = Node { position_type: PositionType::Absolute, left, top, height: px(24), ..default() };
        let card = world.spawn((card, BackgroundColor(Color::srgb(0.1, 0.2, 0.3)), ChildOf(root))).id();
        let mut icon = world.spawn((Node { width: px(8), height: px(8), ..default() }, ChildOf(card)));
        match stock.clone() {
            Some(Sprite { image, texture_atlas, .. }) => {
                let texture_atlas = texture_atlas.map(|atlas| atlas.with_index((number % UNITS * FRAMES) as usize));
                icon.insert(ImageNode { image, texture_atlas, ..default() })
            }
            None => icon.insert(AtlasNode::new(crowd::name(number % UNITS)).with_frame(0)),
        };
        world.spawn((Text(format!("Tech {number}")), TextFont::from_font_size(6.0), ChildOf(card)));
    }
    crowd::settle(&mut app)?;
    Ok(app)
}

pub fn beside_stock(runs: usize) -> Result {
    table("CPU milliseconds a frame of UI", &["", "Bevy", "modatlas", "÷ Bevy", "Bevy's draw calls", "ours"]);
    for (name, cards, scrolls) in
        [("300 cards", 300, false), ("5,000 nodes", 1667, false), ("the same, scrolling", 1667, true)]
    {
        let (stock, sprite) = crowd::stock_app();
        let mut apps = [fill(stock, Some(sprite), cards, scrolls)?, fill(crowd::our_app()?, None, cards, scrolls)?];
        let round = |_| apps.iter_mut().map(|app| Ok(app.frame_times(TIMED)?.cpu)).collect();
        let rounds = (0..runs).map(round).collect::<Result<Vec<Vec<_>>>>()?;
        let [stock, ours] = [0, 1].map(|at| median(rounds.iter().map(|round| round[at])));
        let (ratio, [stock_draws, draws]) =
            (median(rounds.iter().map(|round| round[1] / round[0])), apps.map(|mut app| app.draws()));
        println!("| {name} | {stock:.1} | {ours:.1} | {ratio:.2} | {stock_draws} | {draws} |");
    }
    Ok(())
}
