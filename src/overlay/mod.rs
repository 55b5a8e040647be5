//! The egui panel over a running sketch. It uses only the public API.

mod capture;
mod controls;
mod costs;
mod editor;
mod graph;
mod meshes;
mod names;
mod problems;
mod theme;

pub use capture::Capture;
pub use editor::Editor;
#[cfg(fuzzing)]
pub use editor::fuzzing::fuzz_editor;

use crate::{Inspect, Sketch, State};
use egui::{Align, Align2, Button, CollapsingHeader, Id, Layout, RichText, ScrollArea, Ui};
use graph::Graph;
use std::time::Duration;

const WIDTH: f32 = 296.0;
/// In a narrower window the panel would hide most of the picture, so it shows only its header and the controls.
const ROOMY: f32 = 480.0;

/// Shows a sketch's controls, timing, uploads, wireframes, output and errors, and lets people pause it.
#[derive(Default)]
pub struct Overlay {
    /// Hides the panel. Errors and stuck loops still show.
    pub hidden: bool,
    /// `None` if the host offers neither screenshots nor recordings.
    pub capture: Option<Capture>,
    /// `None` offers neither editing nor history.
    pub editor: Option<Editor>,
    /// Whether the window should fill the screen, for the host to follow. `None` offers neither that nor text zoom.
    pub full_screen: Option<bool>,
    /// Whether the panel shows the graph, the meshes and the other details.
    pub unfolded: bool,
    graph: Graph,
    problems: problems::Problems,
}

impl Overlay {
    /// Over the whole window.
    pub fn show(&mut self, context: &egui::Context, sketch: &mut Sketch) {
        self.show_in(context, Id::unique("overlay"), context.content_rect(), sketch);
    }

    /// Over a widget of the host's, such as the image that shows the sketch. Each sketch needs an overlay of its own.
    pub fn show_over(&mut self, widget: &egui::Response, sketch: &mut Sketch) {
        self.show_in(&widget.ctx, widget.id, widget.rect, sketch);
    }

    fn show_in(&mut self, context: &egui::Context, id: Id, area: egui::Rect, sketch: &mut Sketch) {
        self.graph.record(sketch.stats(), context.input(|input| input.time));
        if sketch.is_busy() {
            // Nothing else would bring the notice of a stuck loop, or its prints, to the screen.
            context.request_repaint_after(Duration::from_millis(100));
        }
        let room = self.editor.as_mut().map_or(area, |editor| editor.show(context, area, sketch));
        let room = self.problems.show(context, id, room, sketch);
        let (size, mut wanted) = (egui::vec2(WIDTH, room.height() - 42.0), Inspect::default());
        if !self.hidden && size.y >= 20.0 {
            theme::card(context, id.with("panel"), (room, Align2::RIGHT_TOP), size, theme::EDGE, |ui| {
                self.header(ui, sketch);
                wanted = self.body(ui, sketch, room.width() >= ROOMY);
            });
        }
        sketch.inspect(wanted);
        if !context.input(|input| input.pointer.any_down()) {
            sketch.store_params();
        }
    }

