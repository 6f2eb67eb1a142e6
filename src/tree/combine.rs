//! Combining two trees cell by cell.

use ahash::AHashMap;

use super::{Full, Id, LEAF_LEVEL, Store, Tree, join_quarters, walled};
use crate::kernel::Leaf;

/// What to do with a first tree's cells where a second tree has live ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combination {
    Add,
    Remove,
    Toggle,
    /// Marks them as walls, which are always dead. Only the engine understands the result.
    AddWalls,
    /// Undoes [`Combination::AddWalls`].
    RemoveWalls,
}

impl Store {
    pub fn combine(&mut self, first: Tree, combination: Combination, second: Tree) -> Result<Tree, Full> {
        let level = first.level.max(second.level);
        let (first, second) = (self.expand(first, level)?, self.expand(second, level)?);
        let root = Combine { store: self, combination, known: AHashMap::new() }.run(
            first.root,
            second.root,
            level,
        )?;
        self.trim(Tree { root, level })
    }
}

struct Combine<'a> {
    store: &'a mut Store,
    combination: Combination,
    known: AHashMap<(Id, Id), Id>,
}

impl Combine<'_> {
    fn run(&mut self, first: Id, second: Id, level: u32) -> Result<Id, Full> {
        use Combination::{Add, Remove, Toggle};
        match self.combination {
            _ if second.is_empty() => return Ok(first),
            Add if first == second => return Ok(first),
            Add | Toggle if first.is_empty() => return Ok(second),
            Remove | Toggle if first == second || first.is_empty() => return Ok(Id::EMPTY),
            _ if level == LEAF_LEVEL => return self.leaves(first, second),
            _ => {}
        }
        if let Some(&id) = self.known.get(&(first, second)) {
            return Ok(id);
        }
        let (firsts, seconds) = (self.store.children(first), self.store.children(second));
        let id =
            join_quarters!(self, level, |quarter| self.run(firsts[quarter], seconds[quarter], level - 1));
        self.known.insert((first, second), id);
        Ok(id)
    }

    fn leaves(&mut self, first: Id, second: Id) -> Result<Id, Full> {
        let (Leaf(a), Leaf(b)) = (self.store.leaf(first), self.store.leaf(second));
        let rows = match self.combination {
            Combination::Add => std::array::from_fn(|y| a[y] | b[y]),
            Combination::Remove => std::array::from_fn(|y| a[y] & !b[y]),
            Combination::Toggle => std::array::from_fn(|y| a[y] ^ b[y]),
            Combination::AddWalls => return self.store.join(walled(first, second)),
            Combination::RemoveWalls => return Ok(self.store.children(first)[0]),
        };
        self.store.add_leaf(&Leaf(rows))
    }
}
