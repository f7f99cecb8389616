//! Finding the few entities of many that have changed, come or gone, by reading whole tables.
//!
//! `Changed` filters take three times as long, and tell nothing of a component that was removed or of an entity that was
//! disabled. Each of those moves the entity to another table, which shows here.

use std::ops::Range;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::Entities;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

/// The rows that are looked at together.
const BLOCK: usize = 64;

/// What a system needs to scan tables.
#[derive(SystemParam)]
pub(crate) struct Scanner<'w> {
    ticks: SystemChangeTick,
    entities: &'w Entities,
}

impl Scanner<'_> {
    /// Whether this is after the system's last run.
    #[inline]
    pub fn is_new(&self, tick: &Tick) -> bool {
        let age = |tick: &Tick| self.ticks.this_run().get().wrapping_sub(tick.get());
        age(tick) < age(&self.ticks.last_run())
    }

    /// It has no branch, so that it compiles to vector instructions.
    #[inline]
    pub fn any_is_new(&self, ticks: &[Tick]) -> bool {
        ticks.iter().fold(false, |any, tick| any | self.is_new(tick))
    }

    /// The number of the table that holds these entities.
    pub fn table_of(&self, entities: &[Entity]) -> usize {
        let first = entities.first().and_then(|&first| self.entities.get_spawned(first).ok());
        first.map_or(0, |location| location.table_id.as_usize())
    }
}

/// Where each entity of a query was at the last scan.
#[derive(Default)]
pub(crate) struct Roster {
    tables: Vec<Table>,
    left: Vec<Entity>,
    changed: Vec<ChangedRow>,
}

/// A row that has a new tick or another entity.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChangedRow {
    row: u32,
    /// Whether it has another entity.
    pub has_arrived: bool,
}

impl ChangedRow {
    pub fn row(self) -> usize {
        self.row as usize
    }
}

#[derive(Default)]
struct Table {
    /// Placeholders, in a block that isn't watched.
    entities: Vec<Entity>,
    is_watched: Vec<bool>,
    is_scanned: bool,
}

fn real(entities: &[Entity]) -> impl Iterator<Item = Entity> {
    entities.iter().copied().filter(|&entity| entity != Entity::PLACEHOLDER)
}

impl Roster {
    /// Goes through one table. A component that it lacks has no `ticks`. Rows that aren't watched count as gone.
    #[inline]
    pub fn scan(
        &mut self,
        scanner: &Scanner,
        entities: &[Entity],
        ticks: &[&[Tick]],
        is_watched: impl Fn(Range<usize>) -> bool,
    ) -> &[ChangedRow] {
        if entities.is_empty() {
            return &[];
        }
        let mut count = 0;
        let number = scanner.table_of(entities);
        self.tables.resize_with(self.tables.len().max(number + 1), default);
        let table = &mut self.tables[number];
        table.is_scanned = true;
        self.left.extend(real(table.entities.get(entities.len()..).unwrap_or_default()));
        table.entities.resize(entities.len(), Entity::PLACEHOLDER);
        table.is_watched.resize(entities.len().div_ceil(BLOCK), false);

        let blocks = entities.chunks(BLOCK).zip(table.entities.chunks_mut(BLOCK)).zip(&mut table.is_watched);
        for (first, ((now, before), was_watched)) in (0..).step_by(BLOCK).zip(blocks) {
            let rows = first..first + now.len();
            if !is_watched(rows.clone()) {
                if std::mem::take(was_watched) {
                    self.left.extend(real(before));
                    before.fill(Entity::PLACEHOLDER);
                }
                continue;
            }
            *was_watched = true;
            let differences = now.iter().zip(&*before).fold(0, |all, (now, old)| all | now.to_bits() ^ old.to_bits());
            let (mut is_new, mut has_arrived) = ([false; BLOCK], [false; BLOCK]);
            let mut has_any = differences != 0;
            for ticks in ticks.iter().filter_map(|ticks| ticks.get(rows.clone())).filter(|it| scanner.any_is_new(it)) {
                is_new.iter_mut().zip(ticks).for_each(|(is_new, tick)| *is_new |= scanner.is_new(tick));
                has_any = true;
            }
            if differences != 0 {
                for ((&now, before), has_arrived) in now.iter().zip(before).zip(&mut has_arrived) {
                    *has_arrived = now != *before;
                    self.left.extend(real(&[std::mem::replace(before, now)]).filter(|_| *has_arrived));
                }
            }
            if has_any {
                self.changed.resize(self.changed.len().max(count + BLOCK), default());
                // Without a branch, which the processor would often guess wrong.
                for (row, (is_new, has_arrived)) in rows.zip(is_new.into_iter().zip(has_arrived)) {
                    self.changed[count] = ChangedRow { row: row as u32, has_arrived };
                    count += usize::from(is_new | has_arrived);
                }
            }
        }
        &self.changed[..count]
    }

    /// Takes the place of all scans, for a query that has no whole tables. That is so once the game has a sparse
    /// disabling component. Any of the entities may have changed.
    pub fn note_all(&mut self, scanner: &Scanner, entities: &[Entity]) {
        self.scan(scanner, entities, &[], |_| true);
    }

    /// Ends the scans, and returns the entities that have left their rows. Some have only moved.
    pub fn finish(&mut self) -> Vec<Entity> {
        for table in &mut self.tables {
            if !std::mem::take(&mut table.is_scanned) && !table.entities.is_empty() {
                self.left.extend(real(&std::mem::take(table).entities));
            }
        }
        std::mem::take(&mut self.left)
    }
}

/// The item at `index`, for which the list grows if it must.
#[inline]
pub(crate) fn grown<T: Clone>(list: &mut Vec<T>, index: usize, blank: T) -> &mut T {
    if index >= list.len() {
        list.resize(index + 1, blank);
    }
    &mut list[index]
}
