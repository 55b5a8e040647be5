//! The row of earlier versions, to look at and to restore.

use super::history::Version;
use super::keeper::Keeper;
use crate::Sketch;
use crate::overlay::meshes::counted;
use crate::overlay::theme;
use egui::{
    Align2, ColorImage, Context, FontId, Image, Rect, ScrollArea, Sense, StrokeKind, TextureHandle, Ui, WidgetInfo,
    vec2,
};
use foldhash::HashMap;

const THUMBNAIL: egui::Vec2 = vec2(104.0, 78.0);

#[derive(Default)]
pub struct Strip {
    /// The number and the text of the version that runs in place of the file.
    previewed: Option<(u64, String)>,
    was_running_preview: bool,
    thumbnails: HashMap<u64, TextureHandle>,
}

fn age(version: &Version) -> String {
    match version.kept_at.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..1440 => format!("{} ago", counted(minutes / 60, "hour", "hours")),
        minutes => format!("{} ago", counted(minutes / 1440, "day", "days")),
    }
}

impl Strip {
    /// Returns the part of the room that is left free.
    pub fn show(&mut self, context: &Context, room: Rect, keeper: &mut Keeper, sketch: &mut Sketch) -> Rect {
        // A save from outside has taken over.
        if std::mem::replace(&mut self.was_running_preview, sketch.status().is_preview) && !sketch.status().is_preview {
            self.forget_preview();
        }
        let card = theme::card(
            context,
            egui::Id::unique("history"),
            (room, Align2::CENTER_BOTTOM),
            vec2(room.width(), 200.0),
            theme::EDGE,
            |ui| {
                ui.horizontal_wrapped(|ui| self.header(ui, keeper, sketch));
                let mut clicked = None;
                ScrollArea::horizontal().auto_shrink([false, true]).show(ui, |ui| {
                    ui.horizontal(|ui| {
                        keeper
                            .history
                            .versions
                            .iter()
                            .rev()
                            .for_each(|version| clicked = self.entry(ui, version).then_some(version).or(clicked))
                    });
                });
                if let Some(version) = clicked {
                    match version.text() {
                        Ok(text) => sketch.preview(&self.previewed.insert((version.number, text)).1),
                        Err(error) => {
                            keeper.problem = Some(format!("Version {} cannot be read: {error}.", version.number))
                        }
                    }
                }
            },
        );
        self.thumbnails
            .retain(|number, _| keeper.history.versions.first().is_some_and(|oldest| *number >= oldest.number));
        room.with_max_y(card.top())
    }

    fn header(&mut self, ui: &mut Ui, keeper: &mut Keeper, sketch: &mut Sketch) {
        match &self.previewed {
            None => _ = ui.label(theme::note("Each save that ran, newest first. Click one to see it run.")),
            Some((number, text)) => {
                ui.strong(format!("This is version {number}."));
                if ui.button("Restore").on_hover_text("What you have now is kept here first").clicked() {
                    keeper.restore(text.clone(), sketch);
                    self.previewed.take_if(|_| keeper.problem.is_none());
                } else if ui.button("Back to now").clicked() {
                    self.end_preview(sketch);
                }
                ui.label(theme::note("What happens in it is not kept."));
            }
        }
        keeper.problem.iter().for_each(|problem| _ = ui.colored_label(theme::ERROR, problem));
    }

    pub fn end_preview(&mut self, sketch: &mut Sketch) {
        if self.previewed.take().is_some() {
            sketch.reload();
        }
    }

    /// For when other text has taken over already.
    pub fn forget_preview(&mut self) {
        self.previewed = None;
    }

    /// Returns whether it was clicked.
    fn entry(&mut self, ui: &mut Ui, version: &Version) -> bool {
        let (whole, response) = ui.allocate_exact_size(THUMBNAIL + vec2(0.0, 20.0), Sense::click());
        if !ui.is_rect_visible(whole) {
            return false;
        }
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, format!("Version {}", version.number)));
        if !self.thumbnails.contains_key(&version.number)
            && let Some(picture) = version.thumbnail()
        {
            let picture =
                ColorImage::from_rgba_unmultiplied([picture.width() as usize, picture.height() as usize], &picture);
            self.thumbnails.insert(version.number, ui.ctx().load_texture("version", picture, Default::default()));
        }
        let (area, font) = (Rect::from_min_size(whole.min, THUMBNAIL), FontId::proportional(11.5));
        ui.painter().rect_filled(area, 5, theme::WELL);
        match self.thumbnails.get(&version.number) {
            Some(picture) => {
                let size = picture.resolution_vec2() * (THUMBNAIL / picture.resolution_vec2()).min_elem();
                Image::new(picture).corner_radius(5).paint_at(ui, Rect::from_center_size(area.center(), size));
            }
            None => {
                _ = ui.painter().text(area.center(), Align2::CENTER_CENTER, "text only", font.clone(), theme::FAINT)
            }
        }
        let is_previewed = self.previewed.as_ref().is_some_and(|(number, _)| *number == version.number);
        let edge = if is_previewed {
            (2.0, theme::GOOD)
        } else {
            (1.0, if response.hovered() { theme::TEXT } else { theme::EDGE })
        };
        ui.painter().rect_stroke(area, 5, edge, StrokeKind::Inside);
        let caption = format!("{}  ·  {}", version.number, age(version));
        ui.painter().text(area.center_bottom() + vec2(0.0, 3.0), Align2::CENTER_TOP, caption, font, theme::FAINT);
        response.clicked()
    }
}
