//! The shell's commands. One grammar serves the prompt, scripts, completion and help.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum};
use num_bigint::{BigInt, BigUint};

use super::values::{self, Extent};
use crate::format::Format;
use crate::geometry::{Orientation, Point, Size};
use crate::number::{parse_count, parse_integer};
use crate::rule::RuleString;
use crate::world::{Density, Symmetry};

#[derive(Debug, Parser)]
#[command(name = "", no_binary_name = true, disable_help_subcommand = true, subcommand_required = true)]
pub enum Command {
    /// Replace the world with a built-in pattern, a file, an apgcode or RLE text
    #[command(
        after_help = "Examples:\n  load acorn\n  load ./gemini.mc.gz\n  load xq4_153\n  load bo$2bo$3o! --rule HighLife"
    )]
    Load(Load),
    /// Read a pattern from the lines that follow, even a whole forum post
    #[command(
        after_help = "RLE ends at its `!`, and other formats at the first line that is not part of them.\nAt the prompt you can also just paste a pattern, with no command."
    )]
    Paste,
    /// Replace the cells with a random soup
    #[command(
        after_help = "Examples:\n  random\n  random 200x100 --density 35%\n  random 32 --symmetry D8 --seed 7"
    )]
    Random(Random),
    /// Make a world by answering four questions
    #[command(
        after_help = "It asks for the size, the edges, the colony and the look. Enter takes the default.\nA script answers with the lines that follow."
    )]
    New,
    /// List or search the built-in patterns
    #[command(after_help = "Examples:\n  patterns\n  patterns gun")]
    Patterns {
        /// Part of a name or a kind, such as `ship` or `methuselah`
        word: Vec<String>,
    },
    /// Tell a pattern's discoverer and comments
    #[command(after_help = "Examples:\n  info\n  info gosper-gun")]
    Info {
        /// A built-in name or a file [default: the loaded pattern]
        #[arg(value_name = "PATTERN")]
        name: Vec<String>,
    },

    /// Advance exactly N generations
    #[command(
        after_help = "Numbers are exact at any size: 1000, 1,000, 1e9, 2.5e9, 10^100, 2^64+3, 5k, 3M.\nCtrl-C stops a long step at the latest exact generation.\n\nExamples:\n  step\n  step 1e9\n  step 2^40 --checkpoint run.mc.gz --every 10m"
    )]
    Step {
        /// How many generations
        #[arg(value_name = "N", default_value = "1", value_parser = parse_count, allow_hyphen_values = true)]
        generations: BigUint,
        #[command(flatten)]
        checkpoint: Checkpoint,
    },
    /// Go to generation N, earlier or later
    #[command(after_help = "Examples:\n  goto 5206\n  load run.mc.gz; goto 2^40 --checkpoint run.mc.gz")]
    Goto {
        /// The generation
        #[arg(value_name = "N", value_parser = parse_count, allow_hyphen_values = true)]
        generation: BigUint,
        #[command(flatten)]
        checkpoint: Checkpoint,
    },
    /// Go back N generations
    #[command(after_help = "Examples:\n  back\n  back 100")]
    Back {
        /// How many generations
        #[arg(value_name = "N", default_value = "1", value_parser = parse_count, allow_hyphen_values = true)]
        generations: BigUint,
    },
    /// Return to the start of this run
    #[command(after_help = "A run starts at each load, random, edit, or change of rule or world.")]
    Reset,
    /// Step N generations, and list each one's population, births, deaths and bounds
    #[command(after_help = "Examples:\n  track 20\n  track 1e6 --every 1000 --csv growth.csv")]
    Track(Track),
    /// Take back the last change
    Undo,
    /// Take back the last undo
    Redo,
    /// Keep this world under a name
    #[command(after_help = "Example:\n  mark before; step 1e6; recall before")]
    Mark {
        /// Any name
        name: String,
    },
    /// Return to a marked world
    #[command(after_help = "Example:\n  mark before; step 1e6; recall before")]
    Recall {
        /// The name given to `mark`
        #[arg(value_name = "MARK")]
        name: String,
    },
    /// List the worlds that undo, redo and recall can reach
    History,

    /// Draw the world
    #[command(
        after_help = "Examples:\n  show\n  show --all\n  show 0 0\n  show -500 200 --zoom 8 --size 60x20"
    )]
    Show {
        #[command(flatten)]
        view: View,
        /// The picture's size in characters [default: the terminal's]
        #[arg(long, value_name = "WxH", value_parser = values::text_size)]
        size: Option<(usize, usize)>,
    },
    /// Watch the world run, full screen
    #[command(
        after_help = "Space pauses, q stops, and ? lists the other keys.\n\nExamples:\n  play\n  play --step 64 --fps 10\n  play --for 4 --size 20x10"
    )]
    Play(Play),
    /// Tell the generation, population and bounds in full, and what the engine has done
    Stats,
    /// List, preview or choose display themes
    #[command(after_help = "Examples:\n  theme\n  theme braille")]
    Theme {
        /// The theme to use [default: list them all]
        #[arg(value_name = "THEME")]
        name: Option<String>,
    },

    /// Show or change the rule, and keep the cells
    #[command(
        after_help = "Rules:\n  B36/S23, 23/36        born with 3 or 6 neighbours; survives with 2 or 3\n  HighLife, Seeds, ...  by name (`rule` lists them)\n  B2-a3/S23ik           isotropic, in Hensel's notation\n  B2/S34H, B2/S013V     hexagonal and von Neumann neighbourhoods\n  MAP...                any table, in base 64\n  B3/S23:T80,40         with a grid: P walls, T torus, K Klein bottle, C cross-surface, S sphere\n\nExamples:\n  rule HighLife\n  rule B3/S23:K60*,40"
    )]
    Rule {
        /// The new rule
        #[arg(value_name = "RULE")]
        rule: Vec<String>,
        /// Drop the cells that lie outside a new grid
        #[arg(long)]
        force: bool,
    },
    /// Show or change the world's size and edges
    #[command(after_help = "Examples:\n  world 80x40\n  world 1000 --wrap\n  world infinite")]
    World {
        /// A size such as 80x40, or `infinite`
        #[arg(value_name = "SIZE", value_parser = values::extent)]
        extent: Option<Extent>,
        /// Join opposite edges, to make a torus [default: walls]
        #[arg(long, requires = "extent")]
        wrap: bool,
        /// Drop the cells that lie outside
        #[arg(long)]
        force: bool,
    },
    /// Turn one cell on or off
    #[command(after_help = "Examples:\n  cell 0 0 on\n  cell -3 1e30")]
    Cell {
        #[command(flatten)]
        place: Place,
        /// [default: the opposite of now]
        #[arg(ignore_case = true)]
        state: Option<Switch>,
    },
    /// Add a pattern, with its top-left corner at X Y
    #[command(after_help = "Examples:\n  place glider 20 20\n  place lwss -40 0 --flip x --phase 2")]
    Place(Placement),
    /// Remove the cells in a rectangle
    #[command(after_help = "Example:\n  erase -10 -10 20x20")]
    Erase(Area),
    /// Remove the cells outside a rectangle
    #[command(after_help = "Example:\n  crop -100 -100 200x200")]
    Crop(Area),
    /// Remove every cell
    Clear,
    /// Move everything
    #[command(after_help = "Example:\n  move 10 -2^40")]
    Move {
        /// Cells to the right
        #[arg(value_parser = parse_integer, allow_hyphen_values = true)]
        dx: BigInt,
        /// Cells down
        #[arg(value_parser = parse_integer, allow_hyphen_values = true)]
        dy: BigInt,
    },
    /// Turn everything clockwise about the centre of its bounds
    #[command(after_help = "Example:\n  rotate 90")]
    Rotate {
        /// The angle
        degrees: Turn,
    },
    /// Mirror everything within its bounds
    #[command(after_help = "Example:\n  flip x")]
    Flip {
        /// The coordinate to reverse
        #[arg(ignore_case = true)]
        axis: Axis,
    },

    /// Write the world to a file
    #[command(
        after_help = "The name picks the format: .rle, .mc (Macrocell, for huge worlds), .cells or .lif.\nAdd .gz to compress.\n\nExamples:\n  save find.rle --comment \"A lucky soup\"\n  save huge.mc.gz\n  save -"
    )]
    Save(Save),
    /// Write a PNG picture or an animated GIF
    #[command(
        after_help = "Examples:\n  export ash.png\n  export gun.gif --frames 30\n  export detail.png 0 0 --size 1200x800"
    )]
    Export(Export),
    /// Show or change a setting
    #[command(
        after_help = "Settings: memory, threads, engine, simd, theme, live, dead. `default` resets one.\nThose made at the prompt are kept for next time.\n\nExamples:\n  set\n  set memory 4G\n  set live @"
    )]
    Set {
        /// The setting [default: show them all]
        #[arg(value_name = "SETTING")]
        name: Option<String>,
        /// Its new value
        #[arg(allow_hyphen_values = true)]
        value: Option<String>,
    },
    /// List the commands, explain one, or with `help life` explain the game
    #[command(alias = "?", after_help = "Examples:\n  help step\n  help life")]
    Help {
        /// A command, or `life`
        #[arg(value_name = "COMMAND")]
        topic: Option<String>,
    },
    /// Leave. `exit` and Ctrl-D do too
    #[command(aliases = ["exit", "q"])]
    Quit,
}

