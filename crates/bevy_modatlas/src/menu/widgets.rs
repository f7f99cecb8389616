//! The menu's nodes. All text passes through here, where it is made safe to show.

use bevy::prelude::*;
use bevy::ui::{FocusPolicy, RelativeCursorPosition};
use modatlas::printable;

use super::content::{Line, Row};
use super::layout::{FINGER, Layout};
use super::state::Action;
use super::style::{ModMenuStyle, Tone};
use super::words::{ModMenuWords, Phrase};
use crate::draw::icon_text::IconText;
use crate::draw::readable::ReadableText;
use crate::version::button;

const MOST_IN_A_LABEL: usize = 60;
const MOST_IN_A_NAME: usize = 100;
const MOST_IN_A_PARAGRAPH: usize = 400;
pub(super) const ROW_GAP: f32 = 4.0;
/// Font sizes, relative to the style's.
const SMALL: f32 = 0.86;
const LARGE: f32 = 1.5;

#[derive(Component)]
pub(super) struct Root;

#[derive(Component)]
pub(super) struct Activity;

/// These four hold what their children show.
#[derive(Component, Default)]
pub(super) struct List(pub Vec<Row>);

#[derive(Component, Default)]
pub(super) struct Details(pub Vec<Line>);

#[derive(Component, Default)]
pub(super) struct Footer(pub Vec<Line>);

/// In the header, where nothing can push them out of view.
#[derive(Component, Default)]
pub(super) struct Tools(pub Vec<(Phrase, Action)>);

#[derive(Component)]
pub(super) struct ScrollBar;

/// Shows how much there is of the list or the details, and which part is in view.
#[derive(Component, PartialEq)]
pub(super) enum Thumb {
    OfList,
    OfDetails,
}

/// The list or the details, each with its scroll bar.
#[derive(Component, PartialEq)]
pub(super) enum Pane {
    List,
    Details,
}

#[derive(Component)]
pub(super) struct Help;

/// A control's colour while the pointer is elsewhere.
#[derive(Component)]
pub(super) struct Resting(pub Color);

/// Escaping lengthens a text, so it is cut both before and after.
fn bounded(text: &str, most: usize) -> String {
    let start = text.chars().take(most + 1).collect::<String>().replace('\t', " ");
    let mut safe = printable(&start);
    if let Some((end, _)) = safe.char_indices().nth(most) {
        safe.replace_range(end.., "...");
    }
    safe
}

/// Takes the room that is left, however much its children want.
fn filling(node: Node) -> Node {
    Node { flex_grow: 1.0, flex_shrink: 1.0, flex_basis: px(0), min_width: px(0), min_height: px(0), ..node }
}

pub(super) struct Widgets<'a> {
    pub style: &'a ModMenuStyle,
    pub words: &'a ModMenuWords,
    pub layout: Layout,
}

