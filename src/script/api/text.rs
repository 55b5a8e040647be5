use crate::canvas::{Align, Anchor, FontId};
use crate::script::bind::{Arg, Declaration, Fault, Outcome, declare, exact_arg};
use glam::dvec2;
use rhai::Dynamic;

exact_arg!(FontId, "a Font");

struct Words(String);

impl Arg for Words {
    const KIND: &'static str = "text or a number";

    fn read(value: &Dynamic) -> Outcome<Self> {
        if value.is_variant() || value.is_array() || value.is_map() {
            return Err(Fault(format!(
                "{}\nTurn it into text first, as in `${{value}}`.",
                Fault::expected(Self::KIND, value).0
            )));
        }
        Ok(Self(value.to_string()))
    }
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Draws text in the fill colour, outlined if there is a stroke. `\n` starts a new line.
    #[example = r#"text("Déjà vu", 20, 40);"#]
    Function text(cx, words: Words, x: f64, y: f64) { cx.canvas.text(&words.0, dvec2(x, y))? }

    /// Sets the size of text. It starts at 16, and the transform scales it.
    #[example = r#"text_size(48); text("Large", 20, 60);"#]
    Function text_size(cx, size: super::style::Width) { cx.canvas.settings.style.text_size = size.0 }

    /// Sets which part of text lies at its point: `left`, `center` or `right`, then `baseline` (the default),
    /// `top`, `center` or `bottom`.
    #[example = r#"text_align("center", "center"); text("Middle", width / 2, height / 2);"#]
    Function text_align(cx, across: Align, down: Option<Anchor>) {
        let style = &mut cx.canvas.settings.style;
        (style.align, style.anchor) = (across, down.unwrap_or_default());
    }

    /// Sets the font or, given none, goes back to the bundled one.
    #[example = "text_font();"]
    Function text_font(cx, font: Option<FontId>) { cx.canvas.settings.style.font = font.unwrap_or_default() }

    /// How wide the longest line would be.
    #[example = r#"rect(0, 0, text_width("Hello"), 4);"#]
    Function text_width(cx, words: Words) -> f64 { cx.canvas.measure_text(&words.0)?.x }

    /// How tall all the lines would be: 1.25 text sizes each.
    #[example = r#"print(text_height("one\ntwo"));"#]
    Function text_height(cx, words: Words) -> f64 { cx.canvas.measure_text(&words.0)?.y }
};
