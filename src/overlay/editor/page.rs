//! Where each part of the laid-out code is on screen, and what is painted round it.

use super::highlight::FONT;
use crate::overlay::theme;
use crate::{Diagnostic, Location};
use egui::text::{CCursor, CharIndex};
use egui::{Align2, Color32, Galley, Pos2, Rect, Shape, Ui, pos2, vec2};
use std::ops::Range;
use std::sync::Arc;

pub struct Page {
    pub galley: Arc<Galley>,
    pub corner: Pos2,
}

pub fn cursor_at(text: &str, byte: usize) -> CCursor {
    CCursor { index: CharIndex(text[..byte].chars().count()), prefer_next_row: true }
}

pub fn byte_at(text: &str, cursor: CCursor) -> usize {
    text.char_indices().nth(cursor.index.0).map_or(text.len(), |(byte, _)| byte)
}

/// The word at a location. Its line may have moved since, and then the nearest one like it is taken.
pub fn span_of(text: &str, location: &Location) -> Option<Range<usize>> {
    let lines = text.split('\n').scan(0, |start, line| Some((std::mem::replace(start, *start + line.len() + 1), line)));
    let (_, (start, line)) = (1_usize..)
        .zip(lines)
        .filter(|(_, (_, line))| *line == location.text)
        .min_by_key(|(number, _)| number.abs_diff(location.line))?;
    let (column, first) = line.char_indices().take(location.column).last()?;
    let word = line[column..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(line.len() - column);
    Some(start + column..start + column + word.max(first.len_utf8()))
}

impl Page {
    pub fn text(&self) -> &str {
        self.galley.text()
    }

    /// As far as it lies in its first row.
    pub fn area_of(&self, span: Range<usize>) -> Rect {
        let start = self.galley.pos_from_cursor(cursor_at(self.text(), span.start));
        let end = self.galley.pos_from_cursor(CCursor { prefer_next_row: false, ..cursor_at(self.text(), span.end) });
        let right = if end.top() == start.top() { end.right() } else { self.galley.rect.right() };
        start.with_max_x(right).translate(self.corner.to_vec2())
    }

    pub fn byte_near(&self, point: Pos2) -> usize {
        byte_at(self.text(), self.galley.cursor_from_pos(point - self.corner))
    }

    pub fn number_lines(&self, ui: &Ui) {
        let (mut line, mut starts_line) = (0, true);
        for row in &self.galley.rows {
            line += usize::from(starts_line);
            let area = row.rect().translate(self.corner.to_vec2());
            if std::mem::replace(&mut starts_line, row.ends_with_newline)
                && ui.clip_rect().y_range().intersects(area.y_range())
            {
                ui.painter().text(
                    pos2(self.corner.x - 10.0, area.top()),
                    Align2::RIGHT_TOP,
                    line,
                    FONT,
                    theme::FAINT.gamma_multiply(0.7),
                );
            }
        }
    }

    /// With a wave under its word and a dot by its line. Pointing at the word tells what is wrong.
    pub fn underline(&self, ui: &Ui, problem: &Diagnostic, color: Color32) -> Option<Rect> {
        let area = self.area_of(span_of(self.text(), problem.location.as_ref()?)?);
        let wave = (0..=(area.width() / 2.5).ceil() as u16)
            .map(|step| area.left_bottom() + vec2(f32::from(step) * 2.5, f32::from(step % 2) * 2.0 - 1.5));
        ui.painter().add(Shape::line(wave.collect(), (1.2, color)));
        ui.painter().circle_filled(pos2(self.corner.x - 5.0, area.center().y), 2.5, color);
        Some(area)
    }
}
