//! The mouse and keys, as a sketch sees them.

use glam::DVec2;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum NamedKey {
    Space,
    Enter,
    Tab,
    Backspace,
    Delete,
    Escape,
    Left,
    Right,
    Up,
    Down,
    Home,
    End,
    PageUp,
    PageDown,
    Shift,
    Control,
    Alt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// Sketches see letters in lower case.
    Character(char),
    Named(NamedKey),
}

impl Key {
    pub(super) fn normalized(self) -> Self {
        match self {
            Self::Character(' ') => Self::Named(NamedKey::Space),
            Self::Character(c) => Self::Character(c.to_lowercase().next().unwrap_or(c)),
            named => named,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Character(c) => c.fmt(f),
            Self::Named(name) => name.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum MouseButton {
    Left,
    Right,
    Middle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// In the canvas's units.
    MouseMoved {
        x: f64,
        y: f64,
    },
    MousePressed(MouseButton),
    MouseReleased(MouseButton),
    /// In notches; away from the user is positive.
    MouseScrolled(f64),
    KeyPressed(Key),
    KeyReleased(Key),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mouse {
    pub position: DVec2,
    /// Where it was in the frame before.
    pub previous: DVec2,
    pub pressed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Input {
    pub mouse: Mouse,
    /// Where the latest drag began, and where it has got to.
    pub drag: Option<[DVec2; 2]>,
    /// Whether it began in this frame.
    pub just_pressed: bool,
    buttons: Vec<MouseButton>,
    keys: Vec<Key>,
}

/// Returns whether that changed anything.
fn set_held<T: PartialEq>(held: &mut Vec<T>, item: T, down: bool) -> bool {
    let was_down = held.contains(&item);
    held.retain(|other| *other != item);
    if down {
        held.push(item);
    }
    was_down != down
}

impl Input {
    pub fn begin_frame(&mut self) {
        (self.mouse.previous, self.just_pressed) = (self.mouse.position, false);
    }

    pub fn is_down(&self, key: Key) -> bool {
        self.keys.contains(&key.normalized())
    }

    /// Takes in an event, and returns the callback that it calls for, with its argument if it has one.
    pub fn apply(&mut self, event: Event) -> Option<(&'static str, Option<rhai::Dynamic>)> {
        match event {
            Event::MouseMoved { x, y } => {
                self.mouse.position = DVec2::new(x, y);
                self.drag.iter_mut().filter(|_| self.mouse.pressed).for_each(|[_, now]| *now = self.mouse.position);
                Some((if self.mouse.pressed { "mouse_dragged" } else { "mouse_moved" }, None))
            }
            Event::MousePressed(button) | Event::MouseReleased(button) => {
                let down = matches!(event, Event::MousePressed(_));
                let changed = set_held(&mut self.buttons, button, down);
                if down && !self.mouse.pressed {
                    (self.drag, self.just_pressed) = (Some([self.mouse.position; 2]), true);
                }
                self.mouse.pressed = !self.buttons.is_empty();
                changed
                    .then(|| (if down { "mouse_pressed" } else { "mouse_released" }, Some(button.to_string().into())))
            }
            Event::MouseScrolled(notches) => Some(("mouse_scrolled", Some(notches.into()))),
            Event::KeyPressed(key) | Event::KeyReleased(key) => {
                let (key, down) = (key.normalized(), matches!(event, Event::KeyPressed(_)));
                let changed = set_held(&mut self.keys, key, down);
                changed.then(|| (if down { "key_pressed" } else { "key_released" }, Some(key.to_string().into())))
            }
        }
    }
}
