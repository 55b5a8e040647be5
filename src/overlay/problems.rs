//! The card at the bottom that shows an error, or a loop that does not end.

use super::theme;
use crate::{Diagnostic, Location, Sketch, State};
use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Align2, Color32, Context, FontId, Frame, Id, Label, Layout, Rect, RichText, Stroke, Ui};

const SIZE: egui::Vec2 = egui::vec2(720.0, 400.0);
const MOST_CALLS: usize = 5;

#[derive(Default)]
pub struct Problems {
    /// The number of the error that was closed.
    dismissed: u64,
}

impl Problems {
    /// Returns the part of the window that is left free.
    pub fn show(&mut self, context: &Context, id: Id, mut room: Rect, sketch: &mut Sketch) -> Rect {
        let status = sketch.status();
        let card = if let Some(location) = sketch.stuck_at() {
            theme::card(context, id.with("stuck"), (room, Align2::CENTER_BOTTOM), SIZE, theme::WARNING, |ui| {
                headline(ui, "This has been running for more than a second", theme::WARNING);
                source_line(ui, &location, theme::WARNING);
                footer(ui, "Save a fix, or stop it.", |ui| {
                    if ui.button("Stop").clicked() {
                        sketch.stop();
                    }
                });
            })
        } else if let Some(error) = status.error.clone().filter(|_| status.error_count != self.dismissed) {
            let (count, halted) = (status.error_count, status.state == State::Halted);
            theme::card(context, id.with("error"), (room, Align2::CENTER_BOTTOM), SIZE, theme::ERROR, |ui| {
                headline(ui, &error.message, theme::ERROR);
                if let Some(location) = &error.location {
                    source_line(ui, location, theme::ERROR);
                }
                if let Some(cure) = &error.cure {
                    ui.add(Label::new(cure).wrap());
                }
                for call in error.calls.iter().take(MOST_CALLS) {
                    ui.add(Label::new(theme::note(call.to_string())).truncate());
                }
                let situation =
                    if halted { "Save a fix to carry on." } else { "The last version that worked is still running." };
                footer(ui, situation, |ui| {
                    if ui.button("Close").clicked() {
                        self.dismissed = count;
                    }
                    if ui.button("Restart with fresh state").on_hover_text("F5").clicked() {
                        sketch.restart();
                    }
                });
            })
        } else {
            return room;
        };
        room.max.y = card.top();
        room
    }
}

pub fn warnings(ui: &mut Ui, warnings: &[Diagnostic]) {
    for warning in warnings {
        let line = warning.location.as_ref().map(|location| format!("Line {}: ", location.line)).unwrap_or_default();
        ui.add(Label::new(RichText::new(line + warning.message.as_str()).color(theme::WARNING)).wrap());
        warning.cure.iter().for_each(|cure| _ = ui.add(Label::new(theme::note(cure)).wrap()));
    }
}

fn headline(ui: &mut Ui, text: &str, color: Color32) {
    ui.add(Label::new(RichText::new(text).size(15.0).color(color)).wrap());
}

/// The line of code, with the word at the column picked out.
fn source_line(ui: &mut Ui, location: &Location, color: Color32) {
    ui.add(Label::new(theme::note(location.to_string())).truncate());
    let (mut excerpt, before) = location.excerpt();
    // The fault may be something missing from the end of the line.
    excerpt.push(' ');
    let start = excerpt.char_indices().nth(before).map_or(excerpt.len() - 1, |(at, _)| at);
    let (head, rest) = excerpt.split_at(start);
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(0);
    let (marked, tail) = rest.split_at(rest.ceil_char_boundary(word.max(1)));

    let plain = |color| TextFormat::simple(FontId::monospace(13.0), color);
    let mut job = LayoutJob::default();
    job.append(&format!("{}  ", location.line), 0.0, plain(theme::FAINT));
    job.append(head, 0.0, plain(theme::TEXT));
    job.append(marked, 0.0, TextFormat { underline: Stroke::new(1.5, color), ..plain(color) });
    job.append(tail, 0.0, plain(theme::TEXT));
    Frame::new().fill(theme::WELL).corner_radius(4).inner_margin(7).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(job).wrap());
    });
}

fn footer(ui: &mut Ui, situation: &str, buttons: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            buttons(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(theme::note(situation)).truncate())
            });
        });
    });
}
