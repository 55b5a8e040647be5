//! Passes the values chosen for the controls between the host, their file and the session.

use super::Sketch;
use crate::script::ParamValue;

impl Sketch {
    /// Moves a control of [`Status::params`] to the nearest value that it can have. A paused sketch runs one frame.
    pub fn set_param(&mut self, name: &str, value: ParamValue) {
        if let Some(param) = self.status.params.iter().find(|param| param.name == name) {
            self.params.choose(param, value);
            self.pending.choices = Some(self.params.choices.clone());
            self.pending.run = true;
        }
    }

    /// Writes any changes to the controls into the file beside the sketch. A failure is among the warnings.
    pub fn store_params(&mut self) {
        if self.params.store() {
            self.status.warnings.retain(|warning| !self.params.shown.contains(warning));
            self.review_params();
            self.pending.choices = Some(self.params.choices.clone());
        }
    }

    /// Before a request that starts the sketch or takes in a save.
    pub(super) fn read_params_again(&mut self) {
        self.params.read_again();
        self.pending.choices = Some(self.params.choices.clone());
    }

    /// After a new status has come in.
    pub(super) fn review_params(&mut self) {
        self.params.shown = self.params.warnings(&self.status.params);
        self.status.warnings.extend(self.params.shown.clone());
    }
}
