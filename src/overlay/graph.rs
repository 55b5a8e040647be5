//! The frame-time graph.

use super::theme;
use crate::Stats;
use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};
use std::collections::VecDeque;

const FRAMES: usize = 148;
/// The figures are means over this many frames, so that they can be read.
const RECENT: usize = 30;
const PARTS: [(&str, Color32); 3] = [
    ("script", Color32::from_rgb(112, 168, 255)),
    ("encode", Color32::from_rgb(250, 192, 92)),
    ("GPU", Color32::from_rgb(226, 128, 216)),
];

struct Sample {
    /// In the order of `PARTS`.
    milliseconds: [f32; 3],
    shown_at: f64,
}

#[derive(Default)]
pub struct Graph {
    samples: VecDeque<Sample>,
    serial: u64,
    gpu_is_timed: bool,
}

impl Graph {
    pub fn record(&mut self, stats: &Stats, now: f64) {
        if std::mem::replace(&mut self.serial, stats.serial) == stats.serial {
            return;
        }
        if self.samples.len() == FRAMES {
            self.samples.pop_front();
        }
        self.gpu_is_timed = stats.gpu.is_some();
        let milliseconds =
            [stats.script, stats.encode, stats.gpu.unwrap_or_default()].map(|time| time.as_secs_f32() * 1e3);
        self.samples.push_back(Sample { milliseconds, shown_at: now });
    }

    /// Over the last second, or the last frame if that took longer.
    pub fn frames_per_second(&self) -> f64 {
        let mut times = self.samples.iter().rev().map(|sample| sample.shown_at);
        let latest = times.next().unwrap_or_default();
        let earliest = (1..).zip(times).take_while(|(count, time)| *count == 1 || latest - time <= 1.0).last();
        earliest.map_or(0.0, |(count, time)| f64::from(count) / (latest - time).max(1e-3))
    }

    pub fn show(&self, ui: &mut Ui) {
        let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 46.0), Sense::hover());
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 4.0, theme::WELL);

        // The scale ignores the slowest few frames, so that one hitch does not flatten the rest.
        let mut totals: Vec<f32> = self.samples.iter().map(|sample| sample.milliseconds.iter().sum()).collect();
        totals.sort_by(f32::total_cmp);
        let usual = totals.get(totals.len() * 9 / 10).copied().unwrap_or_default();
        let top = (usual * 1.3).max(1.0).log2().ceil().exp2();

        let step = area.width() / FRAMES as f32;
        let mut bars = egui::Mesh::default();
        for (age, sample) in self.samples.iter().rev().enumerate() {
            let (right, mut bottom) = (area.right() - age as f32 * step, area.bottom());
            for (milliseconds, (_, color)) in sample.milliseconds.into_iter().zip(PARTS) {
                let above = bottom - milliseconds / top * area.height();
                bars.add_colored_rect(Rect::from_min_max(pos2(right - step, above), pos2(right, bottom)), color);
                bottom = above;
            }
        }
        painter.add(bars);
        painter.text(
            area.left_top() + vec2(5.0, 3.0),
            Align2::LEFT_TOP,
            format!("{top} ms"),
            FontId::proportional(10.5),
            theme::FAINT,
        );

        let recent = || self.samples.iter().rev().take(RECENT);
        ui.columns(PARTS.len(), |columns| {
            for (part, (column, (name, color))) in columns.iter_mut().zip(PARTS).enumerate() {
                let mean =
                    recent().map(|sample| sample.milliseconds[part]).sum::<f32>() / recent().count().max(1) as f32;
                let figure =
                    if part == 2 && !self.gpu_is_timed { "untimed".to_owned() } else { format!("{mean:.1} ms") };
                column.horizontal(|ui| {
                    theme::dot(ui, color);
                    ui.small(format!("{name} {figure}"));
                });
            }
        });
    }
}
