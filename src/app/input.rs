//! Turns the window's events into the sketch's.

use egui::{Pos2, Rect};
use kiln_live::{Event, Key, MouseButton, NamedKey, Sketch};
use std::collections::HashMap;
use winit::event::{KeyEvent, MouseScrollDelta, WindowEvent};
use winit::keyboard::{self, PhysicalKey};

const PIXELS_PER_NOTCH: f64 = 50.0;

#[derive(Default)]
pub struct Input {
    /// In the window's pixels.
    pointer: Option<Pos2>,
    /// The last position that the sketch was given.
    told: Option<Event>,
    /// Those that went down on the picture, not on the overlay.
    buttons: Vec<MouseButton>,
    /// A key must come up as what it went down as, though Shift may have changed since.
    keys: HashMap<PhysicalKey, Key>,
    has_command: bool,
    /// Set from a click on the overlay until it is next drawn, when a field may turn out to have the keys.
    pub focus_may_move: bool,
}

impl Input {
    fn is_typing(&self, egui: &egui::Context) -> bool {
        self.focus_may_move || egui.text_edit_focused()
    }

    /// Most keys are not, since Tab and Space would press its buttons.
    pub fn is_for_overlay(&self, event: &WindowEvent, egui: &egui::Context) -> bool {
        let WindowEvent::KeyboardInput { event, .. } = event else { return true };
        self.is_typing(egui)
            || !event.state.is_pressed()
            || (self.has_command && matches!(event.logical_key, keyboard::Key::Character(_)))
    }

    pub fn forward(&mut self, event: &WindowEvent, egui: &egui::Context, sketch: &mut Sketch) {
        let on_overlay = self.pointer.is_some_and(|pointer| {
            let layer = egui.layer_id_at(pointer / egui.pixels_per_point());
            layer.is_some_and(|layer| layer.order != egui::Order::Background)
        });
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = Some(Pos2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let button = match button {
                    winit::event::MouseButton::Left => MouseButton::Left,
                    winit::event::MouseButton::Right => MouseButton::Right,
                    winit::event::MouseButton::Middle => MouseButton::Middle,
                    _ => return,
                };
                if !state.is_pressed() {
                    self.buttons
                        .extract_if(.., |held| *held == button)
                        .for_each(|held| sketch.send(Event::MouseReleased(held)));
                } else if !on_overlay {
                    self.buttons.push(button);
                    sketch.send(Event::MousePressed(button));
                } else {
                    self.focus_may_move = true;
                }
            }
            WindowEvent::MouseWheel { delta, .. } if !on_overlay => sketch.send(Event::MouseScrolled(match delta {
                MouseScrollDelta::LineDelta(_, notches) => f64::from(*notches),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
            })),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.key(event, *is_synthetic || self.is_typing(egui), sketch)
            }
            WindowEvent::ModifiersChanged(keys) => {
                self.has_command = keys.state().control_key() || keys.state().super_key()
            }
            // The release of anything that is held will go to another window.
            WindowEvent::Focused(false) => {
                self.keys.drain().for_each(|(_, key)| sketch.send(Event::KeyReleased(key)));
                self.buttons.drain(..).for_each(|button| sketch.send(Event::MouseReleased(button)));
            }
            _ => {}
        }
    }

    /// Tells the sketch if the pointer has moved over the picture, or the picture under the pointer.
    pub fn track(&mut self, picture: Rect, sketch: &mut Sketch) {
        let Some(pointer) = self.pointer.filter(|_| picture.is_positive()) else { return };
        let at = (pointer - picture.min) / picture.size() * egui::Vec2::from(sketch.status().canvas_size);
        // Rounded, so that float error does not turn 100 into 99.99999.
        let [x, y] = [at.x, at.y].map(|axis| (f64::from(axis) * 256.0).round() / 256.0);
        let moved = Event::MouseMoved { x, y };
        if self.told.replace(moved) != Some(moved) {
            sketch.send(moved);
        }
    }

    /// A press is ignored if it is typed into a field, or if the key was already down, as the Alt of Alt+Tab is.
    fn key(&mut self, event: &KeyEvent, ignores_press: bool, sketch: &mut Sketch) {
        if !event.state.is_pressed() {
            if let Some(key) = self.keys.remove(&event.physical_key) {
                sketch.send(Event::KeyReleased(key));
            }
        } else if let Some(key) = translate(&event.logical_key).filter(|_| !event.repeat && !ignores_press) {
            self.keys.insert(event.physical_key, key);
            sketch.send(Event::KeyPressed(key));
        }
    }
}

fn translate(key: &keyboard::Key) -> Option<Key> {
    use keyboard::NamedKey as Winit;
    let named = match key {
        keyboard::Key::Character(text) => return text.chars().next().map(Key::Character),
        keyboard::Key::Named(named) => named,
        _ => return None,
    };
    Some(Key::Named(match named {
        Winit::Space => NamedKey::Space,
        Winit::Enter => NamedKey::Enter,
        Winit::Tab => NamedKey::Tab,
        Winit::Backspace => NamedKey::Backspace,
        Winit::Delete => NamedKey::Delete,
        Winit::Escape => NamedKey::Escape,
        Winit::ArrowLeft => NamedKey::Left,
        Winit::ArrowRight => NamedKey::Right,
        Winit::ArrowUp => NamedKey::Up,
        Winit::ArrowDown => NamedKey::Down,
        Winit::Home => NamedKey::Home,
        Winit::End => NamedKey::End,
        Winit::PageUp => NamedKey::PageUp,
        Winit::PageDown => NamedKey::PageDown,
        Winit::Shift => NamedKey::Shift,
        Winit::Control => NamedKey::Control,
        Winit::Alt => NamedKey::Alt,
        _ => return None,
    }))
}
