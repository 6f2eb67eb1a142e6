//! StreamLife, after Adam Goucher: HashLife on two layers.
//!
//! Two glider streams that pass each other meet in a new way at every moment, so a memo of both
//! together never hits. Here northbound gliders move to a layer of their own. Wherever the layers are
//! proved not to touch, plain HashLife steps each alone; elsewhere the recursion works on the pair.
//! How cells are divided between the layers affects only the speed.
//!
//! `recurrence` is one level on two layers, and `base_case` its bottom, where `gliders` divides the cells.
//! `lanes` proves that two layers never touch, and keeps what it finds in `annotations`.

mod annotations;
mod base_case;
mod gliders;
mod lanes;
mod recurrence;

use annotations::NodeAnnotations;
pub use gliders::looks_like_opposing_streams;

use super::hashlife::{self, retry};
use super::stepper::{Advance, Resources, Stepper, Stride};
use crate::error::Result;
use crate::rule::{BoundedGrid, Rule};

/// It lasts for one step, and so does what it has found out about lanes.
#[derive(Default)]
pub struct StreamLife {
    annotations: Option<NodeAnnotations>,
}

impl Stepper for StreamLife {
    fn can_step(&self, grid: Option<&BoundedGrid>, rule: &Rule) -> bool {
        grid.is_none() && rule.is_two_state()
    }

    fn stride(&mut self, resources: &mut Resources<'_>, stride: &Stride<'_>) -> Result<Option<Advance>> {
        let has_room = resources.trees.stores.allow_side_table(true, resources.task);
        resources.thresholds.shared_batch = resources.thresholds.shared_layered_batch;
        let advance = retry::run(resources, stride, |setup, tree| {
            let earlier = self.annotations.take();
            self.annotations = has_room.then(|| NodeAnnotations::new(setup.store, earlier).ok()).flatten();
            match &self.annotations {
                Some(annotations) => recurrence::solve_root(setup, annotations, tree),
                // Without memory for them, one layer gives the same result.
                None => hashlife::recurrence::solve_root(setup, tree),
            }
        });
        advance.map(Some)
    }
}
