//! How cells look: their characters and their colours.

use unicode_width::UnicodeWidthStr;

use crate::error::{Result, invalid};
use crate::text::{printable, quoted, suggestion};

pub type Rgb = [u8; 3];

/// How dots are packed into characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dots {
    /// One dot to two columns, which is about square.
    Glyphs,
    HalfBlocks,
    Braille,
}

impl Dots {
    /// The dots across and down in one tile of text, and the columns that the tile takes.
    pub fn tile(self) -> (usize, usize, usize) {
        match self {
            Self::Glyphs => (1, 1, 2),
            Self::HalfBlocks => (1, 2, 1),
            Self::Braille => (2, 4, 1),
        }
    }

    /// The dots that fit in so many columns and rows; at least one each way.
    pub fn within(self, columns: usize, rows: usize) -> (usize, usize) {
        let (across, down, width) = self.tile();
        ((columns / width).max(1) * across, rows.max(1) * down)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colours {
    /// Only for images: a terminal keeps its own background.
    pub background: Rgb,
    /// The sparsest dot; denser ones shade towards `live`.
    pub faint: Rgb,
    pub live: Rgb,
}

pub const BORN: Rgb = [0, 215, 95];
pub const DIED: Rgb = [215, 0, 0];
pub const EDGE: Rgb = [128, 128, 128];

#[derive(Debug, PartialEq, Eq)]
pub struct Theme {
    pub name: &'static str,
    pub description: &'static str,
    pub dots: Dots,
    pub live: &'static str,
    pub dead: &'static str,
    /// Glyphs for dots that stand for many cells, sparsest first.
    pub shades: &'static [&'static str],
    pub colours: Colours,
    /// Whether births and deaths get their own colours.
    pub shows_changes: bool,
}

const GREEN: Colours = Colours { background: [13, 17, 23], faint: [0, 95, 135], live: [95, 215, 95] };

const BLOCKS: Theme = Theme {
    name: "blocks",
    description: "solid cells, two to a character",
    dots: Dots::HalfBlocks,
    live: "██",
    dead: "·",
    shades: &["░░", "▒▒", "▓▓", "██"],
    colours: GREEN,
    shows_changes: false,
};

pub const ASCII: Theme = Theme {
    name: "ascii",
    description: "plain characters, for any terminal",
    dots: Dots::Glyphs,
    live: "O",
    dead: ".",
    shades: &["-", "+", "*", "#", "@"],
    ..BLOCKS
};

/// The first is the default.
pub const THEMES: [&Theme; 8] = [
    &BLOCKS,
    &Theme {
        name: "braille",
        description: "eight cells to a character: the most detail",
        dots: Dots::Braille,
        colours: Colours { background: [10, 14, 30], faint: [95, 95, 215], live: [0, 215, 255] },
        ..BLOCKS
    },
    &ASCII,
    &Theme {
        name: "emoji",
        description: "a culture of microbes",
        dots: Dots::Glyphs,
        live: "🦠",
        dead: " ",
        shades: &["🔹", "🟦", "🟩", "🦠"],
        ..BLOCKS
    },
    &Theme {
        name: "changes",
        description: "births in green and deaths in red",
        colours: Colours { background: [18, 18, 18], faint: [95, 95, 135], live: [135, 175, 215] },
        shows_changes: true,
        ..BLOCKS
    },
    &Theme {
        name: "ember",
        description: "glowing coals, hotter where cells crowd",
        colours: Colours { background: [24, 10, 6], faint: [175, 0, 0], live: [255, 175, 0] },
        ..BLOCKS
    },
    &Theme {
        name: "stones",
        description: "counters on a board, as Conway played it",
        dots: Dots::Glyphs,
        live: "●",
        shades: &["∘", "○", "◎", "●"],
        colours: Colours { background: [48, 34, 18], faint: [135, 95, 0], live: [215, 175, 135] },
        ..BLOCKS
    },
    &Theme {
        name: "paper",
        description: "dark ink, for light terminals and for print",
        colours: Colours { background: [255, 255, 255], faint: [175, 175, 215], live: [0, 0, 135] },
        ..BLOCKS
    },
];

/// A theme, with the user's own characters if any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Look {
    pub theme: &'static Theme,
    pub live: Option<String>,
    pub dead: Option<String>,
}

impl Look {
    pub fn new(theme: &'static Theme) -> Self {
        Self { theme, live: None, dead: None }
    }

    pub fn named(name: &str) -> Result<Self> {
        let theme = THEMES.into_iter().find(|theme| theme.name.eq_ignore_ascii_case(name));
        let names = THEMES.map(|theme| theme.name);
        let unknown = || {
            invalid!(
                "there is no theme {}; {}",
                quoted(name),
                suggestion(name, names, &format!("choose from {}", names.join(", ")))
            )
        };
        theme.map(Self::new).ok_or_else(unknown)
    }

    /// The finest dots that this look has. Any look can also draw large cells, with [`Dots::Glyphs`].
    pub fn dots(&self) -> Dots {
        if self.live.is_some() || self.dead.is_some() { Dots::Glyphs } else { self.theme.dots }
    }

    pub fn live(&self) -> &str {
        self.live.as_deref().unwrap_or(self.theme.live)
    }

    pub fn dead(&self) -> &str {
        self.dead.as_deref().unwrap_or(self.theme.dead)
    }

    /// Checks that `text` can stand for a cell.
    pub fn parse_glyph(text: &str) -> Result<String> {
        if text.len() <= 64 && printable(text) == text && (1..=2).contains(&text.width()) {
            return Ok(text.to_owned());
        }
        Err(invalid!("{} cannot stand for a cell; give one character, such as O or an emoji", quoted(text)))
    }
}

impl Colours {
    /// The colour of a dot whose `shade` is from 0 to 1.
    pub fn shaded(&self, shade: f64) -> Rgb {
        std::array::from_fn(|channel| {
            (f64::from(self.faint[channel]) * (1.0 - shade) + f64::from(self.live[channel]) * shade) as u8
        })
    }
}
