//! Run-length encoding, in all its dialects.

use std::io::Write;

use num_traits::ToPrimitive;

use super::recognise::untagged;
use super::source::Source;
use super::{About, MAX_REACH, Reading, Standing, for_each_run, parse_decimal, parse_generation};
use crate::error::{Error, Result, invalid};
use crate::geometry::Point;
use crate::rule::States;
use crate::task::Task;
use crate::text::{quoted, strip_prefix_ignoring_case};
use crate::tree::{Builder, Store, Tree};
use crate::world::{Built, World};

const MAX_LINE_LENGTH: usize = 70;

/// `x = 7, y = 3, rule = B3/S23`.
pub struct Header<'a> {
    /// Only hints: they never clip the data.
    width: u64,
    height: u64,
    rule: Option<&'a str>,
    /// What follows on the same line.
    rest: &'a str,
}

impl<'a> Header<'a> {
    /// Where a header starts in `line`.
    pub fn find(line: &str) -> Option<usize> {
        let starts_word = |place: usize| !line[..place].ends_with(|c: char| c.is_alphanumeric());
        line.match_indices(['x', 'X'])
            .map(|(place, _)| place)
            .find(|&place| starts_word(place) && Header::parse(&line[place..]).is_some())
    }

    fn parse(line: &'a str) -> Option<Self> {
        let value = |text: &'a str, key: &str| {
            let text = strip_prefix_ignoring_case(text.trim_start_matches([' ', '\t', ',']), key)?;
            Some(text.trim_start().strip_prefix('=')?.trim_start())
        };
        let size = |text: &'a str, key: &str| {
            let text = value(text, key)?;
            let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
            (!digits.is_empty()).then(|| (digits.parse().unwrap_or(u64::MAX), rest))
        };
        let (width, rest) = size(line, "x")?;
        let (height, rest) = size(rest, "y")?;
        let Some(rest) = value(rest, "rule") else {
            return Some(Self { width, height, rule: None, rest: rest.trim_start_matches([' ', ',']) });
        };
        let (rule, rest) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
        Some(Self {
            width,
            height,
            rule: Some(rule.trim_end_matches(',')).filter(|rule| !rule.is_empty()),
            rest,
        })
    }
}

