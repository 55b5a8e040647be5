//! The list of names that finish the one being typed.

use super::tokens::{Kind, Token, token_at};
use crate::overlay::theme;
use egui::{Area, Button, Frame, Id, Key, Modifiers, Order, Pos2, RichText, Ui};
use std::ops::Range;

const MOST_SHOWN: usize = 8;

pub struct Completion {
    /// Of what has been typed, in bytes.
    pub span: Range<usize>,
    /// Each name, and how it is written in full.
    offers: Vec<(String, String)>,
    selected: usize,
}

impl Completion {
    pub fn at(cursor: usize, text: &str, tokens: &[Token]) -> Option<Self> {
        let span = token_at(tokens, cursor.checked_sub(1)?)
            .filter(|token| token.kind == Kind::Name && token.span.end == cursor)?
            .span
            .clone();
        let (before, typed) = (&text[..span.start], &text[span.clone()]);
        let is_member = before.ends_with('.') && !before.ends_with("..");
        if (typed.len() < 2 && !is_member)
            || ["let ", "const ", "fn ", "for "].iter().any(|start| before.ends_with(start))
        {
            return None;
        }
        let built_in =
            crate::vocabulary().filter(|word| word.is_member == is_member).map(|word| (word.name, word.signature));
        let own = tokens
            .iter()
            .filter(|token| token.kind == Kind::Name && token.span != span)
            .map(|token| (&text[token.span.clone()], String::new()));
        let mut offers: Vec<_> = built_in.chain(own).filter(|(name, _)| name.starts_with(typed)).collect();
        offers.sort_by_key(|(name, _)| (name.len(), *name));
        offers.dedup_by_key(|(name, _)| *name);
        // A name that is complete leaves Enter and the arrows alone.
        offers.first().filter(|(name, _)| *name != typed)?;
        let offers =
            offers.into_iter().take(MOST_SHOWN).map(|(name, signature)| (name.to_owned(), signature)).collect();
        Some(Self { span, offers, selected: 0 })
    }

    /// Takes its keys before the text does. Returns the name that has been accepted.
    pub fn show(&mut self, ui: &Ui, corner: Pos2) -> Option<String> {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let count = self.offers.len();
        self.selected =
            (self.selected + usize::from(pressed(Key::ArrowDown)) + count - usize::from(pressed(Key::ArrowUp))) % count;
        // Keys that were typed before it in a slow frame would come after the name.
        let is_current = ui.input(|input| !input.events.iter().any(|event| matches!(event, egui::Event::Text(_))));
        let mut accepted = (is_current && (pressed(Key::Tab) || pressed(Key::Enter))).then_some(self.selected);
        Area::new(Id::unique("completion")).order(Order::Foreground).fixed_pos(corner).fade_in(false).show(
            ui.ctx(),
            |ui| {
                theme::restyle(ui.style_mut());
                Frame::popup(ui.style()).show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    for (number, (name, signature)) in self.offers.iter().enumerate() {
                        let label = RichText::new(if signature.is_empty() { name } else { signature }).monospace();
                        if ui
                            .add(
                                Button::selectable(number == self.selected, label)
                                    .wrap_mode(egui::TextWrapMode::Extend),
                            )
                            .clicked()
                        {
                            accepted = Some(number);
                        }
                    }
                });
            },
        );
        accepted.map(|number| self.offers[number].0.clone())
    }
}
