//! Several sprites that are flipped, flashed and outlined as one. Together they are a figure, and each is a member.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::effects::SpriteEffects;
#[cfg(feature = "render")]
use super::material::WithMaterial;
use super::resolve::Resolved;
use super::written::Written;
use crate::settings::ModAtlasSystems;

pub(super) fn plugin(app: &mut App) {
    let systems = (mirror_members.pipe(join_looks), grow_bounds.after(VisibilitySystems::CalculateBounds));
    let systems = systems
        .chain()
        .after(ModAtlasSystems::Draw)
        .after(TransformSystems::Propagate)
        .after(VisibilitySystems::VisibilityPropagate)
        .before(VisibilitySystems::CheckVisibility);
    app.register_type::<OneWithParent>().add_systems(PostUpdate, systems);
}

/// Makes a child one figure with its parent, as armour or a weapon is with a body.
///
/// - The flips of the parent's [`AtlasSprite`](crate::AtlasSprite) mirror it, with its place, its rotation and its own children. Its `Transform` stays
///   as it is for the unflipped parent.
/// - It has the parent's flash and greyscale, is additive if that is, and has its team and material unless it has its own.
/// - The parent's outline goes round the whole figure, and behind all of it.
///
/// Its own children can be one with it in turn. To move in step too, add [`Follows`](crate::Follows).
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::figure"]
#[require(Transform, Member)]
pub struct OneWithParent;

/// Of an entity that is, or has been, in a figure.
#[derive(Component, Default, PartialEq)]
pub(crate) struct Member {
    /// In place of its own, while it is in one.
    pub look: Option<JointLook>,
    /// What its parent's flips do to it.
    pub mirror: Option<Affine3A>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct JointLook {
    pub effects: SpriteEffects,
    #[cfg(feature = "render")]
    pub material: Option<WithMaterial>,
    /// Among the members, each after its parent. It settles equal depths.
    pub number: u32,
    /// If its outline is the figure's: the member that lies furthest back, and its z.
    pub outlined_behind: Option<(Entity, f32)>,
}

impl Member {
    /// What an entity is drawn with, given its own.
    #[cfg(feature = "render")]
    pub fn choose<'a>(
        member: Option<&'a Self>,
        own: (Option<&'a SpriteEffects>, Option<&'a WithMaterial>),
    ) -> (Option<&'a SpriteEffects>, Option<&'a WithMaterial>) {
        member.and_then(|member| member.look.as_ref()).map_or(own, |look| (Some(&look.effects), look.material.as_ref()))
    }
}

/// Where entities are in the world, with their figures' flips.
#[derive(SystemParam)]
pub(super) struct Placements<'w, 's> {
    places: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>, Has<OneWithParent>)>,
    sprites: Query<'w, 's, (&'static Resolved, &'static Written)>,
}

impl Placements<'_, '_> {
    /// What the entity's flips do to its picture, in its own space.
    fn mirror_of(&self, entity: Entity) -> Option<Affine3A> {
        let (resolved, written) = self.sprites.get(entity).ok().filter(|(_, written)| written.flip.any())?;
        let (sign, center) =
            (Vec2::select(written.flip, Vec2::NEG_ONE, Vec2::ONE), written.center(resolved.sprite.as_ref()?)?);
        Some(Affine3A::from_translation((center - sign * center).extend(0.0)) * Affine3A::from_scale(sign.extend(1.0)))
    }

    /// From the entity's space to its parent's.
    fn local(&self, entity: Entity) -> Option<Affine3A> {
        let (transform, child_of, is_member) = self.places.get(entity).ok()?;
        let mirror = child_of.filter(|_| is_member).and_then(|child_of| self.mirror_of(child_of.parent()));
        Some(mirror.map_or(transform.compute_affine(), |mirror| mirror * transform.compute_affine()))
    }

    pub fn global(&self, entity: Entity) -> Option<Affine3A> {
        let parent = self.places.get(entity).ok()?.1.and_then(|child_of| self.global(child_of.parent()));
        self.local(entity).map(|local| parent.map_or(local, |parent| parent * local))
    }
}

/// Bevy has placed them unmirrored if they have moved, and else they are where they were.
fn mirror_members(
    placements: Placements,
    mut members: Query<(Entity, Option<&ChildOf>, Has<OneWithParent>, &mut Member)>,
    children: Query<&Children>,
    mut globals: Query<&mut GlobalTransform>,
    mut waiting: Local<Vec<(Entity, Affine3A)>>,
) {
    for (entity, child_of, is_joined, mut member) in &mut members {
        let mirror = child_of.filter(|_| is_joined).and_then(|child_of| placements.mirror_of(child_of.parent()));
        if std::mem::replace(&mut member.bypass_change_detection().mirror, mirror).or(mirror).is_some() {
            waiting.extend(placements.global(entity).map(|place| (entity, place)));
        }
        while let Some((entity, place)) = waiting.pop() {
            globals.get_mut(entity).into_iter().for_each(|mut global| _ = global.set_if_neq(place.into()));
            let own = children.get(entity).into_iter().flatten();
            waiting.extend(own.filter_map(|&child| Some((child, place * placements.local(child)?))));
        }
    }
}

