//! Changing a system that Bevy has added already.

use bevy::ecs::schedule::{ConditionWithAccess, SystemKey};
use bevy::prelude::*;

/// Has Bevy's `system` run only if `condition` holds. Its set won't do, since other plugins put their own systems there.
pub(crate) fn add_condition<Marker, ConditionMarker>(
    schedule: &mut Schedule,
    system: impl IntoSystemSet<Marker>,
    condition: impl SystemCondition<ConditionMarker>,
) -> Option<SystemKey> {
    let (own_set, systems) = (system.into_system_set().intern(), &mut schedule.graph_mut().systems);
    let key = systems.iter().find(|(_, system, _)| system.default_system_sets().contains(&own_set)).map(|it| it.0);
    let Some((key, conditions)) = key.and_then(|key| Some((key, systems.get_conditions_mut(key)?))) else {
        error!("modatlas didn't find Bevy's {own_set:?}, so sprites may be drawn twice or more slowly");
        return None;
    };
    conditions.push(ConditionWithAccess::new(Box::new(IntoSystem::into_system(condition))));
    Some(key)
}