/// Reads RLE whose header, or else first data, is `start` bytes ahead.
pub fn read(
    source: &mut Source<'_>,
    start: usize,
    reading: &mut Reading<'_>,
    store: &mut Store,
) -> Built<Tree> {
    let preamble = String::from_utf8_lossy(&source.ahead()[..start]).into_owned();
    let first_line = source.ahead()[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
    let first_line = first_line.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned();
    let header = Header::parse(&first_line);
    let mut position = None;
    for line in preamble.split_inclusive('\n') {
        let wants_rule = header.as_ref().is_none_or(|header| header.rule.is_none());
        read_comment(untagged(line.trim()), wants_rule, &mut position, reading)
            .map_err(|error| source.blame(error))?;
        source.consume(line.len());
    }
    reading.standing = match &header {
        _ if position.is_some() => Standing::Placed,
        Some(_) => Standing::Unplaced,
        None => Standing::Bare,
    };
    if let Some(header) = &header {
        header.rule.map_or(Ok(()), |rule| reading.set_rule(rule)).map_err(|error| source.blame(error))?;
        source.consume(first_line.len() - header.rest.len());
    }

    let size = header.map(|header| (header.width, header.height));
    let corner = position.unwrap_or_else(|| default_corner(size, reading));
    let mut decoder = Decoder {
        builder: Builder::new(store, &corner),
        states: reading.states(),
        x: 0,
        y: 0,
        count: 0,
        mode: Mode::Runs,
    };
    loop {
        let (used, outcome) = decoder.feed(source.ahead());
        source.consume(used);
        outcome.map_err(|error| source.blame(error))?;
        if decoder.mode == Mode::Ended || !source.read_more()? {
            break;
        }
    }
    decoder.finish(size.map_or(0, |size| size.1)).map_err(|error| source.blame(error))?;
    if [&preamble, &*String::from_utf8_lossy(source.ahead())]
        .iter()
        .any(|text| text.contains("[[") && text.contains("PASTE"))
    {
        reading.notes.push("its LifeViewer script adds cells with PASTE, and they are left out".into());
    }
    Ok(decoder.builder.finish()?)
}

fn read_comment(
    line: &str,
    wants_rule: bool,
    position: &mut Option<Point>,
    reading: &mut Reading<'_>,
) -> Result<()> {
    let Some(fields) = line.strip_prefix("#CXRLE") else {
        match line.strip_prefix("#r ") {
            Some(rule) if wants_rule => reading.set_rule(rule)?,
            None if !line.starts_with("#P ") && !line.starts_with("#R ") => reading.about.read_tagged(line),
            _ => {}
        }
        return Ok(());
    };
    let fields = fields
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace(" =", "=")
        .replace("= ", "=")
        .replace(", ", ",");
    for field in fields.split(' ') {
        if let Some(place) = strip_prefix_ignoring_case(field, "Pos=") {
            let (x, y) = place
                .split_once(',')
                .ok_or_else(|| invalid!("{} is not a position like Pos=-3,12", quoted(field)))?;
            *position = Some(Point::new(parse_decimal(x)?, parse_decimal(y.trim_end_matches(','))?));
        } else if let Some(generation) = strip_prefix_ignoring_case(field, "Gen=") {
            reading.generation = parse_generation(generation)?;
        }
    }
    Ok(())
}

/// On a bounded grid the header's box is centred if it fits, and otherwise starts in the grid's corner.
fn default_corner(size: Option<(u64, u64)>, reading: &Reading<'_>) -> Point {
    let Some(edges) = reading.edges() else { return Point::default() };
    let grid = (edges.width.unsigned_abs(), edges.height.unsigned_abs());
    let fits = |cells: u64, side: u64| cells > 0 && cells <= if side == 0 { MAX_REACH } else { side };
    let (width, height) = size.filter(|size| fits(size.0, grid.0) && fits(size.1, grid.1)).unwrap_or(grid);
    Point::new(width / 2, height / 2).to(&Point::default())
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Runs,
    /// After `p` to `y`: a live cell, unless a capital follows and makes it a state above 24.
    Prefix(u8),
    Comment,
    Ended,
}

struct Decoder<'a> {
    builder: Builder<'a>,
    states: States,
    x: u64,
    y: u64,
    count: u64,
    mode: Mode,
}

