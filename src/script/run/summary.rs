//! A value in a few words, whatever its size.

use rhai::{Dynamic, EvalContext};

const MOST_ITEMS: usize = 4;
const DEEPEST: usize = 2;
const MOST_CHARS: usize = 120;

pub fn summary(value: &Dynamic, script: &mut EvalContext, depth: usize) -> String {
    let listed = |items: &mut dyn Iterator<Item = String>, count: usize| {
        let shown: Vec<_> = items.take(if depth < DEEPEST { MOST_ITEMS } else { 0 }).collect();
        let rest = (shown.len() < count).then(|| "…".to_owned());
        shown.into_iter().chain(rest).collect::<Vec<_>>().join(", ")
    };
    let text = if let Ok(list) = value.as_array_ref() {
        let count =
            if depth == 0 && list.len() > MOST_ITEMS { format!("{} items: ", list.len()) } else { String::new() };
        format!("{count}[{}]", listed(&mut list.iter().map(|item| summary(item, script, depth + 1)), list.len()))
    } else if let Ok(map) = value.as_map_ref() {
        let entry = |(key, item)| format!("{key}: {}", summary(item, script, depth + 1));
        format!("#{{{}}}", listed(&mut map.iter().map(entry), map.len()))
    } else if let Ok(text) = value.as_immutable_string_ref() {
        format!("{:?}", String::from_iter(text.chars().take(MOST_CHARS)))
    } else if let Ok(blob) = value.as_blob_ref() {
        format!("{} bytes", blob.len())
    } else if let Ok(number) = value.as_float() {
        format!("{:?}", number as f32)
    } else if value.is_fnptr() {
        "function".into()
    } else {
        let text = script.call_native_fn_raw("to_debug", false, &mut [&mut value.flatten_clone()]);
        text.map(|text| text.to_string()).unwrap_or_default()
    };
    text.chars().take(MOST_CHARS).collect()
}
