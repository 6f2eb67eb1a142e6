//! From the bytes of a file to its text: unpacked, in UTF-8, with LF line ends and plain spaces.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use crate::budget::Budget;
use crate::error::{Result, invalid};
use crate::number::byte_size;
use crate::task::Task;
use crate::world::{BuildError, Built};

const CHUNK: usize = 1 << 16;

/// The longest text, after unpacking.
const MAX_TEXT_BYTES: u64 = 1 << 36;

/// Past this much text, a file that unpacks to [`MAX_RATIO`] times its size is taken for a trap.
const UNSUSPECTED_BYTES: u64 = 128 << 20;
const MAX_RATIO: u64 = 200;

/// The longest line, except in RLE data, which is never held whole.
const MAX_LINE_BYTES: usize = 64 << 20;

/// Counts what is read through it.
struct Counted<R> {
    inner: R,
    bytes: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.bytes += count as u64)
    }
}

type Raw<'a> = Counted<Chain<Cursor<Vec<u8>>, &'a mut dyn Read>>;

enum Bytes<'a> {
    Plain(Raw<'a>),
    Gzip(Box<MultiGzDecoder<BufReader<Raw<'a>>>>),
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

/// Text that is read a chunk at a time, and that can be looked at before it is consumed.
pub struct Source<'a> {
    max_line_bytes: usize,
    bytes: Bytes<'a>,
    task: &'a Task,
    /// The size of the file, if known, for progress.
    size: Option<u64>,
    unpacked: u64,
    encoding: Option<Encoding>,
    /// The end of the last chunk, where it may have been cut in the middle of a character or line end.
    held_back: Vec<u8>,
    after_cr: bool,
    text: Vec<u8>,
    position: usize,
    ended: bool,
    /// The number of the line at `position`.
    line: u64,
}

impl<'a> Source<'a> {
    pub fn new(reader: &'a mut dyn Read, size: Option<u64>, budget: Budget, task: &'a Task) -> Result<Self> {
        let mut magic = Vec::new();
        Read::take(&mut *reader, 2).read_to_end(&mut magic)?;
        let gzip = magic == [0x1f, 0x8b];
        let raw = Counted { inner: Cursor::new(magic).chain(reader), bytes: 0 };
        let bytes = if gzip {
            Bytes::Gzip(Box::new(MultiGzDecoder::new(BufReader::with_capacity(CHUNK, raw))))
        } else {
            Bytes::Plain(raw)
        };
        Ok(Self {
            max_line_bytes: MAX_LINE_BYTES.min(budget.limit() / 8),
            bytes,
            task,
            size,
            unpacked: 0,
            encoding: None,
            held_back: Vec::new(),
            after_cr: false,
            text: Vec::new(),
            position: 0,
            ended: false,
            line: 1,
        })
    }

    /// An error that names the current line.
    pub fn blame(&self, error: impl Into<BuildError>) -> BuildError {
        match error.into() {
            BuildError::Other(error) => error.within(format_args!("line {}", self.line)).into(),
            BuildError::Full => BuildError::Full,
        }
    }

    /// The text that has been read but not consumed.
    pub fn ahead(&self) -> &[u8] {
        &self.text[self.position..]
    }

    pub fn consume(&mut self, count: usize) {
        self.line += self.ahead()[..count].iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.position += count;
    }

    /// Adds to [`Source::ahead`]. False at the end of the text.
    pub fn read_more(&mut self) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        self.task.check()?;
        self.text.drain(..std::mem::take(&mut self.position));
        let mut chunk = std::mem::take(&mut self.held_back);
        self.read_chunk(&mut chunk)?;
        let chunk = self.decode(chunk);
        self.append(&chunk);
        Ok(true)
    }

    /// Passes each remaining line, trimmed, to `visit`, and blames its errors on that line.
    pub fn for_each_line(&mut self, mut visit: impl FnMut(&[u8]) -> Built<()>) -> Built<()> {
        let mut searched = 0;
        loop {
            let mut rest = &self.ahead()[searched..];
            let skipped = rest.skip_until(b'\n').unwrap_or(0);
            searched += skipped;
            let line = &self.ahead()[..searched];
            if !line.ends_with(b"\n") {
                if searched > self.max_line_bytes {
                    let limits = format!("{}, or an eighth of the memory limit", byte_size(MAX_LINE_BYTES));
                    return Err(self.blame(invalid!("it is too long: a line stops at {limits}")));
                }
                if self.read_more()? {
                    continue;
                }
                if searched == 0 {
                    return Ok(());
                }
            }
            visit(self.ahead()[..searched].trim_ascii()).map_err(|error| self.blame(error))?;
            self.position += std::mem::take(&mut searched);
            self.line += 1;
        }
    }

    /// Reads to the end of a gzip stream, because its checksum comes last.
    pub fn finish(&mut self) -> Result<()> {
        while matches!(self.bytes, Bytes::Gzip(_)) && self.read_more()? {
            self.position = self.text.len();
        }
        Ok(())
    }

    fn read_chunk(&mut self, chunk: &mut Vec<u8>) -> Result<()> {
        chunk.reserve(CHUNK);
        let (count, packed) = match &mut self.bytes {
            Bytes::Plain(raw) => (raw.take(CHUNK as u64).read_to_end(chunk)?, raw.bytes),
            Bytes::Gzip(decoder) => {
                let count = decoder.take(CHUNK as u64).read_to_end(chunk).map_err(|error| {
                    match error.raw_os_error() {
                        Some(_) => error.into(),
                        None => {
                            invalid!("the gzip data is damaged or cut short; download or copy the file again")
                        }
                    }
                });
                (count?, decoder.get_ref().get_ref().bytes)
            }
        };
        self.ended = count < CHUNK;
        self.unpacked += count as u64;
        self.task.report(self.size.map_or(0.0, |size| packed as f64 / size as f64));
        if self.unpacked > MAX_TEXT_BYTES {
            return Err(invalid!("it is too large: files stop at {} GiB", MAX_TEXT_BYTES >> 30));
        }
        if self.unpacked > UNSUSPECTED_BYTES.max(packed * MAX_RATIO) {
            return Err(invalid!(
                "it unpacks to more than {MAX_RATIO} times its size; if you trust it, unpack it with gunzip first"
            ));
        }
        Ok(())
    }

    /// Turns a chunk into UTF-8, or into bytes of some other encoding that agrees with ASCII.
    fn decode(&mut self, mut chunk: Vec<u8>) -> Vec<u8> {
        let encoding = *self.encoding.get_or_insert_with(|| {
            let (encoding, mark) = match chunk[..] {
                [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
                [0xff, 0xfe, ..] => (Encoding::Utf16 { big_endian: false }, 2),
                [0xfe, 0xff, ..] => (Encoding::Utf16 { big_endian: true }, 2),
                [1..=127, 0, 1..=127, 0, ..] => (Encoding::Utf16 { big_endian: false }, 0),
                [0, 1..=127, 0, 1..=127, ..] => (Encoding::Utf16 { big_endian: true }, 0),
                _ => (Encoding::Utf8, 0),
            };
            chunk.drain(..mark);
            encoding
        });
        let Encoding::Utf16 { big_endian } = encoding else {
            // A character cut in two waits for its other half.
            let tail = chunk.iter().rev().take(4).position(|&byte| byte >= 0xc0).filter(|_| !self.ended);
            self.held_back = chunk.split_off(chunk.len() - tail.map_or(0, |tail| tail + 1));
            return chunk;
        };
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let mut units: Vec<u16> = chunk.as_chunks::<2>().0.iter().map(|&pair| unit(pair)).collect();
        units.pop_if(|last| !self.ended && (0xd800..0xdc00).contains(last));
        self.held_back = chunk.split_off(2 * units.len());
        String::from_utf16_lossy(&units).into_bytes()
    }

    fn append(&mut self, chunk: &[u8]) {
        let is_plain =
            chunk.iter().fold(!self.after_cr, |plain, &byte| plain & (byte != b'\r') & byte.is_ascii());
        if is_plain {
            return self.text.extend_from_slice(chunk);
        }
        let mut encoded = [0; 4];
        for piece in chunk.utf8_chunks() {
            // What is not UTF-8 is most often Latin-1, whose bytes are their own code points.
            for c in piece.valid().chars().chain(piece.invalid().iter().map(|&byte| char::from(byte))) {
                match (c, std::mem::replace(&mut self.after_cr, c == '\r')) {
                    ('\n', true) | ('\u{feff}' | '\u{200b}' | '\u{1a}', _) => {}
                    ('\r', _) => self.text.push(b'\n'),
                    ('\u{a0}' | '\u{202f}', _) => self.text.push(b' '),
                    _ => self.text.extend_from_slice(c.encode_utf8(&mut encoded).as_bytes()),
                }
            }
        }
    }
}
