//! The field that code is typed in, with its numbers to drag and its colours to pick.

use super::completion::Completion;
use super::highlight::{FONT, Highlighted, ROOM_FOR_SWATCH};
use super::numbers::DraggedNumber;
use super::page::{Page, byte_at, cursor_at, span_of};
use super::tokens::{Kind, Token, token_at};
use super::typing::Indenting;
use crate::overlay::theme;
use crate::{Diagnostic, Location};
use egui::text::{CCursor, CCursorRange};
use egui::{
    Color32, CursorIcon, Frame, Id, Key, Margin, Modifiers, Pos2, Rect, Response, Sense, TextBuffer, TextEdit, Ui,
    UiBuilder, vec2,
};

#[derive(Default)]
pub struct Code {
    highlighted: Highlighted,
    completion: Option<(Completion, Pos2)>,
    /// With where the pointer went down.
    dragged: Option<(DraggedNumber, f32)>,
    pub wants_focus: bool,
    pub wanted_line: Option<Location>,
}

fn field() -> Id {
    Id::unique("code")
}

fn place_cursor(ui: &Ui, range: CCursorRange) {
    let mut state = TextEdit::load_state(ui.ctx(), field()).unwrap_or_default();
    state.cursor.set_char_range(Some(range));
    state.store(ui.ctx(), field());
    ui.memory_mut(|memory| memory.request_focus(field()));
}

