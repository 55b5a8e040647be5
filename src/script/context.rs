use super::{Console, Input, Program, Random};
use crate::canvas::Canvas;
use glam::Vec2;
use rhai::Position;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    pub frame: i64,
    pub time: f64,
    pub dt: f64,
}

/// Everything outside the script that its calls can read or change.
pub struct Context {
    pub canvas: Canvas,
    pub clock: Clock,
    pub input: Input,
    pub random: Random,
    pub console: Console,
    pub program: Rc<Program>,
    pub in_set_up: bool,
    /// Where the running built-in function was called from.
    pub call_site: Position,
    /// The window's size, once the script has read it as `width` or `height`.
    pub window_size_read: Option<Vec2>,
}

impl Context {
    pub fn new(canvas: Canvas, console: Console, seed: u64) -> Self {
        Self {
            canvas,
            clock: Clock::default(),
            input: Input::default(),
            random: Random::new(seed),
            console,
            program: Rc::default(),
            in_set_up: false,
            call_site: Position::NONE,
            window_size_read: None,
        }
    }

    pub fn read_size(&mut self) -> Vec2 {
        let size = self.canvas.view().size;
        if self.canvas.settings.fixed_size.is_none() {
            self.window_size_read = Some(size);
        }
        size
    }
}
