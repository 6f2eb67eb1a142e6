//! The side table in which each node's lanes are kept.

use crate::store::{Full, Id, SideTable, Store};

/// The entry of a node whose cells follow no one drift, as most nodes' do not.
const IRREGULAR: Id = Id::tag(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Annotation {
    Irregular,
    /// The leaf that spells the node's lanes. As leaves, equal lanes are kept once, and within the budget.
    Lanes(Id),
}

pub struct NodeAnnotations(SideTable);

impl NodeAnnotations {
    /// The `earlier` ones are kept, unless nodes have moved.
    pub fn new(store: &Store, earlier: Option<Self>) -> Result<Self, Full> {
        SideTable::new(store, earlier.map(|earlier| earlier.0)).map(Self)
    }

    /// `None` if the node has not been analysed.
    #[inline]
    pub fn get(&self, node: Id) -> Option<Annotation> {
        match self.0.get(node) {
            Id::EMPTY => None,
            IRREGULAR => Some(Annotation::Irregular),
            leaf => Some(Annotation::Lanes(leaf)),
        }
    }

    #[inline]
    pub fn is_irregular(&self, node: Id) -> bool {
        self.0.get(node) == IRREGULAR
    }

    #[inline]
    pub fn set(&self, node: Id, annotation: Annotation) {
        self.0.set(node, if let Annotation::Lanes(leaf) = annotation { leaf } else { IRREGULAR });
    }

    #[inline]
    pub fn prefetch(&self, node: Id) {
        self.0.prefetch(node);
    }
}
