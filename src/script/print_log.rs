use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

/// The latest lines that a sketch printed. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct PrintLog(Arc<Mutex<VecDeque<String>>>);

impl PrintLog {
    const LINES: usize = 500;
    const LINE_CHARS: usize = 400;

    /// Oldest first.
    pub fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    pub(super) fn push(&self, text: &str) {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for line in text.split('\n') {
            if lines.len() == Self::LINES {
                lines.pop_front();
            }
            lines.push_back(line.chars().take(Self::LINE_CHARS).collect());
        }
    }
}
