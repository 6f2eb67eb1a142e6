//! Scenes as PNG pictures and GIF animations.

use std::io::Write;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::framing::{self, Framing};
use super::scene::{Dot, Scene};
use super::theme::{BORN, DIED, EDGE, Rgb, Theme};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::world::Viewport;

/// The palette: these four, then the shades of live dots.
const BACKGROUND: u8 = 0;
const EDGE_INDEX: u8 = 1;
const BORN_INDEX: u8 = 2;
const DIED_INDEX: u8 = 3;
const FIRST_SHADE: u8 = 4;
const SHADES: u8 = 28;

/// From this many pixels to a dot, cells are drawn apart.
const GRID_SCALE: usize = 5;

/// Browsers play a faster GIF at 10 frames a second.
pub const MAX_GIF_FRAME_RATE: u64 = 50;

pub const DEFAULT_IMAGE_SIZE: (usize, usize) = (960, 720);

/// Pixels to a cell: around a given place, and at most in a picture of no given size.
const CLOSE_SCALE: usize = 8;
const MAX_SCALE: usize = 20;

/// The pixels kept free around the dots, for edges.
const MARGIN: usize = 4;

/// The size of an image, and of the dots in it.
#[derive(Clone, Copy, Debug)]
pub struct ImageLayout {
    pub width: usize,
    pub height: usize,
    /// Pixels to a dot, each way.
    pub scale: usize,
    /// The dots of the viewport, which lies in the middle of the image.
    pub dots: (usize, usize),
    pub theme: &'static Theme,
}

impl ImageLayout {
    /// Where to look and how large to draw. Without a `size`, the image is as large as `subject` needs.
    pub fn fit(
        framing: &Framing,
        subject: &Rect,
        size: Option<(usize, usize)>,
        theme: &'static Theme,
    ) -> (Viewport, Self) {
        let (width, height) = size.unwrap_or(DEFAULT_IMAGE_SIZE);
        let room = [width, height].map(|pixels| pixels.saturating_sub(2 * MARGIN).max(1));
        let fitting = |pixels: usize, cells: &BigUint| {
            cells.to_usize().map_or(0, |cells| pixels / cells.saturating_add(2))
        };
        let scale = match framing.zoom.as_ref().map(|zoom| zoom.bits() > 1) {
            Some(true) => 1,
            _ if framing.centre.is_some() => CLOSE_SCALE,
            _ => fitting(room[0], &subject.width)
                .min(fitting(room[1], &subject.height))
                .clamp(1, if size.is_some() { usize::MAX } else { MAX_SCALE }),
        };
        let mut view = framing.viewport(subject, ((room[0] / scale).max(1), (room[1] / scale).max(1)));
        if size.is_none() && framing.centre.is_none() {
            view = framing::tightened(&view, subject);
        }
        let (width, height) =
            size.unwrap_or((view.width * scale + 2 * MARGIN, view.height * scale + 2 * MARGIN));
        let layout = Self { width, height, scale, dots: (view.width, view.height), theme };
        (view, layout)
    }

    fn palette(&self) -> Vec<u8> {
        let colours = &self.theme.colours;
        let shades = (0..SHADES).map(|shade| colours.shaded(f64::from(shade) / f64::from(SHADES - 1)));
        let fixed: [Rgb; FIRST_SHADE as usize] = [colours.background, EDGE, BORN, DIED];
        fixed.into_iter().chain(shades).flatten().collect()
    }

    fn pixels(&self, scene: &Scene) -> Vec<u8> {
        let mut pixels = vec![BACKGROUND; self.width * self.height];
        let mut fill = |left: usize, top: usize, width: usize, height: usize, index: u8| {
            for row in pixels.chunks_mut(self.width).skip(top).take(height) {
                row.iter_mut().skip(left).take(width).for_each(|pixel| *pixel = index);
            }
        };
        let left = self.width.saturating_sub(self.dots.0 * self.scale) / 2 + scene.inset.0 * self.scale;
        let top = self.height.saturating_sub(self.dots.1 * self.scale) / 2 + scene.inset.1 * self.scale;
        let (width, height, border) =
            (scene.view.width * self.scale, scene.view.height * self.scale, scene.border);
        let (outer_left, outer_top) = (left.saturating_sub(1), top.saturating_sub(1));
        let edges = [
            (border.left, outer_left, outer_top, 1, height + 2),
            (border.right, left + width, outer_top, 1, height + 2),
            (border.top, outer_left, outer_top, width + 2, 1),
            (border.bottom, outer_left, top + height, width + 2, 1),
        ];
        for (_, x, y, width, height) in edges.into_iter().filter(|edge| edge.0) {
            fill(x, y, width, height, EDGE_INDEX);
        }
        let side = self.scale - usize::from(self.scale >= GRID_SCALE);
        for y in 0..scene.view.height {
            for x in 0..scene.view.width {
                let index = match scene.dot(x, y) {
                    Dot::Dead => continue,
                    Dot::Born => BORN_INDEX,
                    Dot::Died => DIED_INDEX,
                    Dot::Dimmed => EDGE_INDEX,
                    Dot::Live(shade) => FIRST_SHADE + (shade * f64::from(SHADES - 1)).round() as u8,
                };
                fill(left + x * self.scale, top + y * self.scale, side, side, index);
            }
        }
        pixels
    }

    pub fn write_png(&self, scene: &Scene, out: &mut dyn Write) -> Result<()> {
        write_png(self.width, self.height, self.palette(), &self.pixels(scene), out)
    }

    /// Writes frames until `next` has no more. `frame_rate` is at most [`MAX_GIF_FRAME_RATE`].
    pub fn write_gif(
        &self,
        frame_rate: u64,
        mut next: impl FnMut() -> Result<Option<Scene>>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let (width, height) = (self.width as u16, self.height as u16);
        let mut encoder = gif::Encoder::new(out, width, height, &self.palette()).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        // Delays are whole hundredths of a second, so each frame ends at the one nearest its due time.
        let hundredths_at = |frames: u64| (100 * frames + frame_rate / 2) / frame_rate;
        for number in 0.. {
            let Some(scene) = next()? else { break };
            let delay = (hundredths_at(number + 1) - hundredths_at(number)) as u16;
            let frame = gif::Frame {
                width,
                height,
                delay,
                buffer: self.pixels(&scene).into(),
                ..gif::Frame::default()
            };
            encoder.write_frame(&frame).map_err(failed)?;
        }
        encoder.into_inner().map(drop).map_err(failed)
    }
}

/// `palette` holds red, green and blue for each index in `pixels`.
pub fn write_png(
    width: usize,
    height: usize,
    palette: Vec<u8>,
    pixels: &[u8],
    out: &mut dyn Write,
) -> Result<()> {
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette);
    let mut writer = encoder.write_header().map_err(failed)?;
    writer.write_image_data(pixels).and_then(|()| writer.finish()).map_err(failed)
}

/// Both encoders pass on the system's message for a failed write.
fn failed(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    std::io::Error::other(error).into()
}