impl Widgets<'_> {
    fn px(&self, length: f32) -> Val {
        px(length * self.layout.unit)
    }

    fn across(&self, gap: f32) -> Node {
        Node { align_items: AlignItems::Center, column_gap: self.px(gap), flex_shrink: 0.0, ..default() }
    }

    fn down(&self, gap: f32) -> Node {
        Node { flex_direction: FlexDirection::Column, row_gap: self.px(gap), ..default() }
    }

    /// On a phone, large enough to hit.
    fn touchable(&self, node: Node) -> Node {
        let least = if self.layout.is_phone { self.px(FINGER) } else { Val::Auto };
        Node { min_width: least, min_height: least, ..node }
    }

    fn rounded(&self, node: Node) -> Node {
        Node { border_radius: BorderRadius::all(self.px(self.style.corner_radius)), ..node }
    }

    fn text(&self, text: ReadableText, scale: f32, tone: Tone) -> impl Bundle + use<> {
        let font = TextFont {
            font: self.style.font.clone(),
            ..TextFont::from_font_size((self.layout.font_size(self.style) * scale).round() * self.layout.unit)
        };
        (Text::default(), text, font, TextColor(self.style.color(tone)))
    }

    fn label(&self, text: &str, scale: f32, tone: Tone) -> impl Bundle + use<> {
        (self.text(ReadableText::new(bounded(text, MOST_IN_A_LABEL)), scale, tone), TextLayout::no_wrap())
    }

    fn paragraph(&self, text: &str, scale: f32, tone: Tone) -> impl Bundle + use<> {
        let layout = TextLayout::linebreak(LineBreak::WordOrCharacter);
        let text = ReadableText::new(bounded(text, MOST_IN_A_PARAGRAPH));
        (self.text(text, scale, tone), layout, Node { flex_shrink: 0.0, ..default() })
    }

    /// Its border shows the keyboard's focus.
    fn control(&self, action: Action, color: Color, node: Node) -> impl Bundle + use<> {
        (
            button(),
            action,
            Resting(color),
            BackgroundColor(color),
            self.rounded(Node { border: self.px(2.0).all(), ..node }),
        )
    }

    pub fn button(&self, phrase: Phrase, action: Action) -> impl Bundle + use<> {
        let key = match action {
            Action::TrySuspects if !self.layout.is_phone => "[T] ",
            Action::ChooseZip if !self.layout.is_phone => "[I] ",
            _ => "",
        };
        let label = self.label(&format!("{key}{}", self.words.say(phrase)), 1.0, Tone::Plain);
        let node = Node {
            padding: UiRect::axes(self.px(9.0), self.px(4.0)),
            justify_content: JustifyContent::Center,
            ..self.across(0.0)
        };
        (self.control(action, self.style.control, self.touchable(node)), children![label])
    }

    /// The knob's side tells its state too, for those who can't tell the colours.
    fn switch(&self, is_on: bool) -> impl Bundle + use<> {
        let (side, track, knob) = match is_on {
            true => (JustifyContent::End, self.style.good, self.style.panel),
            false => (JustifyContent::Start, self.style.panel, self.style.dim),
        };
        let pill = |width, height| Node { width, height, border_radius: BorderRadius::MAX, ..self.across(0.0) };
        (
            Node { justify_content: side, padding: self.px(3.0).all(), ..pill(self.px(36.0), self.px(20.0)) },
            BackgroundColor(track),
            children![(pill(self.px(14.0), self.px(14.0)), BackgroundColor(knob))],
        )
    }

    /// It takes a switch's width, so that the labels line up.
    fn radio_button(&self, is_on: bool) -> impl Bundle + use<> {
        let disc = |side| Node {
            width: self.px(side),
            height: self.px(side),
            border_radius: BorderRadius::MAX,
            ..self.across(0.0)
        };
        (
            Node { justify_content: JustifyContent::Center, margin: self.px(8.0).horizontal(), ..disc(20.0) },
            BackgroundColor(if is_on { self.style.good } else { self.style.dim }),
            children![(disc(if is_on { 8.0 } else { 16.0 }), BackgroundColor(self.style.panel))],
        )
    }

    /// The icon or an initial, and beside that the name and the version. A name that isn't `wrapped` is cut off.
    fn identity(&self, parent: &mut ChildSpawnerCommands, row: &Row, side: f32, scale: f32, is_wrapped: bool) {
        let tone = if row.is_on == Some(false) { Tone::Dim } else { Tone::Plain };
        let square = Node {
            width: self.px(side),
            height: self.px(side),
            justify_content: JustifyContent::Center,
            ..self.across(0.0)
        };
        let mut icon = parent.spawn(self.rounded(square));
        match &row.icon {
            Some(image) => icon.insert(ImageNode::new(image.clone())),
            None => {
                let initial: String = row.name.chars().take(1).flat_map(char::to_uppercase).collect();
                let initial = ReadableText::new(printable(&initial)).cut_at(1);
                icon.insert(BackgroundColor(self.style.panel)).with_child(self.text(initial, scale * 1.3, Tone::Dim))
            }
        };
        let small_print = [(&row.version, Tone::Dim), (&row.remark.0, row.remark.1)];
        let small_print = small_print.into_iter().filter(|(text, _)| !text.is_empty());
        let small_print: Vec<_> = small_print.map(|(text, tone)| self.label(text, SMALL, tone)).collect();
        let mut words = parent.spawn(Node { overflow: Overflow::clip(), ..filling(self.down(2.0)) });
        if is_wrapped {
            words.with_child(self.paragraph(&bounded(&row.name, MOST_IN_A_NAME), scale, tone));
        } else {
            words.with_child(self.label(&row.name, scale, tone));
        }
        words.with_child((self.across(10.0), Children::spawn(SpawnIter(small_print.into_iter()))));
    }

    pub fn row(&self, list: &mut ChildSpawnerCommands, row: &Row) {
        let height = self.style.row_height - ROW_GAP;
        let mut node = Node { height: self.px(height), padding: UiRect::horizontal(self.px(4.0)), ..self.across(10.0) };
        if self.layout.is_phone {
            (node.min_height, node.height) = (node.height, Val::Auto);
        }
        let color = if row.is_selected { self.style.control } else { self.style.card };
        list.spawn(self.control(Action::Select(row.id.clone()), color, node)).with_children(|parent| {
            self.identity(parent, row, height - 12.0, 1.0, self.layout.is_phone);
            if let Some(is_on) = row.is_on {
                let node = self.touchable(Node { padding: self.px(8.0).all(), ..self.across(0.0) });
                parent.spawn((button(), Action::Switch(row.id.clone()), node, children![self.switch(is_on)]));
            }
        });
    }

    pub fn line(&self, parent: &mut ChildSpawnerCommands, line: &Line) {
        match line {
            Line::Title(row) => {
                _ = parent.spawn(Node { margin: self.px(4.0).bottom(), ..self.across(14.0) }).with_children(|title| {
                    self.identity(title, row, 64.0, if self.layout.is_phone { 1.15 } else { LARGE }, true)
                })
            }
            Line::Heading(phrase) => {
                parent.spawn((
                    Node { margin: self.px(8.0).top(), ..self.across(0.0) },
                    children![self.label(&self.words.say(*phrase), SMALL, Tone::Dim)],
                ));
            }
            Line::Text(text, tone) => _ = parent.spawn(self.paragraph(text, 1.0, *tone)),
            Line::Description(text) => _ = parent.spawn((self.paragraph(text, 1.0, Tone::Plain), IconText::default())),
            Line::Buttons(buttons) => {
                let node = Node {
                    flex_wrap: FlexWrap::Wrap,
                    row_gap: self.px(6.0),
                    margin: self.px(6.0).vertical(),
                    ..self.across(6.0)
                };
                parent.spawn(node).with_children(|parent| {
                    buttons.iter().for_each(|(label, action)| _ = parent.spawn(self.button(*label, action.clone())));
                });
            }
            Line::Option { label, is_on, is_choice, action } => {
                let node = self.touchable(Node { padding: self.px(3.0).all(), ..self.across(10.0) });
                let mut option = parent.spawn(self.control(action.clone(), self.style.card, node));
                if *is_choice {
                    option.with_child(self.radio_button(*is_on));
                } else {
                    option.with_child(self.switch(*is_on));
                }
                option.with_child((filling(self.down(0.0)), children![self.paragraph(label, 1.0, Tone::Plain)]));
            }
        }
    }

    fn scroll_bar(&self, thumb: Thumb, width: f32) -> impl Bundle + use<> {
        let node = Node { position_type: PositionType::Absolute, width: percent(100), ..default() };
        let thumb = (thumb, self.rounded(node), BackgroundColor(self.style.hovered));
        (self.rounded(Node { width: self.px(width), ..self.across(0.0) }), children![thumb])
    }

    fn panes(&self) -> impl Bundle + use<> {
        let pane = Node { column_gap: self.px(6.0), ..default() };
        let share = if self.layout.has_one_pane { 100 } else { 42 };
        let list = (
            Pane::List,
            Node { width: percent(share), flex_shrink: 0.0, ..pane.clone() },
            children![
                (List::default(), Node { overflow: Overflow::clip(), ..filling(self.down(ROW_GAP)) }),
                (ScrollBar, button(), RelativeCursorPosition::default(), self.scroll_bar(Thumb::OfList, 12.0)),
            ],
        );
        let details = Node { padding: self.px(14.0).all(), overflow: Overflow::scroll_y(), ..filling(self.down(5.0)) };
        let details = (
            Pane::Details,
            filling(Node {
                display: if self.layout.has_one_pane { Display::None } else { Display::Flex },
                ..pane.clone()
            }),
            children![
                (
                    Details::default(),
                    self.rounded(details),
                    BackgroundColor(self.style.card),
                    RelativeCursorPosition::default()
                ),
                self.scroll_bar(Thumb::OfDetails, 6.0),
            ],
        );
        (filling(pane), children![list, details])
    }

    /// The menu with nothing in it yet.
    pub fn frame(&self) -> impl Bundle + use<> {
        let (style, is_phone) = (self.style, self.layout.is_phone);
        let header = children![
            self.label(&self.words.say(Phrase::Title), LARGE, Tone::Plain),
            (
                Node { overflow: Overflow::clip(), ..filling(default()) },
                children![(Activity, self.label("", 1.0, Tone::Warning))]
            ),
            (Tools::default(), self.across(6.0)),
            self.button(Phrase::Close, Action::Close),
        ];
        let panel = Node {
            width: if is_phone { percent(100) } else { style.width },
            height: if is_phone { percent(100) } else { style.height },
            max_width: percent(100),
            max_height: percent(100),
            padding: self.px(if is_phone { 8.0 } else { 16.0 }).all(),
            border_radius: BorderRadius::all(self.px(if is_phone { 0.0 } else { 2.0 * style.corner_radius })),
            ..self.down(if is_phone { 6.0 } else { 10.0 })
        };
        let parts = children![
            (Node { flex_wrap: FlexWrap::Wrap, row_gap: self.px(6.0), ..self.across(10.0) }, header),
            self.panes(),
            (
                Footer::default(),
                Node { flex_shrink: 0.0, max_height: percent(20), overflow: Overflow::scroll_y(), ..self.down(2.0) },
                RelativeCursorPosition::default(),
            ),
            (Help, self.paragraph("", SMALL, Tone::Dim)),
        ];
        let screen = Node {
            position_type: PositionType::Absolute,
            width: percent(100),
            height: percent(100),
            justify_content: JustifyContent::Center,
            ..self.across(0.0)
        };
        // It keeps the pointer from the game's own interface.
        let blocking = (Interaction::None, FocusPolicy::Block, GlobalZIndex(style.z_index));
        (
            Root,
            screen,
            blocking,
            BackgroundColor(style.backdrop),
            children![(panel, BackgroundColor(style.panel), parts)],
        )
    }
}
