//! An editor for the sketch's file, and the history of its versions.

mod code;
mod colors;
mod completion;
mod document;
#[cfg(fuzzing)]
pub mod fuzzing;
mod highlight;
mod history;
mod keeper;
mod numbers;
mod page;
mod strip;
mod tokens;
mod typing;

use super::theme;
use crate::{Location, Sketch};
use document::Conflict;
use egui::{
    Align, Area, Button, Color32, Context, CursorIcon, Frame, Id, Key, Label, Layout, Modifiers, Rect, RichText,
    ScrollArea, Sense, Ui, vec2,
};
use keeper::Keeper;
use std::path::PathBuf;
use std::time::Instant;

const USUAL_WIDTH: f32 = 560.0;
const NARROWEST: f32 = 200.0;

/// Give one to [`Overlay::editor`](super::Overlay::editor). It writes the sketch's file, and a `.history` folder beside it.
pub struct Editor {
    pub is_open: bool,
    pub shows_history: bool,
    keeper: Keeper,
    code: code::Code,
    strip: strip::Strip,
    width: f32,
    was_open: bool,
    /// Whether a drag has changed the text, to be saved when it ends.
    is_tweaking: bool,
    closing: Closing,
}

#[derive(PartialEq)]
enum Closing {
    NotAsked,
    Refused,
    Insisted,
}

