//! Draw calls, uploads and wireframe switches, in all and for each mesh.

use super::theme::note;
use crate::{Sketch, Stats, Traffic, Wireframe};
use egui::{Align, Label, Layout, RichText, ScrollArea, Ui, vec2};

const ROW_HEIGHT: f32 = 52.0;

pub fn counted(count: u64, one: &str, many: &str) -> String {
    use thousands::Separable;
    format!("{} {}", count.separate_with_commas(), if count == 1 { one } else { many })
}

pub fn sent(traffic: Traffic) -> String {
    format!(
        "{}, {}",
        counted(traffic.uploads, "upload", "uploads"),
        humansize::format_size(traffic.bytes, humansize::DECIMAL)
    )
}

/// A line with a label at the left and the three choices at the right.
fn switch(ui: &mut Ui, label: RichText, wireframe: &mut Wireframe) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (choice, name) in [(Wireframe::Only, "only"), (Wireframe::OnTop, "on top"), (Wireframe::Off, "off")] {
                ui.selectable_value(wireframe, choice, RichText::new(name).small()).on_hover_text("Wireframe");
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(label).truncate()));
        });
    });
}

pub fn in_brief(ui: &mut Ui, stats: &Stats) {
    ui.label(note(format!(
        "{}  ·  {}",
        counted(stats.work.draw_calls, "draw call", "draw calls"),
        sent(stats.work.sent)
    )));
}

pub fn totals(ui: &mut Ui, sketch: &mut Sketch) {
    let stats = *sketch.stats();
    let drawn =
        [counted(stats.work.draw_calls, "draw call", "draw calls"), counted(stats.work.vertices, "vertex", "vertices")];
    egui::Grid::new("totals").min_row_height(14.0).spacing([10.0, 3.0]).show(ui, |ui| {
        for (title, figure) in
            [("Drawn", drawn.join(", ")), ("This frame", sent(stats.work.sent)), ("In total", sent(stats.total_sent))]
        {
            ui.label(note(title));
            ui.small(figure);
            ui.end_row();
        }
    });
    switch(ui, "Wireframes".into(), sketch.wireframe(None));
}

pub fn rows(ui: &mut Ui, sketch: &mut Sketch) {
    let height = ROW_HEIGHT * 3.6;
    let area = ScrollArea::vertical().id_salt("meshes").max_height(height).min_scrolled_height(height);
    area.show_rows(ui, ROW_HEIGHT, sketch.status().meshes.len(), |ui, shown| {
        for index in shown {
            let row = sketch.status().meshes[index].clone();
            ui.allocate_ui(vec2(ui.available_width(), ROW_HEIGHT), |ui| {
                ui.set_min_height(ROW_HEIGHT);
                ui.spacing_mut().item_spacing.y = 1.0;
                switch(ui, RichText::new(&*row.name).monospace().strong(), sketch.wireframe(Some(&row.name)));
                let kind: &str = row.kind.into();
                let (vertices, draws) =
                    (counted(row.vertices as u64, "vertex", "vertices"), counted(row.draws.into(), "draw", "draws"));
                ui.add(Label::new(note(format!("{kind}, {vertices}, {draws}"))).truncate());
                ui.add(
                    Label::new(note(format!("now {}  ·  total {}", sent(row.last_frame), sent(row.total)))).truncate(),
                );
            });
        }
    });
}
