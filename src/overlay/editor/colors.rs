//! The colours that are written out in code, and how to write others in their place.

use super::tokens::{Kind, Token};
use egui::ecolor::{hsv_from_rgb, rgb_from_hsv};
use std::ops::Range;

const TAKE_COLORS: [&str; 10] =
    ["fill", "stroke", "tint", "background", "clear", "Color", "ambient", "add_color", "set_color", "hsb"];

#[derive(Clone, Copy)]
enum Form {
    Numbers,
    Hsb,
    Text { alpha: u8 },
}

pub struct Swatch {
    /// The arguments that give the colour, without any that gives its alpha.
    pub span: Range<usize>,
    pub rgb: [u8; 3],
    form: Form,
}

impl Swatch {
    pub fn written(&self, rgb @ [r, g, b]: [u8; 3]) -> String {
        match self.form {
            Form::Numbers => format!("{r}, {g}, {b}"),
            Form::Text { alpha } => format!("\"{}\"", csscolorparser::Color::from_rgba8(r, g, b, alpha).to_css_hex()),
            Form::Hsb => {
                let (hue, saturation, brightness) = hsv_from_rgb(rgb.map(|level| f32::from(level) / 255.0));
                [hue, saturation, brightness].map(|part| (part * 255.0).round().to_string()).join(", ")
            }
        }
    }
}

/// `rest` starts after the bracket.
fn swatch(function: &str, rest: &[Token], text: &str) -> Option<Swatch> {
    let word = |at: usize| rest.get(at).map_or("", |token| &text[token.span.clone()]);
    let ends_argument = |at: usize| matches!(word(at + 1), "," | ")");
    let number =
        |at: usize| word(at).parse::<f32>().ok().filter(|_| rest[at].kind == Kind::Number && ends_argument(at));
    let (last, form, levels) =
        match (number(0), number(2).filter(|_| word(1) == ","), number(4).filter(|_| word(3) == ",")) {
            (Some(h), Some(s), Some(b)) if function == "hsb" => {
                (4, Form::Hsb, rgb_from_hsv((h / 255.0, s / 255.0, b / 255.0)).map(|level| level * 255.0))
            }
            _ if function == "hsb" => return None,
            (Some(r), Some(g), Some(b)) => (4, Form::Numbers, [r, g, b]),
            (Some(grey), alpha, _) if word(1) == ")" || (alpha.is_some() && word(3) == ")") => {
                (0, Form::Numbers, [grey; 3])
            }
            _ => {
                let name = word(0).strip_prefix('"')?.strip_suffix('"').filter(|_| ends_argument(0))?;
                let [r, g, b, alpha] = csscolorparser::parse(name).ok()?.to_rgba8();
                (0, Form::Text { alpha }, [r, g, b].map(f32::from))
            }
        };
    Some(Swatch { span: rest[0].span.start..rest[last].span.end, rgb: levels.map(|level| level.round() as u8), form })
}

pub fn swatches(tokens: &[Token], text: &str) -> Vec<Swatch> {
    let found = tokens.windows(2).enumerate().filter_map(|(at, pair)| {
        let [function, bracket] = [0, 1].map(|part| &text[pair[part].span.clone()]);
        (bracket == "(" && TAKE_COLORS.contains(&function)).then(|| swatch(function, &tokens[at + 2..], text))?
    });
    found.collect()
}