#[derive(Debug, Args)]
pub struct Load {
    /// Tried in this order: a built-in name, a file (`-` is standard input), an apgcode, RLE text
    #[arg(value_name = "PATTERN", required = true)]
    pub words: Vec<String>,
    /// Run it under this rule, not its own
    #[arg(long, value_parser = RuleString::parse)]
    pub rule: Option<RuleString>,
    /// Keep the present size and edges, not the file's
    #[arg(long)]
    pub keep_world: bool,
}

#[derive(Debug, Default, Args)]
pub struct Random {
    /// The soup's size [default: 16x16, or all of a bounded world]
    #[arg(value_parser = Size::parse)]
    pub size: Option<Size>,
    /// The chance that a cell is alive [default: 50%]
    #[arg(long, value_name = "PERCENT", value_parser = Density::parse)]
    pub density: Option<Density>,
    /// Exactly this many live cells
    #[arg(long, value_name = "N", value_parser = values::any_u64, conflicts_with = "density")]
    pub population: Option<u64>,
    /// The same seed gives the same soup everywhere [default: a new one]
    #[arg(long, value_name = "S", value_parser = values::any_u64)]
    pub seed: Option<u64>,
    /// C2 and C4 turn; D2 mirrors left to right, D4 both ways; D8 does all [default: C1, none]
    #[arg(long, value_name = "KIND", ignore_case = true, hide_possible_values = true)]
    pub symmetry: Option<Symmetry>,
}

