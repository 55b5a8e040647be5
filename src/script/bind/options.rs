use super::{Fault, Outcome};
use rhai::Dynamic;
use std::str::FromStr;
use strum::VariantNames;

/// Hands each entry of a map of options to `apply`, under the variant of `Key` that it names.
pub fn read_options<Key: FromStr + VariantNames>(
    value: &Dynamic,
    mut apply: impl FnMut(Key, &Dynamic) -> Outcome<()>,
) -> Outcome<()> {
    let map = value.as_map_ref().map_err(|_| Fault::expected("options, written `#{ name: value }`", value))?;
    map.iter().try_for_each(|(name, value)| {
        let key = name.parse().map_err(|_| Fault::unknown("option", name, Key::VARIANTS))?;
        apply(key, value).map_err(|fault| fault.within(format_args!("`{name}`")))
    })
}