impl Decoder<'_> {
    /// Tells how many bytes it took. After an error, the next byte is the culprit.
    fn feed(&mut self, text: &[u8]) -> (usize, Built<()>) {
        let mut used = 0;
        while used < text.len() && self.mode != Mode::Ended {
            if self.mode == Mode::Runs && matches!(text[used], b'0'..=b'9' | b'b' | b'o') {
                match self.feed_common(&text[used..]) {
                    Ok(count) if count > 0 => {
                        used += count;
                        continue;
                    }
                    Ok(_) => {}
                    Err(error) => return (used, Err(error)),
                }
            }
            if let Err(error) = self.feed_one(&text[used..]) {
                return (used, Err(error));
            }
            used += 1;
        }
        (used, Ok(()))
    }

    /// The bulk of any large file: `b`, `o` and small counts. It fills one word of cells without a
    /// branch that depends on them, and tells how many bytes that took.
    #[inline]
    fn feed_common(&mut self, text: &[u8]) -> Built<usize> {
        let (mut cells, mut filled, mut count, mut used) = (0u64, 0, self.count, 0);
        for &byte in text {
            let digit = u64::from(byte.wrapping_sub(b'0'));
            let (is_digit, is_live) = (digit < 10, byte == b'o');
            let length = std::hint::select_unpredictable(is_digit, 0, count.max(1));
            if !(is_digit | is_live | (byte == b'b')) | (filled + length > 63) | (count > 63) {
                break;
            }
            cells |= ((u64::from(is_live) << length) - u64::from(is_live)) << filled;
            filled += length;
            count = std::hint::select_unpredictable(is_digit, count * 10 + digit, 0);
            used += 1;
        }
        self.builder.add_cells(self.x, self.y, cells as u32)?;
        self.builder.add_cells(self.x + 32, self.y, (cells >> 32) as u32)?;
        (self.x, self.count) = (self.x + filled, count);
        Ok(used)
    }

    fn feed_one(&mut self, text: &[u8]) -> Built<()> {
        let byte = text[0];
        match (std::mem::replace(&mut self.mode, Mode::Runs), byte) {
            (Mode::Comment, b'\n') => return Ok(()),
            (mode @ Mode::Prefix(_), b'\n') | (mode @ Mode::Comment, _) => {
                self.mode = mode;
                return Ok(());
            }
            (Mode::Prefix(prefix), b'A'..=b'X') => {
                return self.run(24 * u32::from(prefix - b'o') + u32::from(byte - b'@'));
            }
            (Mode::Prefix(_), _) => self.run(1)?,
            _ => {}
        }
        match byte {
            b'0'..=b'9' => self.count = checked(self.count * 10 + u64::from(byte - b'0'))?,
            b'b' | b'.' => self.run(0)?,
            b'o' | b'z' => self.run(1)?,
            b'A'..=b'X' => self.run(u32::from(byte - b'@'))?,
            b'p'..=b'y' => self.mode = Mode::Prefix(byte),
            b'$' => (self.x, self.y) = (0, checked(self.y + std::mem::take(&mut self.count).max(1))?),
            b'!' => self.mode = Mode::Ended,
            b'#' => self.mode = Mode::Comment,
            b' ' | b'\t' | b'\n' => {}
            _ => {
                let character: String =
                    String::from_utf8_lossy(&text[..text.len().min(4)]).chars().take(1).collect();
                return Err(invalid!(
                    "{} does not belong in RLE data, which has only counts, b, o, $ and !",
                    quoted(&character)
                )
                .into());
            }
        }
        Ok(())
    }

    fn run(&mut self, state: u32) -> Built<()> {
        let (start, length) = (self.x, std::mem::take(&mut self.count).max(1));
        self.x = checked(start + length)?;
        if super::is_alive(state, self.states)? {
            self.builder.add_run(start, self.y, length)?;
        }
        Ok(())
    }

    /// Without its `!`, data counts as whole only if it reaches the last row that the header promised.
    fn finish(&mut self, rows: u64) -> Built<()> {
        if let Mode::Prefix(_) = self.mode {
            self.run(1)?;
        }
        if self.mode != Mode::Ended && (self.count > 0 || self.y + u64::from(self.x > 0) < rows) {
            return Err(invalid!(
                "the pattern is truncated: it stops before its closing `!`; download or copy it again"
            )
            .into());
        }
        Ok(())
    }
}

fn checked(cells: u64) -> Result<u64> {
    let too_large = || -> Error {
        invalid!("a run count is too large: RLE stops at 10^18 cells each way; use Macrocell for more")
    };
    if cells <= MAX_REACH { Ok(cells) } else { Err(too_large()) }
}

pub fn write(world: &World, about: &About, out: &mut dyn Write, task: &Task) -> Result<()> {
    let corner = world.bounds().map(|bounds| bounds.corner()).unwrap_or_default();
    write!(out, "#CXRLE Pos={},{}", corner.x, corner.y)?;
    if world.generation().bits() > 0 {
        write!(out, " Gen={}", world.generation())?;
    }
    writeln!(out)?;
    about.write(out, ["#N ", "#O ", "#C "])?;
    let [width, height] = world
        .bounds()
        .map_or([0; 2], |bounds| [&bounds.width, &bounds.height].map(|side| side.to_u64().unwrap_or(0)));
    writeln!(out, "x = {width}, y = {height}, rule = {}", world.rule_string())?;

    let mut line = Vec::new();
    let mut put = |count: u64, symbol: u8| -> std::io::Result<()> {
        let start = line.len();
        match count {
            0 => return Ok(()),
            1 => {}
            2..=9 => line.push(b'0' + count as u8),
            _ => write!(line, "{count}")?,
        }
        line.push(symbol);
        if line.len() > MAX_LINE_LENGTH {
            line.insert(start, b'\n');
            out.write_all(line.drain(..=start).as_slice())?;
        }
        Ok(())
    };
    let (mut x, mut y) = (0, 0);
    for_each_run(world, task, |run| {
        put(run.y - y, b'$')?;
        put(if run.y > y { run.x } else { run.x - x }, b'b')?;
        (x, y) = (run.x + run.length, run.y);
        put(run.length, b'o')
    })?;
    put(1, b'!')?;
    line.push(b'\n');
    Ok(out.write_all(&line)?)
}