#[derive(Debug, Default, Args)]
pub struct Checkpoint {
    /// Save the world to this Macrocell file now and then, and when stopped
    #[arg(long = "checkpoint", value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The time between checkpoints, such as 30s, 10m or 1h [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = values::duration, requires = "file")]
    pub every: Option<Duration>,
    /// Replace a checkpoint file that this run did not come from
    #[arg(long)]
    pub force: bool,
}

#[derive(Debug, Args)]
pub struct Track {
    /// How many generations
    #[arg(value_name = "N", value_parser = parse_count, allow_hyphen_values = true)]
    pub generations: BigUint,
    /// List only every Kth generation
    #[arg(long, value_name = "K", default_value = "1", value_parser = values::positive)]
    pub every: BigUint,
    /// Write the list to this file
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(Debug, Default, Args)]
pub struct View {
    /// Look around this column
    #[arg(value_parser = parse_integer, allow_hyphen_values = true, requires = "y")]
    pub x: Option<BigInt>,
    /// and this row, counted downwards
    #[arg(value_parser = parse_integer, allow_hyphen_values = true)]
    pub y: Option<BigInt>,
    /// Cells to a dot, each way [default: 1 around X Y, or else whatever fits]
    #[arg(long, value_name = "N", value_parser = values::positive)]
    pub zoom: Option<BigUint>,
    /// Frame every cell, however far off
    #[arg(long, conflicts_with = "x")]
    pub all: bool,
}

