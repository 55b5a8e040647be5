//! Lists of names: the variables, what the last save kept and reset, and which functions are machine code.

use super::theme;
use crate::{Reload, ReloadKind};
use egui::{Color32, Label, RichText, Ui};

const MOST_NAMES: usize = 24;

fn list(ui: &mut Ui, title: &str, names: &[String], color: Color32) {
    let mut text = format!("{title}: {}", names[..names.len().min(MOST_NAMES)].join(", "));
    if names.len() > MOST_NAMES {
        text += &format!(" and {} more", names.len() - MOST_NAMES);
    }
    ui.add(Label::new(RichText::new(text).monospace().color(color)).wrap());
}

pub fn variables(ui: &mut Ui, variables: &[(String, String)]) {
    for (name, value) in variables {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 10.0;
            ui.label(RichText::new(name).monospace().color(theme::FAINT));
            ui.add(Label::new(RichText::new(value).monospace()).truncate());
        });
    }
}

pub fn native(ui: &mut Ui, names: &[String]) {
    list(ui, "native", names, theme::GOOD);
    ui.label(theme::note("The rest is interpreted until it is busy."));
}

pub fn reload(ui: &mut Ui, reload: &Reload) {
    ui.label(theme::note(match &reload.kind {
        ReloadKind::Swapped => "Swapped the functions.",
        ReloadKind::SetUpAgain => "Ran the set-up again.",
    }));
    let lists = [
        ("kept", theme::GOOD, &reload.kept),
        ("reset", theme::WARNING, &reload.reset),
        ("new", theme::TEXT, &reload.added),
    ];
    for (title, color, names) in lists.into_iter().filter(|(.., names)| !names.is_empty()) {
        list(ui, title, names, color);
    }
}
