//! Macrocell: a quadtree, one node to a line.

use std::io::Write;

use ahash::AHashMap;

use std::ops::ControlFlow;

use super::line::{directive, is_prose, untagged};
use super::reading::either_rule_directive;
use super::recognise::Signature;
use super::source::Source;
use super::{About, Reading, Standing, is_alive, parse_generation};
use crate::error::{Error, Result, invalid};
use crate::kernel::Leaf;
use crate::number::grouped;
use crate::rule::States;
use crate::task::Task;
use crate::text::quoted;
use crate::tree::{Builder, Full, Id, LEAF_LEVEL, MAX_LEVEL, Store, Tree, descend};
use crate::world::{Built, World};

/// The level of the file's 8×8 leaves. Such a square is a `u64` with a byte for each row.
const BYTE_LEVEL: u32 = 3;

/// A line of the file that defined a node.
#[derive(Clone, Copy)]
enum Node {
    /// Too small for the store. Its cells start at `first` among the reader's squares.
    Small {
        level: u8,
        first: u32,
    },
    Stored {
        level: u16,
        id: Id,
    },
}

impl Node {
    fn level(self) -> u32 {
        match self {
            Self::Small { level, .. } => level.into(),
            Self::Stored { level, .. } => level.into(),
        }
    }
}

struct Reader<'a> {
    store: &'a mut Store,
    nodes: Vec<Node>,
    /// One square for each node up to 8×8, and four for each of 16×16. The first four are empty.
    squares: Vec<u64>,
}

pub fn read(source: &mut Source<'_>, reading: &mut Reading<'_>, store: &mut Store) -> Built<Tree> {
    reading.standing = Standing::Placed;
    let mut reader = Reader { store, nodes: Vec::new(), squares: vec![0; 4] };
    source.for_each_line(|line| {
        let line = if line.starts_with(['[', ' ', '\t', '`']) || line.ends_with(']') {
            untagged(line)
        } else {
            line
        };
        match line.as_bytes() {
            node @ [b'.' | b'*' | b'$', ..] => reader.add_small(BYTE_LEVEL, &[parse_square(node)?])?,
            node @ [b'0'..=b'9', ..] => reader.add_branch(node, reading.states())?,
            [] => {}
            [b'#', ..] => read_comment(line, reading)?,
            _ if Signature::of(line).is_some() && reader.nodes.is_empty() => {}
            _ if is_prose(line) => return Ok(ControlFlow::Break(())),
            other => return Err(not_a_node(other).into()),
        }
        Ok(ControlFlow::Continue(()))
    })?;
    // A whole tree ends with its one highest node.
    if reader
        .nodes
        .split_last()
        .is_some_and(|(root, rest)| rest.iter().any(|node| node.level() >= root.level()))
    {
        reading.notes.push("its last tree does not hold all its nodes, so it is cut short or has several frames; only that tree was kept".into());
    }
    reader.finish()
}

fn read_comment(line: &str, reading: &mut Reading<'_>) -> Result<()> {
    match (either_rule_directive(line), directive(line, "#G")) {
        (Some(rule), _) => reading.set_rule(rule)?,
        (_, Some(generation)) => reading.generation = parse_generation(generation)?,
        // Golly's timelines.
        _ if line.starts_with("#FRAME") => {}
        _ => reading.read_remark(line),
    }
    Ok(())
}

fn not_a_node(line: &[u8]) -> Error {
    invalid!(
        "{} is not a Macrocell node: expected an 8×8 leaf, or a level and four children",
        quoted(&String::from_utf8_lossy(line))
    )
}

fn parse_square(line: &[u8]) -> Result<u64> {
    let (mut square, mut x, mut y, mut wrong) = (0u64, 0u32, 0u32, line.len() > 80);
    for &byte in line.iter().take(80) {
        let (ends_row, is_live) = (byte == b'$', byte == b'*');
        wrong |= !ends_row & ((x > 7) | (y > 7) | !(is_live | (byte == b'.')));
        square |= u64::from(is_live).wrapping_shl(8 * y + x);
        x = std::hint::select_unpredictable(ends_row, 0, x + 1);
        y += u32::from(ends_row);
    }
    if wrong { Err(not_a_node(line)) } else { Ok(square) }
}

