//! A population over time, as text, SVG or PNG.

use std::io::Write;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::canvas::TextMode;
use super::image::write_png;
use super::theme::{Colours, EDGE};
use crate::error::Result;
use crate::number::{brief, ratio};

const WIDTH: usize = 900;
const HEIGHT: usize = 540;

/// The pixels around the curve: left, top, right and bottom.
const MARGINS: [usize; 4] = [150, 40, 50, 70];

/// Letters three dots wide and five high, a row to an octal digit, for the labels of a PNG.
#[rustfmt::skip]
const FONT: [(char, u16); 23] = [
    ('0', 0o75557), ('1', 0o26227), ('2', 0o71747), ('3', 0o71717), ('4', 0o55711), ('5', 0o74717), ('6', 0o74757), ('7', 0o71111),
    ('8', 0o75757), ('9', 0o75717), ('.', 0o00002), (',', 0o00024), ('a', 0o25755), ('e', 0o74647), ('g', 0o74557), ('i', 0o72227),
    ('l', 0o44447), ('n', 0o65555), ('o', 0o25552), ('p', 0o65644), ('r', 0o65655), ('t', 0o72222), ('u', 0o55557),
];
const FONT_SCALE: usize = 3;

/// The curve within a unit square, and labels along its sides.
pub struct Chart {
    points: Vec<(f64, f64)>,
    /// Each with its place from 0 to 1.
    time_labels: Vec<(f64, String)>,
    population_labels: Vec<(f64, String)>,
    titles: [String; 2],
}

fn logarithm(number: &BigUint) -> f64 {
    let dropped = number.bits().saturating_sub(64);
    (number >> dropped).to_f64().unwrap_or(1.0).max(1.0).log2() + dropped as f64
}

/// Places `values` between their least and greatest, and labels three of them.
fn axis(
    values: &[BigUint],
    is_log: bool,
    label: impl Fn(&BigUint) -> String,
) -> (Vec<f64>, Vec<(f64, String)>) {
    let (least, greatest) = (
        values.iter().min().unwrap_or(&BigUint::ZERO).clone(),
        values.iter().max().unwrap_or(&BigUint::ZERO).clone(),
    );
    let place = |value: &BigUint| match is_log {
        true => {
            (logarithm(value) - logarithm(&least))
                / (logarithm(&greatest) - logarithm(&least)).max(f64::MIN_POSITIVE)
        }
        false => ratio(&(value - &least), &(&greatest - &least)),
    };
    let middle =
        if is_log { (least.clone().max(1u8.into()) * &greatest).sqrt() } else { (&least + &greatest) / 2u8 };
    let mut labelled = vec![&least, &middle, &greatest];
    labelled.dedup();
    (
        values.iter().map(place).collect(),
        labelled.into_iter().map(|value| (place(value), label(value))).collect(),
    )
}

