use heck::ToSnakeCase;

/// The one of `names` that is near enough to be what was meant, if any is.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (folded, snake) = (typed.to_lowercase(), typed.to_snake_case());
    let near_in_length = names.into_iter().filter(|name| *name != typed && name.len().abs_diff(typed.len()) <= 3);
    let distance = |name: &str| if name == snake { 0 } else { strsim::osa_distance(&folded, &name.to_lowercase()) };
    let (distance, name) = near_in_length.map(|name| (distance(name), name)).min()?;
    (distance <= (typed.len() / 3).min(3)).then_some(name)
}

pub fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(typed, names).map(|name| format!("Did you mean `{name}`?"))
}