/// Exactly five numbers.
fn parse_numbers(line: &[u8]) -> Option<[u32; 5]> {
    let (mut numbers, mut rest) = ([0; 5], line);
    for number in &mut numbers {
        let start = rest.len();
        let mut value = 0u64;
        while let [digit @ b'0'..=b'9', others @ ..] = rest {
            (value, rest) = ((value * 10 + u64::from(digit - b'0')).min(u32::MAX.into()), others);
        }
        *number = value as u32;
        if rest.len() == start {
            return None;
        }
        rest = rest.trim_ascii_start();
    }
    rest.is_empty().then_some(numbers)
}

impl Reader<'_> {
    fn add(&mut self, node: Node) -> Built<()> {
        if self.nodes.len().is_multiple_of(1 << 12) {
            let bytes = size_of_val(self.nodes.as_slice()) + size_of_val(self.squares.as_slice());
            if bytes > self.store.spare_bytes() + self.store.budget().limit() / 16
                || self.squares.len() > 1 << 31
            {
                return Err(Full.into());
            }
            self.nodes.try_reserve(1 << 12).and(self.squares.try_reserve(4 << 12)).map_err(|_| Full)?;
        }
        self.nodes.push(node);
        Ok(())
    }

    fn add_small(&mut self, level: u32, squares: &[u64]) -> Built<()> {
        self.add(Node::Small { level: level as u8, first: self.squares.len() as u32 })?;
        self.squares.extend_from_slice(squares);
        Ok(())
    }

    fn add_branch(&mut self, line: &[u8], states: States) -> Built<()> {
        let Some([level @ 1..=u32::MAX, nw, ne, sw, se]) = parse_numbers(line) else {
            return Err(not_a_node(line).into());
        };
        if level > MAX_LEVEL {
            return Err(invalid!("the tree is too deep: levels stop at {}", grouped(MAX_LEVEL)).into());
        }
        let (mut firsts, mut ids, mut square) = ([0; 4], [Id::EMPTY; 4], 0);
        for (quarter, number) in [nw, ne, sw, se].into_iter().enumerate() {
            let place = (quarter % 2 + quarter / 2 * 8) << (level.min(BYTE_LEVEL) - 1);
            if level == 1 {
                square |= u64::from(is_alive(number, states)?) << place;
            } else if number > 0 {
                match self.child(number, level)? {
                    Node::Small { first, .. } if level <= BYTE_LEVEL => {
                        square |= self.squares[first as usize] << place
                    }
                    Node::Small { first, .. } => firsts[quarter] = first as usize,
                    Node::Stored { id, .. } => ids[quarter] = id,
                }
            }
        }
        let id = match level {
            ..=BYTE_LEVEL => return self.add_small(level, &[square]),
            4 => return self.add_small(level, &firsts.map(|first| self.squares[first])),
            LEAF_LEVEL => self.store.add_leaf(&self.leaf(firsts))?,
            _ => self.store.join(ids)?,
        };
        self.add(Node::Stored { level: level as u16, id })
    }

    fn child(&self, number: u32, parent_level: u32) -> Result<Node> {
        match self.nodes.get(number as usize - 1) {
            Some(&node) if node.level() + 1 == parent_level => Ok(node),
            Some(node) => Err(invalid!(
                "node {number} is of level {}, so it cannot be a child at level {parent_level}",
                node.level()
            )),
            None => Err(invalid!("node {number} is used before it is defined")),
        }
    }

    /// The leaf made of four 16×16 nodes.
    fn leaf(&self, firsts: [usize; 4]) -> Leaf {
        let mut leaf = Leaf::EMPTY;
        for (quarter, first) in firsts.into_iter().enumerate() {
            for (part, square) in self.squares[first..first + 4].iter().enumerate() {
                let (x, y) = (quarter % 2 * 16 + part % 2 * 8, quarter / 2 * 16 + part / 2 * 8);
                for (row, byte) in leaf.0[y..y + 8].iter_mut().zip(square.to_le_bytes()) {
                    *row |= u32::from(byte) << x;
                }
            }
        }
        leaf
    }

    fn finish(mut self) -> Built<Tree> {
        let Some(&root) = self.nodes.last() else { return Ok(Tree::EMPTY) };
        let leaf = match root {
            Node::Stored { id, level } if u32::from(level) > LEAF_LEVEL => {
                return Ok(Tree { root: id, level: level.into() });
            }
            Node::Stored { id, .. } => *self.store.leaf(id),
            Node::Small { first, .. } => {
                self.squares.extend([0; 3]);
                self.leaf([first as usize, 0, 0, 0])
            }
        };
        let mut builder = Builder::new(self.store, &Tree::corner(root.level()));
        for (y, row) in (0..).zip(leaf.0) {
            builder.add_cells(0, y, row)?;
        }
        Ok(builder.finish()?)
    }
}

