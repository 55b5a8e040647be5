//! Code with its colours, worked out again only when it has changed.

use super::colors::{Swatch, swatches};
use super::tokens::{Kind, Token, tokens};
use crate::overlay::theme;
use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId};
use foldhash::HashSet;
use std::sync::LazyLock;

pub const FONT: FontId = FontId::monospace(13.5);
/// Left free before a colour's numbers.
pub const ROOM_FOR_SWATCH: f32 = 16.0;

static BUILT_IN: LazyLock<HashSet<&str>> =
    LazyLock::new(|| crate::vocabulary().filter(|word| !word.is_member).map(|word| word.name).collect());

#[derive(Default)]
pub struct Highlighted {
    pub job: LayoutJob,
    pub tokens: Vec<Token>,
    pub swatches: Vec<Swatch>,
}

fn color_of(token: &Token, text: &str) -> Color32 {
    match token.kind {
        Kind::Comment => Color32::from_rgb(128, 138, 160),
        Kind::Text => Color32::from_rgb(150, 222, 160),
        Kind::Number => Color32::from_rgb(250, 192, 92),
        Kind::Keyword => Color32::from_rgb(214, 150, 240),
        Kind::Name if BUILT_IN.contains(&text[token.span.clone()]) && !text[..token.span.start].ends_with('.') => {
            Color32::from_rgb(122, 184, 255)
        }
        Kind::Name | Kind::Other => theme::TEXT,
    }
}

impl Highlighted {
    pub fn update(&mut self, text: &str) {
        if self.job.text == text && !self.job.sections.is_empty() {
            return;
        }
        self.tokens = tokens(text);
        self.swatches = swatches(&self.tokens, text);
        self.job = LayoutJob { keep_trailing_whitespace: true, ..LayoutJob::default() };
        let (mut start, mut color, mut gap) = (0, theme::TEXT, 0.0);
        let mut swatches = self.swatches.iter().peekable();
        for token in &self.tokens {
            let (next_color, has_swatch) =
                (color_of(token, text), swatches.next_if(|swatch| swatch.span.start == token.span.start).is_some());
            if next_color != color || has_swatch {
                self.job.append(&text[start..token.span.start], gap, TextFormat::simple(FONT, color));
                (start, color, gap) = (token.span.start, next_color, if has_swatch { ROOM_FOR_SWATCH } else { 0.0 });
            }
        }
        self.job.append(&text[start..], gap, TextFormat::simple(FONT, color));
    }
}
