use super::{Declaration, Role};
use crate::script::api::{self, TOPICS};
use crate::script::explain::foreign;
use crate::suggest::did_you_mean;

/// The reference for every script function, as Markdown.
pub fn reference() -> String {
    let mut page = String::from(
        "# Reference\n\n\
         Generated from the declarations in `src/script/api` by `make reference`.\n\
         `[name]` may be left out, and `name...` can be written as several arguments.\n\
         The [Rhai book](https://rhai.rs/book/) covers the language and its lists, maps and strings.\n",
    );
    for (topic, groups) in TOPICS {
        page += &format!("\n## {topic}\n\n| Written | Does | Example |\n|---|---|---|\n");
        page.extend(groups.iter().copied().flatten().filter(|declaration| declaration.role != Role::Place).map(row));
    }
    page
}

/// A name that scripts can use.
#[derive(Clone, Debug)]
pub struct Word {
    pub name: &'static str,
    /// Whether it is written after a dot.
    pub is_member: bool,
    /// How it is written, such as `circle(x, y, radius)`.
    pub signature: String,
}

/// Each name in the reference, once for each way of using it.
pub fn vocabulary() -> impl Iterator<Item = Word> {
    api::declarations().filter_map(|declaration| {
        let is_member = match declaration.role {
            Role::Function | Role::Variable | Role::Constant => false,
            Role::Method | Role::Getter | Role::Setter => true,
            Role::Place | Role::IndexGetter | Role::IndexSetter | Role::Operator => return None,
        };
        Some(Word { name: declaration.name, is_member, signature: declaration.signature() })
    })
}

/// How to use a name, as plain text. The error says what may have been meant.
pub fn help(name: &str) -> Result<String, String> {
    let name = name.trim_end_matches("()").rsplit('.').next().unwrap_or(name);
    let listed = || api::declarations().filter(|declaration| declaration.role != Role::Place);
    let entry = |found: &Declaration| {
        format!("{}\n    {}\n    For example: {}\n", found.signature(), described(found), found.example)
    };
    let mut entries: Vec<_> =
        listed().filter(|declaration| declaration.name.eq_ignore_ascii_case(name)).map(entry).collect();
    let standard =
        rhai::Engine::new().collect_fn_metadata(None, |found| (found.metadata.name == name).then_some(()), true);
    if !standard.is_empty() || (!name.is_empty() && !rhai::is_valid_function_name(name)) {
        entries.push(format!("{name}\n    Rhai itself has this, as part of the language: see https://rhai.rs/book/\n"));
    }
    if entries.is_empty() {
        let guess = || did_you_mean(name, listed().map(|declaration| declaration.name));
        let cure = foreign::cure(name).map(Into::into).or_else(guess);
        let cure = cure.unwrap_or("For the language, and its lists, maps and text, see https://rhai.rs/book/".into());
        return Err(format!("nothing of kiln-live's own is called `{name}`\n  {cure}"));
    }
    Ok(entries.join("\n"))
}

fn described(declaration: &Declaration) -> String {
    let mut doc = declaration.doc.trim().to_owned();
    let this = usize::from(matches!(
        declaration.role,
        Role::Method | Role::Getter | Role::Setter | Role::IndexGetter | Role::IndexSetter
    ));
    for param in declaration.params.iter().skip(this).filter(|param| !param.kind.starts_with("a number")) {
        doc += &format!(" `{}`: {}.", param.name, param.kind);
    }
    doc
}

fn row(declaration: &Declaration) -> String {
    let cell = |text: &str| text.replace('|', "\\|");
    format!(
        "| `{}` | {} | `{}` |\n",
        cell(&declaration.signature()),
        cell(&described(declaration)),
        cell(declaration.example)
    )
}
