//! Names for nodes.

/// A node of the quadtree.
///
/// One id stands for the empty square of every size. Leaves and branches have separate ranges, so a
/// branch's level follows from any child that is not empty and need not be stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Id(pub(super) u32);

/// The north-west, north-east, south-west and south-east quarters of a square.
pub type Quad = [Id; 4];

pub(super) const FIRST_LEAF: u32 = 0x6000_0000;
pub(super) const FIRST_TAG: u32 = 0x7f00_0000;
/// Ids leave the top bit of a word free for the store.
pub(super) const LAST_TAG: u32 = 0x7fff_ffff;

impl Id {
    pub const EMPTY: Id = Id(0);

    /// A small number dressed as an id. It names no node, and the collector leaves it alone.
    #[inline]
    pub const fn tag(number: u32) -> Id {
        debug_assert!(number <= LAST_TAG - FIRST_TAG);
        Id(FIRST_TAG + number)
    }

    #[inline]
    pub fn is_tag(self) -> bool {
        self.0 >= FIRST_TAG
    }

    /// The number given to [`Id::tag`]. For a node it is larger than any tag's.
    #[inline]
    pub fn tag_number(self) -> u32 {
        self.0.wrapping_sub(FIRST_TAG)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// Whether this id, found where a leaf belongs, stands for a leaf with walls.
    #[inline]
    pub fn is_walled(self) -> bool {
        (1..FIRST_LEAF).contains(&self.0)
    }

    #[inline]
    pub(super) fn words(ids: &mut [Id]) -> &mut [u32] {
        // SAFETY: an id is a transparent wrapper of any word, and the borrow carries over.
        unsafe { std::slice::from_raw_parts_mut(ids.as_mut_ptr().cast(), ids.len()) }
    }

    #[inline]
    pub(super) fn of_leaf(slot: u32) -> Id {
        if slot == 0 { Self::EMPTY } else { Id(FIRST_LEAF + slot) }
    }

    /// The slot in the table of leaves; 0 if this is not a leaf with live cells.
    #[inline]
    pub(super) fn leaf_slot(self) -> u32 {
        self.0.saturating_sub(FIRST_LEAF)
    }
}

/// Some branches are not squares. No square has a tag for a child, so these last children tell them apart.
const MEMO: Id = Id::tag(0);
const NUMBER: Id = Id::tag(1);
const WALLED: Id = Id::tag(2);
const LAYERS: Id = Id::tag(3);

/// The children of the branch that remembers what `square` becomes after a `number` of generations.
#[inline]
pub fn memo(square: Id, number: Id) -> Quad {
    [square, number, MEMO, MEMO]
}

/// The children of the branch for the number 2^`bit` + `lower`. The number 0 is the empty node.
pub fn number(bit: u32, lower: Id) -> Quad {
    [lower, Id::tag(bit), NUMBER, NUMBER]
}

/// The children of the branch that stands in for the leaf `cells` where the leaf `walls` is always dead.
#[inline]
pub fn walled(cells: Id, walls: Id) -> Quad {
    [cells, walls, WALLED, WALLED]
}

/// The children of the branch for one square in two layers. It remembers what they become after a
/// `number` of generations, or at full speed if that is empty.
#[inline]
pub fn layers([first, second]: [Id; 2], number: Id) -> Quad {
    if first.is_empty() && second.is_empty() { [Id::EMPTY; 4] } else { [first, second, number, LAYERS] }
}

/// The 4×4 grid, row by row, of the children of four nodes.
#[inline]
pub fn grid([nw, ne, sw, se]: [Quad; 4]) -> [[Id; 4]; 4] {
    [
        [nw[0], nw[1], ne[0], ne[1]],
        [nw[2], nw[3], ne[2], ne[3]],
        [sw[0], sw[1], se[0], se[1]],
        [sw[2], sw[3], se[2], se[3]],
    ]
}

/// The corners of the five squares that overlap a node's children, in quarters of its side.
pub const MIDDLES: [(usize, usize); 5] = [(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)];

/// The children of those squares.
#[inline]
pub fn middles(grid: &[[Id; 4]; 4]) -> [Quad; 5] {
    let at = |place: usize| quad_at(grid, MIDDLES[place].0, MIDDLES[place].1);
    [at(0), at(1), at(2), at(3), at(4)]
}

/// The 2×2 part of `grid` whose top-left corner is at (`x`, `y`).
#[inline]
pub fn quad_at<const N: usize>(grid: &[[Id; N]; N], x: usize, y: usize) -> Quad {
    [grid[y][x], grid[y][x + 1], grid[y + 1][x], grid[y + 1][x + 1]]
}
