//! The egui panel over a running sketch. It uses only the public API.

mod capture;
mod graph;
mod meshes;
mod names;
mod problems;
mod theme;

pub use capture::Capture;

use crate::{Sketch, State};
use egui::{Align, Align2, CollapsingHeader, Layout, RichText, ScrollArea, Ui};
use graph::Graph;
use std::time::Duration;

const WIDTH: f32 = 296.0;
/// In a narrower window the panel would hide most of the picture, so it starts folded.
const ROOMY: f32 = 640.0;

/// Shows a sketch's timing, uploads, wireframes, output and errors, and lets people pause it.
#[derive(Default)]
pub struct Overlay {
    /// Hides the panel. Errors and stuck loops still show.
    pub hidden: bool,
    /// `None` if the host offers neither screenshots nor recordings.
    pub capture: Option<Capture>,
    /// `None` until someone chooses.
    folded: Option<bool>,
    graph: Graph,
    problems: problems::Problems,
}

impl Overlay {
    pub fn show(&mut self, context: &egui::Context, sketch: &mut Sketch) {
        self.graph.record(sketch.stats(), context.input(|input| input.time));
        if sketch.is_busy() {
            // Nothing else would bring the notice of a stuck loop, or its prints, to the screen.
            context.request_repaint_after(Duration::from_millis(100));
        }
        let room = self.problems.show(context, sketch);
        let size = egui::vec2(WIDTH, room.height() - 42.0);
        if self.hidden || size.y < 20.0 {
            return;
        }
        let folded = self.folded.unwrap_or(room.width() < ROOMY);
        theme::card(context, "panel", Align2::RIGHT_TOP, size, theme::EDGE, |ui| {
            self.header(ui, sketch, folded);
            if !folded {
                self.body(ui, sketch);
            }
        });
    }

    fn header(&mut self, ui: &mut Ui, sketch: &mut Sketch, folded: bool) {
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
                if ui.button(if folded { "More" } else { "Less" }).on_hover_text("F1 hides the panel").clicked() {
                    self.folded = Some(!folded);
                }
                if ui.button("Restart").on_hover_text("Start over with fresh state").clicked() {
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

    fn body(&mut self, ui: &mut Ui, sketch: &mut Sketch) {
        self.capture.iter_mut().for_each(|capture| capture.show(ui));
        self.graph.show(ui);
        meshes::totals(ui, sketch);
        if !sketch.status().warnings.is_empty() {
            section(ui, "Warnings", |ui| problems::warnings(ui, &sketch.status().warnings));
        }
        if !sketch.status().meshes.is_empty() {
            section(ui, "Meshes", |ui| meshes::rows(ui, sketch));
        }
        if !sketch.status().native_functions.is_empty() {
            section(ui, "Functions", |ui| names::native(ui, &sketch.status().native_functions));
        }
        if let Some(reload) = &sketch.status().reload {
            section(ui, "Last save", |ui| names::reload(ui, reload));
        }
        if !sketch.printed().is_empty() {
            section(ui, "Console", |ui| console(ui, &sketch.printed().lines()));
        }
    }
}

fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.separator();
    CollapsingHeader::new(RichText::new(title).strong()).default_open(true).show_unindented(ui, contents);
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
