//! What `kiln-live` shows with no argument: the bundled sketches, to pick one from.

use crate::bundled::{Example, examples};
use egui::{
    Color32, ColorImage, CursorIcon, Frame, Image, Label, RichText, ScrollArea, Sense, StrokeKind, TextureHandle, Ui,
    UiBuilder, vec2,
};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const NARROWEST_CARD: f32 = 170.0;
const GAP: f32 = 16.0;
const FAINT: Color32 = Color32::from_rgb(146, 153, 170);
const ACCENT: Color32 = Color32::from_rgb(104, 220, 164);

pub struct Gallery {
    cards: Vec<(Example, Option<TextureHandle>)>,
    problem: Option<String>,
    /// The copy that has been made.
    pub picked: Option<PathBuf>,
}

/// Earlier copies may have been worked on, so each gets a folder of its own.
fn copy_under(parent: &Path, example: Example) -> std::io::Result<PathBuf> {
    let names =
        std::iter::once(example.name.to_owned()).chain((2..).map(|number| format!("{}-{number}", example.name)));
    let mut attempts = names.map(|name| example.copy_to(&parent.join(name)));
    attempts
        .find(|copy| !matches!(copy, Err(error) if error.kind() == ErrorKind::AlreadyExists))
        .expect("the names do not end")
}

impl Gallery {
    pub fn new(context: &egui::Context) -> Self {
        let thumbnail = |example: Example| {
            let picture = example.thumbnail()?;
            let picture =
                ColorImage::from_rgba_unmultiplied([picture.width() as usize, picture.height() as usize], &picture);
            Some(context.load_texture(example.name, picture, Default::default()))
        };
        Self { cards: examples().map(|example| (example, thumbnail(example))).collect(), problem: None, picked: None }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let mut clicked = None;
        ui.style_mut().interaction.selectable_labels = false;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(24).show(ui, |ui| {
                ui.label(RichText::new("kiln-live").size(28.0).color(Color32::WHITE));
                ui.label(
                    RichText::new("Pick a sketch. It opens as a copy that is yours to change.").size(15.0).color(FAINT),
                );
                if let Some(problem) = &self.problem {
                    ui.colored_label(ui.visuals().error_fg_color, problem);
                }
                let columns = ((ui.available_width() + GAP) / (NARROWEST_CARD + GAP)).floor().max(1.0);
                let width = ((ui.available_width() + GAP) / columns - GAP).floor().max(1.0);
                for group in self.cards.chunk_by(|(one, _), (next, _)| one.is_lesson == next.is_lesson) {
                    ui.add_space(GAP);
                    ui.label(
                        RichText::new(if group[0].0.is_lesson { "Lessons" } else { "Gallery" })
                            .size(18.0)
                            .color(ACCENT),
                    );
                    for row in group.chunks(columns as usize) {
                        ui.add_space(6.0);
                        ui.horizontal_top(|ui| {
                            ui.spacing_mut().item_spacing.x = GAP;
                            for (example, thumbnail) in row {
                                clicked = card(ui, *example, thumbnail.as_ref(), width).then_some(*example).or(clicked);
                            }
                        });
                    }
                }
            });
        });
        clicked.into_iter().for_each(|example| self.pick(example));
    }

    /// A program that is started by a double click may be in a folder that cannot be written.
    fn pick(&mut self, example: Example) {
        let here = std::env::current_dir().and_then(|folder| copy_under(&folder, example));
        match here.or_else(|error| copy_under(&std::env::home_dir().ok_or(error)?, example)) {
            Ok(copy) => self.picked = Some(copy),
            Err(error) => self.problem = Some(format!("No copy can be made here or in your home folder: {error}")),
        }
    }
}

/// Returns whether it was clicked.
fn card(ui: &mut Ui, example: Example, thumbnail: Option<&TextureHandle>, width: f32) -> bool {
    let layout = egui::Layout::top_down(egui::Align::Min);
    let shown = ui.scope_builder(UiBuilder::new().id_salt(example.name).layout(layout).sense(Sense::click()), |ui| {
        ui.set_width(width);
        let (area, _) = ui.allocate_exact_size(vec2(width, width * 0.75), Sense::hover());
        thumbnail.into_iter().for_each(|picture| Image::new(picture).corner_radius(8).paint_at(ui, area));
        ui.add(Label::new(RichText::new(example.name.replace('_', " ")).size(15.0).color(Color32::WHITE)).truncate());
        ui.add(Label::new(RichText::new(example.about()).size(12.0).color(FAINT)).wrap());
        area
    });
    let edge = if shown.response.hovered() || shown.response.has_focus() {
        (2.0, ACCENT)
    } else {
        (1.0, Color32::from_white_alpha(24))
    };
    ui.painter().rect_stroke(shown.inner, 8, edge, StrokeKind::Inside);
    shown.response.on_hover_cursor(CursorIcon::PointingHand).clicked()
}