#[derive(SystemParam)]
struct Figures<'w, 's> {
    joined: Query<'w, 's, (Entity, &'static ChildOf), With<OneWithParent>>,
    children: Query<'w, 's, &'static Children>,
    places: Query<'w, 's, &'static GlobalTransform>,
    shown: Query<'w, 's, &'static InheritedVisibility, With<Sprite>>,
    effects: Query<'w, 's, &'static SpriteEffects>,
    #[cfg(feature = "render")]
    materials: Query<'w, 's, &'static WithMaterial>,
}

impl Figures<'_, '_> {
    fn joined_to(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.children.get(entity).into_iter().flatten().copied().filter(|&child| self.joined.contains(child))
    }

    /// Lists the entity and all that are one with it, each with its look.
    fn list(&self, root: Entity, members: &mut Vec<(Entity, JointLook)>) {
        members.push((root, self.look_of(root, None)));
        for at in 0.. {
            let Some((parent, look)) = members.get(at).cloned() else { break };
            members.extend(self.joined_to(parent).map(|child| (child, self.look_of(child, Some((parent, &look))))));
        }
        (0..).zip(&mut *members).for_each(|(number, (_, look))| look.number = number);
        if members[0].1.effects.outline_width > 0.0 {
            let shown = members.iter().filter(|(it, _)| self.shown.get(*it).is_ok_and(|visibility| visibility.get()));
            let depths = shown.filter_map(|&(it, _)| Some((it, self.places.get(it).ok()?.translation().z)));
            let backmost = depths.min_by(|one, other| one.1.total_cmp(&other.1));
            members.iter_mut().for_each(|(_, look)| look.outlined_behind = backmost);
        }
    }

    fn look_of(&self, entity: Entity, parent: Option<(Entity, &JointLook)>) -> JointLook {
        let mut effects = self.effects.get(entity).copied().unwrap_or_default();
        if let Some((parent, JointLook { effects: shared, .. })) = parent {
            effects.team = effects.team.or(shared.team);
            effects.grayscale = effects.grayscale.max(shared.grayscale);
            effects.additive |= shared.additive;
            if shared.flash.alpha() > 0.0 {
                effects.flash = shared.flash;
            }
            if shared.outline_width > 0.0 {
                let scale = |it| self.places.get(it).map_or(1.0, |place| place.affine().x_axis.length());
                // Rounded, or a member that turns would be described anew in each frame.
                let ratio = (scale(parent) / scale(entity) * 1024.0).round() / 1024.0;
                effects = effects.with_outline(shared.outline_color, shared.outline_width * ratio);
            }
        }
        JointLook {
            effects,
            #[cfg(feature = "render")]
            material: self.materials.get(entity).ok().or(parent.and_then(|(_, it)| it.material.as_ref())).cloned(),
            number: 0,
            outlined_behind: None,
        }
    }
}

fn join_looks(
    figures: Figures,
    mut members: Query<(Entity, &mut Member)>,
    mut commands: Commands,
    mut looks: Local<Vec<(Entity, JointLook)>>,
) {
    for (entity, mut member) in &mut members {
        if member.look.is_some() && !figures.joined.contains(entity) && figures.joined_to(entity).next().is_none() {
            member.look = None;
        }
    }
    for (entity, root) in figures.joined.iter().map(|(entity, child_of)| (entity, child_of.parent())) {
        // Each figure is listed once, for its root's first member.
        if figures.joined.contains(root) || figures.joined_to(root).next() != Some(entity) {
            continue;
        }
        figures.list(root, &mut looks);
        for (entity, look) in looks.drain(..) {
            match members.get_mut(entity) {
                Ok((_, member)) => _ = member.map_unchanged(|member| &mut member.look).set_if_neq(Some(look)),
                Err(_) => _ = commands.entity(entity).try_insert(Member { look: Some(look), mirror: None }),
            }
        }
    }
}

/// Or an outline would vanish as soon as its sprite has left the view.
fn grow_bounds(
    mut sprites: Query<
        (AnyOf<(&SpriteEffects, &Member)>, &Sprite, &mut Aabb),
        Or<(Changed<SpriteEffects>, Changed<Member>, Changed<Aabb>)>,
    >,
    images: Res<Assets<Image>>,
    layouts: Res<Assets<TextureAtlasLayout>>,
) {
    for ((own, member), sprite, mut bounds) in &mut sprites {
        let effects = member.and_then(|member| member.look.as_ref()).map(|look| &look.effects).or(own);
        if let Some(width) = effects.map(|it| it.outline_width).filter(|width| *width > 0.0 && width.is_finite()) {
            let in_atlas = || Some(sprite.texture_atlas.as_ref()?.texture_rect(&layouts)?.size().as_vec2());
            let size = sprite.custom_size.or(sprite.rect.map(|rect| rect.size())).or_else(in_atlas);
            let Some(size) = size.or_else(|| images.get(&sprite.image).map(Image::size_f32)) else { continue };
            let half_extents = (size.abs() / 2.0 + width).extend(0.0).into();
            bounds.set_if_neq(Aabb { half_extents, ..*bounds });
        }
    }
}