impl Code {
    /// Returns whether a number has been dragged or a colour picked.
    pub fn show(&mut self, ui: &mut Ui, text: &mut String, problems: &[(&Diagnostic, Color32)]) -> bool {
        self.complete(ui, text);
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(field()));
        }
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            self.highlighted.update(text.as_str());
            let mut job = self.highlighted.job.clone();
            job.wrap.max_width = width;
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let gutter = 18 + 8 * (text.bytes().filter(|byte| *byte == b'\n').count() + 10).ilog10() as i8 + 8;
        let keys = egui::EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: self.completion.is_some(),
        };
        let output = TextEdit::multiline(&mut Indenting(text))
            .id(field())
            .font(FONT)
            .event_filter(keys)
            .cursor_at_end(false)
            .frame(Frame::new().inner_margin(Margin { left: gutter, right: 12, top: 6, bottom: 40 }))
            .desired_width(f32::INFINITY)
            .min_size(vec2(0.0, ui.clip_rect().height() - 8.0))
            .layouter(&mut layouter)
            .show(ui);
        let (page, response) = (Page { galley: output.galley, corner: output.galley_pos }, output.response.response);
        page.number_lines(ui);
        // For a frame, the layout can be that of earlier text.
        if page.text() != text || self.highlighted.job.text != *text {
            return false;
        }
        if let Some(span) = self.wanted_line.take().and_then(|location| span_of(text, &location)) {
            place_cursor(ui, CCursorRange::two(cursor_at(text, span.start), cursor_at(text, span.end)));
            ui.scroll_to_rect(page.area_of(span), Some(egui::Align::Center));
        }
        self.offer_names(ui, &page, &response, output.cursor_range.and_then(|range| range.single()));

        let pointer = ui.ctx().pointer_hover_pos().filter(|_| response.contains_pointer());
        let marked: Vec<_> = problems
            .iter()
            .filter_map(|(problem, color)| Some((page.underline(ui, problem, *color)?, *problem)))
            .collect();
        let pointed = pointer.and_then(|pointer| self.token_under(&page, pointer));
        match (marked.iter().find(|(area, _)| pointer.is_some_and(|pointer| area.contains(pointer))), &pointed) {
            (Some((_, problem)), _) => {
                explain(response, &format!("{}\n{}", problem.message, problem.cure.as_deref().unwrap_or_default()))
            }
            (None, Some(Token { kind: Kind::Name, span })) => {
                help_for(&text[span.clone()], text[..span.start].ends_with('.'))
                    .into_iter()
                    .for_each(|help| explain(response.clone(), &help))
            }
            _ => {}
        }
        self.pick_colors(ui, &page, text)
            || self.drag_number(ui, &page, pointed.filter(|token| token.kind == Kind::Number), text)
    }

    fn token_under(&self, page: &Page, pointer: Pos2) -> Option<Token> {
        let byte = page.byte_near(pointer);
        let near =
            [byte, byte.saturating_sub(1)].into_iter().filter_map(|byte| token_at(&self.highlighted.tokens, byte));
        near.into_iter().find(|token| page.area_of(token.span.clone()).contains(pointer)).cloned()
    }

    fn complete(&mut self, ui: &Ui, text: &mut String) {
        self.completion.take_if(|(completion, _)| {
            self.highlighted.job.text != *text
                || completion.span.end > text.len()
                || ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape))
        });
        if let Some(name) = self.completion.as_mut().and_then(|(completion, corner)| completion.show(ui, *corner))
            && let Some((Completion { span, .. }, _)) = self.completion.take()
        {
            text.replace_range(span.clone(), &name);
            place_cursor(ui, CCursorRange::one(cursor_at(text, span.start + name.len())));
        }
    }

    fn offer_names(&mut self, ui: &Ui, page: &Page, response: &Response, cursor: Option<CCursor>) {
        let cursor = cursor.map(|cursor| byte_at(page.text(), cursor));
        let has_typed = ui.input(|input| input.events.iter().any(|event| matches!(event, egui::Event::Text(_))));
        if response.changed() && (has_typed || self.completion.is_some()) {
            let completion = cursor.and_then(|cursor| Completion::at(cursor, page.text(), &self.highlighted.tokens));
            self.completion = completion
                .map(|completion| (page.area_of(completion.span.clone()).left_bottom(), completion))
                .map(|(corner, completion)| (completion, corner));
            ui.ctx().request_repaint();
        }
        // A press on the list takes the focus away before its click is over.
        self.completion.take_if(|(completion, _)| {
            cursor != Some(completion.span.end) && !ui.input(|input| input.pointer.any_down())
        });
    }

    fn pick_colors(&self, ui: &mut Ui, page: &Page, text: &mut String) -> bool {
        let [first, last] =
            [ui.clip_rect().left_top(), ui.clip_rect().right_bottom()].map(|corner| page.byte_near(corner));
        let mut picked = None;
        for (number, swatch) in self
            .highlighted
            .swatches
            .iter()
            .enumerate()
            .filter(|(_, swatch)| (first..=last).contains(&swatch.span.start))
        {
            let start = page.area_of(swatch.span.clone()).left_center();
            let area = Rect::from_center_size(start - vec2(ROOM_FOR_SWATCH / 2.0, 0.0), vec2(12.0, 12.0));
            let mut inner = ui.new_child(UiBuilder::new().scope_id(field().with(number)).max_rect(area));
            inner.spacing_mut().interact_size = area.size();
            let mut rgb = swatch.rgb;
            if inner.color_edit_button_srgb(&mut rgb).changed() && rgb != swatch.rgb {
                picked = Some((swatch.span.clone(), swatch.written(rgb)));
            }
        }
        picked.map(|(span, written)| text.replace_range(span, &written)).is_some()
    }

    /// With Shift held, a drag selects as it does elsewhere.
    fn drag_number(&mut self, ui: &Ui, page: &Page, pointed: Option<Token>, text: &mut String) -> bool {
        let (pointer, origin) = ui.input(|input| (input.pointer.interact_pos(), input.pointer.press_origin()));
        let id = field().with("number");
        // Once the button is down, it is the number that it went down on.
        let held = origin.map(|origin| self.token_under(page, origin).filter(|token| token.kind == Kind::Number));
        let token = held.unwrap_or(pointed).filter(|_| !ui.input(|input| input.modifiers.shift));
        if token.is_none() && self.dragged.is_none() {
            return false;
        }
        let area = token.as_ref().map_or(Rect::NOTHING, |token| page.area_of(token.span.clone()));
        let handle =
            ui.interact(area, id, Sense::CLICK | Sense::DRAG).on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        if handle.hovered() && self.dragged.is_none() {
            ui.painter().rect_filled(area.expand2(vec2(1.0, 0.0)), 3, theme::WARNING.gamma_multiply(0.15));
        }
        match (token, pointer, origin) {
            (Some(Token { span, .. }), ..) if handle.double_clicked() => {
                place_cursor(ui, CCursorRange::two(cursor_at(text, span.start), cursor_at(text, span.end)))
            }
            (_, Some(pointer), _) if handle.clicked() => {
                place_cursor(ui, CCursorRange::one(cursor_at(text, page.byte_near(pointer))))
            }
            (Some(token), _, Some(origin)) if handle.drag_started() => {
                self.dragged = DraggedNumber::new(text, token.span.clone()).map(|number| (number, origin.x));
                place_cursor(ui, CCursorRange::one(cursor_at(text, token.span.start)));
            }
            _ => {}
        }
        self.dragged.take_if(|_| origin.is_none());
        handle.on_hover_text("Drag sideways to change it");
        self.dragged
            .as_mut()
            .zip(pointer)
            .is_some_and(|((number, from), pointer)| number.move_by(pointer.x - *from, text))
    }
}

/// A variable called `x` is not `mouse.x`.
fn help_for(name: &str, is_member: bool) -> Option<String> {
    crate::vocabulary()
        .find(|word| word.name == name && (is_member || !word.is_member))
        .and_then(|_| crate::help(name).ok())
}

fn explain(response: Response, text: &str) {
    const MOST_LINES: usize = 11;
    response.on_hover_ui_at_pointer(|ui| {
        ui.set_max_width(420.0);
        for (number, line) in text.lines().take(MOST_LINES).filter(|line| !line.is_empty()).enumerate() {
            match line.strip_prefix("    ") {
                Some(detail) => ui.label(detail),
                None if number == 0 || text.contains("\n    ") => ui.strong(line),
                None => ui.label(line),
            };
        }
    });
}