impl Editor {
    /// It starts closed, unless there are unsaved edits from last time.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let keeper = Keeper::open(path.into());
        let (code, strip) = Default::default();
        Self {
            is_open: keeper.document.conflict.is_some(),
            shows_history: false,
            keeper,
            code,
            strip,
            width: USUAL_WIDTH,
            was_open: false,
            is_tweaking: false,
            closing: Closing::NotAsked,
        }
    }

    /// Keeps new versions and unsaved edits on disk, and returns when it next wants to. The overlay calls this as it
    /// is shown, so a host need do so only for a window that is not being drawn.
    pub fn keep_up(&mut self, sketch: &mut Sketch) -> Option<Instant> {
        let had_conflict = self.keeper.document.conflict.is_some();
        let due = self.keeper.keep_up(sketch);
        self.is_open |= self.keeper.document.conflict.is_some() && !had_conflict;
        due
    }

    /// Ask before closing the window. If unsaved edits cannot be kept, the editor says so, and this gives false.
    pub fn may_close(&mut self) -> bool {
        let is_safe = self.closing == Closing::Insisted || self.keeper.secure();
        if !is_safe {
            (self.closing, self.is_open) = (Closing::Refused, true);
        }
        is_safe
    }

    /// Whether the person has chosen to close the window all the same.
    pub fn insists_on_closing(&self) -> bool {
        self.closing == Closing::Insisted
    }

    /// Why versions are not being kept.
    pub fn history_problem(&self) -> Option<&str> {
        self.keeper.history.off.as_deref()
    }

    /// The points that it takes from the left of a window of this width.
    pub fn width_in(&self, window: f32) -> f32 {
        if self.is_open { self.width.min(window * 0.7) } else { 0.0 }
    }

    pub(super) fn is_unsaved(&self) -> bool {
        self.keeper.document.is_unsaved()
    }

    pub(super) fn show_line(&mut self, location: Location) {
        if location.file == self.keeper.document.path {
            (self.is_open, self.code.wanted_line) = (true, Some(location));
        }
    }

    /// Returns the part of the window that is left free.
    pub(super) fn show(&mut self, context: &Context, window: Rect, sketch: &mut Sketch) -> Rect {
        if let Some(due) = self.keep_up(sketch) {
            context.request_repaint_after(due.saturating_duration_since(Instant::now()));
        }
        let (area, room) = window.split_left_right_at_x(window.left() + self.width_in(window.width()));
        self.code.wants_focus |= !std::mem::replace(&mut self.was_open, self.is_open) && self.is_open;
        if self.is_open {
            Area::new(Id::unique("editor"))
                .fixed_pos(area.min)
                .constrain(false)
                .fade_in(false)
                .show(context, |ui| self.panel(ui, area, sketch));
        }
        if self.shows_history {
            return self.strip.show(context, room, &mut self.keeper, sketch);
        }
        self.strip.end_preview(sketch);
        room
    }

    fn panel(&mut self, ui: &mut Ui, area: Rect, sketch: &mut Sketch) {
        theme::restyle(ui.style_mut());
        ui.set_clip_rect(area);
        ui.set_min_size(area.size());
        ui.set_max_size(area.size());
        if ui.is_sizing_pass() {
            // The next key must find the field there, with the focus.
            return ui.ctx().request_discard("the editor has just opened");
        }
        ui.painter().rect_filled(area, 0, theme::WELL);
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut saves = bar(ui, theme::PANEL, |ui| self.header(ui));
        self.notices(ui, sketch);

        let (status, document) = (sketch.status(), &mut self.keeper.document);
        let problems = status
            .error
            .iter()
            .map(|error| (error, theme::ERROR))
            .chain(status.warnings.iter().map(|warning| (warning, theme::WARNING)));
        let problems: Vec<_> = problems
            .filter(|(problem, _)| {
                problem.location.as_ref().is_some_and(|at| at.file.file_name() == document.path.file_name())
            })
            .collect();
        if (document.unreadable.is_none() || document.is_unsaved())
            && ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| self.code.show(ui, &mut document.text, &problems))
                .inner
        {
            sketch.set_source(&document.text);
            self.strip.forget_preview();
            self.is_tweaking = true;
            ui.ctx().request_repaint();
        }
        // After the text, so that what was typed just before is in it.
        saves |= ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S));
        if saves || (self.is_tweaking && !ui.input(|input| input.pointer.any_down())) {
            self.is_tweaking = false;
            self.strip.forget_preview();
            self.keeper.save(sketch);
            ui.ctx().request_repaint();
        }

        let edge = ui
            .interact(area.with_min_x(area.right() - 3.0), Id::unique("editor's edge"), Sense::DRAG)
            .on_hover_and_drag_cursor(CursorIcon::ResizeColumn);
        if let Some(pointer) = edge.interact_pointer_pos().filter(|_| edge.dragged()) {
            self.width = (pointer.x - area.left()).max(NARROWEST);
        }
        ui.painter().vline(area.right() - 0.5, area.y_range(), (1.0, theme::EDGE));
    }

    /// Returns whether Save was clicked.
    fn header(&mut self, ui: &mut Ui) -> bool {
        let (name, is_unsaved) =
            (self.keeper.document.path.file_name().unwrap_or_default().display().to_string(), self.is_unsaved());
        let row =
            ui.allocate_ui_with_layout(vec2(ui.available_width(), 18.0), Layout::right_to_left(Align::Center), |ui| {
                self.is_open &= !ui.button("Hide").on_hover_text("F4").clicked();
                let saves = ui
                    .add(Button::new("Save").selected(is_unsaved))
                    .on_hover_text("Ctrl+S saves it and runs it")
                    .clicked();
                ui.label(theme::note(if is_unsaved { "not saved" } else { "" }));
                let name = Label::new(RichText::new(name).strong()).truncate();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(name).on_hover_text(self.keeper.document.path.display().to_string())
                });
                saves
            });
        row.inner
    }

    fn notices(&mut self, ui: &mut Ui, sketch: &mut Sketch) {
        let [amber, red] = [theme::WARNING, theme::ERROR].map(|color| theme::PANEL.lerp_to_gamma(color, 0.2));
        if let Some(conflict) = self.keeper.document.conflict {
            bar(ui, amber, |ui| {
                ui.strong(match conflict {
                    Conflict::ChangedOnDisk => "The file was changed elsewhere, and you have unsaved edits here.",
                    Conflict::Recovered => "These edits were not saved when the sketch was last closed.",
                });
                ui.horizontal_wrapped(|ui| {
                    if ui.button("Keep mine").clicked() {
                        self.keeper.keep_mine(sketch);
                    } else if ui.button("Use the file").clicked() {
                        self.keeper.use_the_file(sketch);
                    }
                    ui.label("The other text goes into History.");
                });
            });
        }
        let unreadable =
            self.keeper.document.unreadable.as_ref().map(|why| format!("This file cannot be edited here: {why}."));
        self.keeper.problem.iter().chain(&unreadable).for_each(|problem| _ = bar(ui, red, |ui| ui.strong(problem)));
        if self.closing == Closing::Refused && self.is_unsaved() {
            bar(ui, red, |ui| {
                ui.strong("The window is still open, because your edits cannot be kept in the sketch's folder.");
                ui.horizontal_wrapped(|ui| {
                    if ui.button("Copy the text").clicked() {
                        ui.ctx().copy_text(self.keeper.document.text.clone());
                    }
                    if ui.button("Close anyway").clicked() {
                        self.closing = Closing::Insisted;
                    }
                });
            });
        }
    }
}

fn bar<R>(ui: &mut Ui, fill: Color32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let shown = Frame::new().fill(fill).inner_margin(8).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 5.0;
        contents(ui)
    });
    shown.inner
}
