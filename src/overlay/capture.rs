use super::theme;
use egui::{RichText, Ui};

/// The controls for screenshots and recordings. The host does what they ask for.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    /// Set by a click, for the host to clear.
    pub wants_screenshot: bool,
    pub is_recording: bool,
    /// Shown under them, such as the name of the last file that was saved.
    pub note: String,
}

impl Capture {
    pub(super) fn show(&mut self, ui: &mut Ui) {
        self.wants_screenshot |= ui.button("Screenshot").on_hover_text("F2 saves a PNG beside the sketch").clicked();
        let label = if self.is_recording { RichText::new("Finish").color(theme::ERROR) } else { "Record".into() };
        self.is_recording ^=
            ui.button(label).on_hover_text("F3 starts and stops a GIF, saved beside the sketch").clicked();
    }
}
