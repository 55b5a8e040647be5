//! The window's size, and the part of it that the picture has.

use egui::{Rect, Vec2, pos2, vec2};
use kiln_live::{Status, Viewport};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::window::{Fullscreen, Window};

#[derive(Default)]
pub struct Room {
    /// The pixels at the left that the editor has.
    pub inset: f32,
    /// The fixed size that the window was last fitted to.
    fitted_to: Option<[f32; 2]>,
    /// The pixels that the window was widened by for the editor, if that is open.
    widened: Option<f32>,
    is_full_screen: bool,
}

fn size_of(window: &Window) -> Vec2 {
    vec2(window.inner_size().width as f32, window.inner_size().height as f32)
}

/// The most that the window may take of its display, in pixels.
fn most(window: &Window, share: f32) -> Vec2 {
    let size = window.current_monitor().map(|monitor| monitor.size()).filter(|size| size.width > 1);
    size.map_or(Vec2::INFINITY, |size| vec2(size.width as f32, size.height as f32) * share)
}

impl Room {
    fn free(&self, window: &Window) -> Rect {
        Rect::from_min_max(pos2(self.inset, 0.0), size_of(window).to_pos2())
    }

    /// A minimised window can report no size.
    pub fn viewport(&self, window: &Window) -> Option<Viewport> {
        let free = Some(self.free(window)).filter(Rect::is_positive)?;
        Some(Viewport { width: free.width() as u32, height: free.height() as u32, scale: window.scale_factor() as f32 })
    }

    /// Where the canvas lies, in the window's pixels.
    pub fn picture_area(&self, window: &Window, status: &Status) -> Rect {
        let (canvas, free) = (Vec2::from(status.canvas_size), self.free(window));
        let scale = if status.fixed_size { (free.size() / canvas).min_elem() } else { window.scale_factor() as f32 };
        let size = (canvas * scale).round();
        let margin = if status.fixed_size { ((free.size() - size) / 2.0).floor() } else { Vec2::ZERO };
        Rect::from_min_size(free.min + margin, size)
    }

    /// Only a change to the sketch's `size`, or to whether the editor is open, moves the window, so one that was
    /// resized stays so. `editor` is its width in pixels. Returns whether the size has changed with no event to follow.
    pub fn fit(&mut self, window: &Window, status: &Status, editor: Option<f32>) -> bool {
        let has_new_size = status.fixed_size && self.fitted_to.replace(status.canvas_size) != Some(status.canvas_size);
        if !has_new_size && editor.is_some() == self.widened.is_some() {
            return false;
        }
        let mut alone = size_of(window) - vec2(self.widened.unwrap_or(0.0), 0.0);
        if has_new_size {
            let canvas = Vec2::from(status.canvas_size) * window.scale_factor() as f32;
            alone = canvas * (most(window, 0.9) / canvas).min_elem().min(1.0);
        }
        let may_move = !window.is_maximized() && !self.is_full_screen;
        let spare = if may_move { (most(window, 1.0).x - alone.x).max(0.0) } else { 0.0 };
        self.widened = editor.map(|width| width.min(spare));
        let wanted = (alone + vec2(self.widened.unwrap_or(0.0), 0.0)).max(Vec2::ONE);
        if let Some((monitor, at)) = window.current_monitor().zip(window.outer_position().ok()).filter(|_| may_move) {
            let furthest = monitor.position().x + (most(window, 1.0).x - wanted.x).max(0.0) as i32;
            if editor.is_some() && at.x > furthest {
                window.set_outer_position(PhysicalPosition::new(furthest, at.y));
            }
        }
        may_move && window.request_inner_size(PhysicalSize::new(wanted.x, wanted.y)).is_some()
    }

    pub fn fill_screen(&mut self, window: &Window, fills: bool) {
        if std::mem::replace(&mut self.is_full_screen, fills) != fills {
            window.set_fullscreen(fills.then_some(Fullscreen::Borderless(None)));
        }
    }
}
