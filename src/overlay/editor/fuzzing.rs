//! Puts any bytes through all of the editor that reads or rewrites code.

use super::completion::Completion;
use super::document::Stored;
use super::highlight::Highlighted;
use super::numbers::DraggedNumber;
use super::tokens::Kind;

pub fn fuzz_editor(bytes: &[u8]) {
    let Ok(stored) = Stored::decode(bytes) else { return };
    let (text, mut highlighted) = (&stored.text, Highlighted::default());
    assert_eq!(stored.encode(text), bytes, "a save with no edit changes nothing");
    highlighted.update(text);
    assert_eq!(highlighted.job.text, *text);
    for swatch in &highlighted.swatches {
        text.clone().replace_range(swatch.span.clone(), &swatch.written(swatch.rgb));
    }
    for token in highlighted.tokens.iter().take(20) {
        Completion::at(token.span.end, text, &highlighted.tokens);
        let number = Some(token)
            .filter(|token| token.kind == Kind::Number)
            .and_then(|token| DraggedNumber::new(text, token.span.clone()));
        number.map(|mut number| number.move_by(-300.0, &mut text.clone()));
    }
}