    fn header(&mut self, ui: &mut Ui, sketch: &mut Sketch) {
        let (color, text) = match sketch.status().state {
            _ if sketch.stuck_at().is_some() => (theme::WARNING, "busy".to_owned()),
            State::Starting => (theme::FAINT, "starting".to_owned()),
            State::Halted => (theme::ERROR, "stopped".to_owned()),
            State::Still => (theme::GOOD, "still".to_owned()),
            _ if self.capture.as_ref().is_some_and(|capture| capture.is_recording) => (theme::ERROR, "rec".to_owned()),
            State::Running if sketch.is_paused() => (theme::WARNING, "paused".to_owned()),
            State::Running => (theme::GOOD, format!("{:.0} fps", self.graph.frames_per_second())),
        };
        ui.horizontal(|ui| {
            theme::dot(ui, color);
            ui.label(RichText::new(text).strong());
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button(if self.unfolded { "Less" } else { "More" }).on_hover_text("F1 hides the panel").clicked()
                {
                    self.unfolded ^= true;
                }
                if ui.button("Restart").on_hover_text("Start over with fresh state (F5)").clicked() {
                    sketch.restart();
                }
                if ui.button("Step").on_hover_text("Run one frame").clicked() {
                    sketch.step();
                }
                if ui.button(if sketch.is_paused() { "Play" } else { "Pause" }).clicked() {
                    sketch.set_paused(!sketch.is_paused());
                }
            });
        });
    }

    fn tools(&mut self, ui: &mut Ui) {
        if self.editor.is_none() && self.capture.is_none() && self.full_screen.is_none() {
            return;
        }
        ui.horizontal(|ui| {
            if let Some(editor) = &mut self.editor {
                let label = RichText::new("Edit").color(if editor.is_unsaved() { theme::WARNING } else { theme::TEXT });
                editor.is_open ^= ui.add(Button::new(label).selected(editor.is_open)).on_hover_text("F4").clicked();
                editor.shows_history ^= ui.add(Button::new("History").selected(editor.shows_history)).clicked();
            }
            self.capture.iter_mut().for_each(|capture| capture.show(ui));
            if let Some(full_screen) = &mut self.full_screen {
                ui.menu_button("View", |ui| {
                    ui.checkbox(full_screen, "Full screen (F11)");
                    egui::gui_zoom::zoom_menu_buttons(ui);
                });
            }
        });
        let notes = [
            self.capture.as_ref().map(|capture| capture.note.as_str()),
            self.editor.as_ref().and_then(Editor::history_problem),
        ];
        notes.into_iter().flatten().filter(|note| !note.is_empty()).for_each(|note| _ = ui.label(theme::note(note)));
    }

    /// Returns what the sections that are open need to know.
    fn body(&mut self, ui: &mut Ui, sketch: &mut Sketch, is_roomy: bool) -> Inspect {
        let is_full = is_roomy || self.unfolded;
        if is_full {
            self.tools(ui);
        }
        if !sketch.status().params.is_empty() {
            section(ui, "Controls", |ui| controls::show(ui, sketch));
        }
        if is_full && !sketch.status().warnings.is_empty() {
            section(ui, "Warnings", |ui| problems::warnings(ui, &sketch.status().warnings));
        }
        let wanted = if self.unfolded { self.details(ui, sketch) } else { Inspect::default() };
        if is_roomy && !self.unfolded {
            meshes::in_brief(ui, sketch.stats());
        }
        if is_full && !sketch.printed().is_empty() {
            section(ui, "Console", |ui| console(ui, &sketch.printed().lines()));
        }
        wanted
    }

    fn details(&mut self, ui: &mut Ui, sketch: &mut Sketch) -> Inspect {
        ui.separator();
        self.graph.show(ui);
        meshes::totals(ui, sketch);
        let variables = closed_section(ui, "Variables", |ui| names::variables(ui, &sketch.status().variables));
        let costs = closed_section(ui, "Why is it slow?", |ui| {
            if let Some((line, editor)) = costs::show(ui, sketch.status().costs.as_deref()).zip(self.editor.as_mut()) {
                editor.show_line(line);
            }
            if !sketch.status().native_functions.is_empty() {
                names::native(ui, &sketch.status().native_functions);
            }
        });
        if !sketch.status().meshes.is_empty() {
            section(ui, "Meshes", |ui| meshes::rows(ui, sketch));
        }
        if let Some(reload) = &sketch.status().reload {
            section(ui, "Last save", |ui| names::reload(ui, reload));
        }
        Inspect { variables, costs }
    }
}

fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.separator();
    CollapsingHeader::new(RichText::new(title).strong()).default_open(true).show_unindented(ui, contents);
}

/// Returns whether it has been opened.
fn closed_section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) -> bool {
    ui.separator();
    CollapsingHeader::new(RichText::new(title).strong()).show_unindented(ui, contents).body_returned.is_some()
}

fn console(ui: &mut Ui, lines: &[String]) {
    ui.spacing_mut().item_spacing.y = 1.0;
    let line_height = ui.text_style_height(&egui::TextStyle::Monospace);
    let area =
        ScrollArea::both().id_salt("console").max_height(110.0).min_scrolled_height(110.0).auto_shrink([false, true]);
    area.stick_to_bottom(true).show_rows(ui, line_height, lines.len(), |ui, shown| {
        for line in &lines[shown] {
            ui.add(egui::Label::new(RichText::new(line).monospace()).extend());
        }
    });
}
