//! Lists and maps as text, just as Rhai writes them, but with checkpoints: the text can be far larger than the value.

use crate::checkpoint;
use rhai::{Array, Dynamic, FuncRegistration, Map, Module, NativeCallContext};

const BYTES_PER_CHECK: usize = 1 << 14;

pub fn register(module: &mut Module) {
    for name in ["print", "to_string", "debug", "to_debug"] {
        FuncRegistration::new(name).set_into_module(module, |call: NativeCallContext, list: &mut Array| {
            join(&call, ["[", "]"], list.iter_mut().map(|item| (None, item)))
        });
        FuncRegistration::new(name).set_into_module(module, |call: NativeCallContext, map: &mut Map| {
            join(&call, ["#{", "}"], map.iter_mut().map(|(key, value)| (Some(key.as_str()), value)))
        });
    }
}

fn join<'a>(
    call: &NativeCallContext,
    [opening, closing]: [&str; 2],
    entries: impl Iterator<Item = (Option<&'a str>, &'a mut Dynamic)>,
) -> String {
    let mut text = String::from(opening);
    let mut next_check = BYTES_PER_CHECK;
    for (index, (key, value)) in entries.enumerate() {
        if index > 0 {
            text += ", ";
        }
        if let Some(key) = key {
            text += &format!("{key:?}: ");
        }
        match call.call_native_fn_raw("to_debug", true, &mut [value]).map(Dynamic::into_immutable_string) {
            Ok(Ok(part)) => text += &part,
            _ if checkpoint::check().is_err() => return format!("{opening}...{closing}"),
            _ => text += &format!("{value:?}"),
        }
        if text.len() >= next_check {
            // The finished text is copied once more.
            if checkpoint::reserve(text.len()).is_err() {
                // Given an error, Rhai would write the whole value by itself. The script stops at its next step.
                return format!("{opening}...{closing}");
            }
            next_check = text.len() + BYTES_PER_CHECK;
        }
    }
    text + closing
}
