/// A suggestion, if one of `names` is near enough to be what was meant.
pub fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let folded = typed.to_lowercase();
    let near_in_length = names.into_iter().filter(|name| *name != typed && name.len().abs_diff(typed.len()) <= 3);
    let (distance, name) =
        near_in_length.map(|name| (strsim::osa_distance(&folded, &name.to_lowercase()), name)).min()?;
    (distance <= (typed.len() / 3).min(3)).then(|| format!("Did you mean `{name}`?"))
}