/// Short enough for a margin, and in plain characters.
fn compact(number: &BigUint) -> String {
    let digits = number.to_string();
    if digits.len() <= 9 {
        brief(number)
    } else {
        format!("{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1)
    }
}

impl Chart {
    /// `rows` are generations, in order, with their populations. With `log_time`, populations that span
    /// more than a factor of 1,000 get a logarithmic scale too.
    pub fn new(rows: &[(BigUint, BigUint)], log_time: bool) -> Self {
        let start = rows.first().map(|row| row.0.clone()).unwrap_or_default();
        let (times, populations): (Vec<BigUint>, Vec<BigUint>) =
            rows.iter().map(|(generation, population)| (generation - &start, population.clone())).unzip();
        let spread = populations.iter().map(BigUint::bits).max().unwrap_or(0)
            - populations.iter().map(BigUint::bits).min().unwrap_or(0);
        let log_population = log_time && spread > 10;
        let (across, time_labels) = axis(&times, log_time, |time| compact(&(time + &start)));
        let (up, population_labels) = axis(&populations, log_population, compact);
        let titles = [("generation", log_time), ("population", log_population)]
            .map(|(title, is_log)| format!("{title}{}", if is_log { ", log" } else { "" }));
        Self { points: across.into_iter().zip(up).collect(), time_labels, population_labels, titles }
    }

    /// Passes each dot of the curve, on a grid of this size, to `mark`.
    fn trace(&self, width: usize, height: usize, mut mark: impl FnMut(usize, usize)) {
        let dots: Vec<(f64, f64)> = self
            .points
            .iter()
            .map(|(x, y)| (x * (width - 1) as f64, (1.0 - y) * (height - 1) as f64))
            .collect();
        for (from, to) in dots.iter().zip(dots.iter().skip(1).chain(dots.last())) {
            let steps = (to.0 - from.0).abs().max((to.1 - from.1).abs()).ceil().max(1.0);
            for part in (0..=steps as usize).map(|step| step as f64 / steps) {
                mark(
                    (from.0 + (to.0 - from.0) * part).round() as usize,
                    (from.1 + (to.1 - from.1) * part).round() as usize,
                );
            }
        }
    }

    pub fn lines(&self, columns: usize, rows: usize, mode: TextMode) -> Vec<String> {
        let margin = self.population_labels.iter().map(|(_, label)| label.len()).max().unwrap_or(0);
        let (columns, rows) = (columns.saturating_sub(margin + 3).max(24), rows.saturating_sub(3).max(3));
        let mut raised = vec![0u32; columns * rows];
        self.trace(2 * columns, 4 * rows, |x, y| {
            raised[y / 4 * columns + x / 2] |= [[1, 2, 4, 64], [8, 16, 32, 128]][x % 2][y % 4]
        });
        let [upright, corner, level] = if mode.unicode { ["│", "└", "─"] } else { ["|", "+", "-"] };
        let mut lines = vec![format!("{:margin$} {}", "", self.titles[1])];
        for (row, dots) in raised.chunks(columns).enumerate() {
            let label = self
                .population_labels
                .iter()
                .rfind(|(place, _)| ((1.0 - place) * (rows - 1) as f64).round() as usize == row);
            let glyph = |&dots: &u32| {
                if dots == 0 {
                    ' '
                } else {
                    char::from_u32(0x2800 + dots).filter(|_| mode.unicode).unwrap_or('*')
                }
            };
            lines.push(format!(
                "{:>margin$} {upright}{}",
                label.map_or("", |label| &label.1),
                dots.iter().map(glyph).collect::<String>().trim_end()
            ));
        }
        lines.push(format!("{:margin$} {corner}{}", "", level.repeat(columns)));
        let [first, last] = [self.time_labels.first(), self.time_labels.last()]
            .map(|label| label.map_or("", |label| &label.1));
        let between = columns.saturating_sub(first.len() + last.len());
        lines.push(format!("{:margin$}  {first}{:^between$}{last}", "", self.titles[0]));
        lines
    }

    /// Each label with the pixel that it hangs from, and how much of it lies to the left of that: 0 to 2 halves.
    fn labels(&self) -> impl Iterator<Item = (usize, usize, usize, &str)> {
        let [left, top, right, bottom] = MARGINS;
        let along = |place: f64, length: usize| (place * length as f64) as usize;
        let times = self.time_labels.iter().map(move |(place, label)| {
            (left + along(*place, WIDTH - left - right), HEIGHT - bottom + 12, 1, label.as_str())
        });
        let populations = self.population_labels.iter().map(move |(place, label)| {
            (left - 10, top + along(1.0 - place, HEIGHT - top - bottom) - 7, 2, label.as_str())
        });
        times.chain(populations).chain([
            ((left + WIDTH - right) / 2, HEIGHT - 28, 1, self.titles[0].as_str()),
            (left, 10, 0, self.titles[1].as_str()),
        ])
    }

    /// Its only text is numbers and the two titles, so nothing needs escaping.
    pub fn write_svg(&self, colours: &Colours, out: &mut dyn Write) -> Result<()> {
        let [left, top, right, bottom] = MARGINS;
        let [background, live, edge] = [colours.background, colours.live, EDGE]
            .map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="15">"#
        )?;
        writeln!(out, r#"<rect width="100%" height="100%" fill="{background}"/>"#)?;
        writeln!(
            out,
            r#"<path d="M{left} {top}V{}H{}" fill="none" stroke="{edge}"/>"#,
            HEIGHT - bottom,
            WIDTH - right
        )?;
        for (x, y, halves, text) in self.labels() {
            writeln!(
                out,
                r#"<text x="{x}" y="{}" text-anchor="{}" fill="{edge}">{text}</text>"#,
                y + 13,
                ["start", "middle", "end"][halves]
            )?;
        }
        let pixel = |(x, y): &(f64, f64)| {
            format!(
                "{:.1},{:.1}",
                left as f64 + x * (WIDTH - left - right) as f64,
                top as f64 + (1.0 - y) * (HEIGHT - top - bottom) as f64
            )
        };
        let points = self.points.iter().map(pixel).collect::<Vec<_>>().join(" ");
        Ok(writeln!(
            out,
            r#"<polyline points="{points}" fill="none" stroke="{live}" stroke-width="2"/></svg>"#
        )?)
    }

    pub fn write_png(&self, colours: &Colours, out: &mut dyn Write) -> Result<()> {
        let [left, top, right, bottom] = MARGINS;
        let mut pixels = vec![0; WIDTH * HEIGHT];
        let mut fill = |x: usize, y: usize, width: usize, height: usize, index: u8| {
            pixels
                .chunks_mut(WIDTH)
                .skip(y)
                .take(height)
                .flat_map(|row| row.iter_mut().skip(x).take(width))
                .for_each(|pixel| *pixel = index);
        };
        fill(left - 1, top, 1, HEIGHT - top - bottom + 2, 1);
        fill(left, HEIGHT - bottom + 1, WIDTH - left - right, 1, 1);
        for (x, y, halves, text) in self.labels() {
            let start = x.saturating_sub(text.len() * 4 * FONT_SCALE * halves / 2);
            for (place, letter) in text.chars().enumerate() {
                let dots = FONT.iter().find(|(known, _)| *known == letter).map_or(0, |&(_, dots)| dots);
                for dot in (0..15).filter(|dot| dots >> (14 - dot) & 1 == 1) {
                    fill(
                        start + (4 * place + dot % 3) * FONT_SCALE,
                        y + dot / 3 * FONT_SCALE,
                        FONT_SCALE,
                        FONT_SCALE,
                        1,
                    );
                }
            }
        }
        self.trace(WIDTH - left - right, HEIGHT - top - bottom, |x, y| fill(left + x, top + y, 2, 2, 2));
        write_png(WIDTH, HEIGHT, [colours.background, EDGE, colours.live].concat(), &pixels, out)
    }
}