#[derive(Debug, Default, Args)]
pub struct Play {
    #[command(flatten)]
    pub view: View,
    /// The picture's size in characters [default: the terminal's]
    #[arg(long, value_name = "WxH", value_parser = values::text_size)]
    pub size: Option<(usize, usize)>,
    /// Generations to a frame [default: 1]
    #[arg(long, value_name = "N", value_parser = values::positive)]
    pub step: Option<BigUint>,
    /// Frames a second [default: 30]
    #[arg(long, value_name = "N", value_parser = values::frame_rate)]
    pub fps: Option<u64>,
    /// Stop after this many generations
    #[arg(long = "for", value_name = "N", value_parser = parse_count)]
    pub length: Option<BigUint>,
}

#[derive(Debug, Args)]
pub struct Place {
    /// The column
    #[arg(value_parser = parse_integer, allow_hyphen_values = true)]
    x: BigInt,
    /// The row, counted downwards
    #[arg(value_parser = parse_integer, allow_hyphen_values = true)]
    y: BigInt,
}

impl Place {
    pub fn point(&self) -> Point {
        Point::new(self.x.clone(), self.y.clone())
    }
}

#[derive(Debug, Args)]
pub struct Area {
    #[command(flatten)]
    pub corner: Place,
    /// The rectangle's size; X Y is its top-left corner
    #[arg(value_name = "WxH", value_parser = Size::parse)]
    pub size: Size,
}

#[derive(Debug, Args)]
pub struct Placement {
    /// A built-in name, a file, an apgcode or RLE text
    pub pattern: String,
    #[command(flatten)]
    pub corner: Place,
    /// Turn it clockwise first
    #[arg(long, value_name = "DEGREES")]
    pub rotate: Option<Turn>,
    /// Mirror it, after any turn
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    pub flip: Option<Axis>,
    /// Let it run alone for this many generations before all that
    #[arg(long, value_name = "N", value_parser = parse_count)]
    pub phase: Option<BigUint>,
}

#[derive(Debug, Args)]
pub struct Save {
    /// The file, or `-` to print RLE
    pub file: PathBuf,
    /// Write the start of this run, not the present generation
    #[arg(long)]
    pub start: bool,
    /// Add a comment
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub comment: Vec<String>,
    /// Use this format, whatever the file's name
    #[arg(long, value_parser = values::format(), ignore_case = true)]
    pub format: Option<Format>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(Debug, Args)]
pub struct Export {
    /// A name that ends in .png or .gif
    pub file: PathBuf,
    #[command(flatten)]
    pub view: View,
    /// The size in pixels [default: up to 960x720]
    #[arg(long, value_name = "WxH", value_parser = values::image_size)]
    pub size: Option<(usize, usize)>,
    /// Frames in a GIF [default: 60]
    #[arg(long, value_name = "N", value_parser = values::frame_count)]
    pub frames: Option<u64>,
    /// Generations to a frame [default: 1]
    #[arg(long, value_name = "N", value_parser = values::positive)]
    pub step: Option<BigUint>,
    /// Frames a second [default: 15]
    #[arg(long, value_name = "N", value_parser = values::frame_rate)]
    pub fps: Option<u64>,
    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Turn {
    #[value(name = "90")]
    Quarter,
    #[value(name = "180")]
    Half,
    #[value(name = "270")]
    ThreeQuarters,
}

impl From<Turn> for Orientation {
    fn from(turn: Turn) -> Self {
        match turn {
            Turn::Quarter => Self::TURN_90,
            Turn::Half => Self::TURN_180,
            Turn::ThreeQuarters => Self::TURN_270,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Axis {
    /// Swap left and right
    X,
    /// Swap top and bottom
    Y,
}

impl From<Axis> for Orientation {
    fn from(axis: Axis) -> Self {
        match axis {
            Axis::X => Self::FLIP_X,
            Axis::Y => Self::FLIP_Y,
        }
    }
}
