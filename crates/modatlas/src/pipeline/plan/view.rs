//! The stack as it would be without some of what is in it.
//!
//! Views serve two ends. One that hides mods is a fallback for a definition that fails. One that mutes templates gives a
//! sprite its sources as they were before those templates, so that an edit which matches both reaches the pixels once.

use std::rc::Rc;

use foldhash::HashMap;
use index_vec::IndexVec;

use super::meter::DefinitionId;
use crate::common::layer_id::LayerId;

index_vec::define_index_type! {
    pub(crate) struct ViewId = u32;
}

impl ViewId {
    /// That of [`View::WHOLE`].
    pub const WHOLE: Self = Self::from_raw_unchecked(0);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct View {
    /// Mods that count as not loaded, sorted.
    hidden: Vec<LayerId>,
    /// Nor do the layers above this one. If it is the base's, all of the base's parts stay.
    top: Option<LayerId>,
    /// Templates that count as not written, sorted.
    muted: Vec<DefinitionId>,
}

impl View {
    pub const WHOLE: Self = Self { hidden: Vec::new(), top: None, muted: Vec::new() };

    pub fn up_to(&self, top: LayerId) -> Self {
        Self { top: Some(self.top.map_or(top, |own| own.min(top))), ..self.clone() }
    }

    pub fn shows(&self, layer: LayerId) -> bool {
        let is_within = |top: LayerId| layer <= top || !(top.is_mod() || layer.is_mod());
        self.top.is_none_or(is_within) && self.hidden.binary_search(&layer).is_err()
    }

    pub fn hides_any(&self) -> bool {
        self.top.is_some() || !self.hidden.is_empty()
    }

    pub fn is_muted(&self, template: DefinitionId) -> bool {
        self.muted.binary_search(&template).is_ok()
    }

    pub fn len(&self) -> usize {
        self.hidden.len() + self.muted.len()
    }

    pub fn hiding(&self, layers: &[LayerId]) -> Self {
        Self { hidden: union(&self.hidden, layers), top: self.top, muted: self.muted.clone() }
    }

    pub fn muting(&self, templates: &[DefinitionId]) -> Self {
        Self { hidden: self.hidden.clone(), top: self.top, muted: union(&self.muted, templates) }
    }
}

fn union<T: Copy + Ord>(a: &[T], b: &[T]) -> Vec<T> {
    let mut both = [a, b].concat();
    both.sort();
    both.dedup();
    both
}

/// Each view once.
pub(crate) struct Views {
    list: IndexVec<ViewId, Rc<View>>,
    ids: HashMap<Rc<View>, ViewId>,
}

impl Views {
    pub fn new() -> Self {
        let mut views = Self { list: IndexVec::new(), ids: HashMap::default() };
        views.id_of(View::WHOLE);
        views
    }

    pub fn id_of(&mut self, view: View) -> ViewId {
        *self.ids.entry(Rc::new(view)).or_insert_with_key(|view| self.list.push(view.clone()))
    }
}

impl std::ops::Index<ViewId> for Views {
    type Output = Rc<View>;

    fn index(&self, id: ViewId) -> &Rc<View> {
        &self.list[id]
    }
}