pub fn write(world: &World, about: &About, out: &mut dyn Write, task: &Task) -> Result<()> {
    writeln!(out, "[M2] (lifeleap)\n#R {}", world.rule_string())?;
    if world.generation().bits() > 0 {
        writeln!(out, "#G {}", world.generation())?;
    }
    about.write(out, ["#N ", "#O ", "#C "])?;
    world.inspect(|store, tree| {
        let (squares, sixteens, stored) = Default::default();
        Writer { store, out, task, lines: 0, squares, sixteens, stored }.node(tree.root, tree.level).map(drop)
    })
}

/// Writes each distinct node once, and remembers its number.
struct Writer<'a> {
    store: &'a Store,
    out: &'a mut dyn Write,
    task: &'a Task,
    lines: u32,
    squares: AHashMap<u64, u32>,
    sixteens: AHashMap<[u32; 4], u32>,
    stored: AHashMap<Id, u32>,
}

impl Writer<'_> {
    fn node(&mut self, id: Id, level: u32) -> Result<u32> {
        if let Some(&number) = self.stored.get(&id).or(id.is_empty().then_some(&0)) {
            return Ok(number);
        }
        self.task.check()?;
        let mut children = [0; 4];
        for (quarter, child) in children.iter_mut().enumerate() {
            *child = match level {
                LEAF_LEVEL => self.sixteen(self.store.leaf(id), quarter % 2 * 16, quarter / 2 * 16)?,
                _ => descend(level, || self.node(self.store.children(id)[quarter], level - 1))?,
            };
        }
        let number = self.branch(level, children)?;
        self.stored.insert(id, number);
        Ok(number)
    }

    fn sixteen(&mut self, leaf: &Leaf, x: usize, y: usize) -> Result<u32> {
        let mut children = [0; 4];
        for (quarter, child) in children.iter_mut().enumerate() {
            let rows =
                std::array::from_fn(|row| (leaf.0[y + quarter / 2 * 8 + row] >> (x + quarter % 2 * 8)) as u8);
            *child = self.square(u64::from_le_bytes(rows))?;
        }
        if let Some(&number) = self.sixteens.get(&children).or((children == [0; 4]).then_some(&0)) {
            return Ok(number);
        }
        let number = self.branch(BYTE_LEVEL + 1, children)?;
        self.forget_if_large();
        self.sixteens.insert(children, number);
        Ok(number)
    }

    fn square(&mut self, square: u64) -> Result<u32> {
        if let Some(&number) = self.squares.get(&square).or((square == 0).then_some(&0)) {
            return Ok(number);
        }
        let mut line = Vec::with_capacity(80);
        for row in &square.to_le_bytes()[..=square.ilog2() as usize / 8] {
            line.extend((0..8 - row.leading_zeros()).map(|x| if row >> x & 1 == 1 { b'*' } else { b'.' }));
            line.push(b'$');
        }
        line.push(b'\n');
        self.out.write_all(&line)?;
        self.lines += 1;
        self.squares.insert(square, self.lines);
        Ok(self.lines)
    }

    /// A chaotic world's small squares outweigh the world. Writing some twice only lengthens the file.
    fn forget_if_large(&mut self) {
        const BYTES_PER_ENTRY: usize = 64;
        if (self.squares.len() + self.sixteens.len()) * BYTES_PER_ENTRY > self.store.budget().limit() / 12 {
            self.squares.clear();
            self.sixteens.clear();
        }
    }

    fn branch(&mut self, level: u32, [nw, ne, sw, se]: [u32; 4]) -> Result<u32> {
        writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?;
        self.lines = self
            .lines
            .checked_add(1)
            .filter(|&lines| lines < u32::MAX - 64)
            .ok_or_else(|| invalid!("the world has too many nodes for one file"))?;
        Ok(self.lines)
    }
}
