//! The lines that cost the most.

use super::meshes::{counted, sent};
use super::theme;
use crate::{Costs, LineCost, Location};
use egui::{Align, CursorIcon, Label, Layout, RichText, Sense, Ui};

const MOST_TIMED: usize = 5;

/// Returns a line that was clicked.
pub fn show(ui: &mut Ui, costs: Option<&Costs>) -> Option<Location> {
    let Some(costs) = costs else {
        ui.label(theme::note("No frame has run since this was opened."));
        return None;
    };
    let timed = &costs.time[..costs.time.len().min(MOST_TIMED)];
    let time = list(ui, "Time in a frame", timed, |time| format!("{:.2} ms", time.as_secs_f64() * 1e3));
    let uploads = list(ui, "Uploads", &costs.uploads, |traffic| sent(*traffic));
    time.or(uploads).or(list(ui, "Broken batches", &costs.broken_batches, |count| counted(*count, "time", "times")))
}

fn list<T>(ui: &mut Ui, title: &str, rows: &[LineCost<T>], figure: impl Fn(&T) -> String) -> Option<Location> {
    ui.label(theme::note(if rows.is_empty() { format!("{title}: none") } else { title.into() }));
    let mut clicked = None;
    for (number, row) in rows.iter().enumerate() {
        let code = RichText::new(format!("{:>3}  {}", row.location.line, row.location.excerpt().0)).monospace();
        let line = ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.label(RichText::new(figure(&row.cost)).small().strong());
                let label = Label::new(code).truncate().show_tooltip_when_elided(false).sense(Sense::click());
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(label)).inner
            })
        });
        if line.inner.inner.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(row.location.to_string()).clicked()
        {
            clicked = Some(row.location.clone());
        }
        if let Some(hint) = row.hint.filter(|_| rows[..number].iter().all(|earlier| earlier.hint != row.hint)) {
            ui.add(Label::new(RichText::new(hint).small().color(theme::WARNING)).wrap());
        }
    }
    clicked
}
