use super::{Declaration, Role};
use crate::script::api::TOPICS;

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

fn row(declaration: &Declaration) -> String {
    let mut doc = declaration.doc.trim().to_owned();
    let this = usize::from(matches!(
        declaration.role,
        Role::Method | Role::Getter | Role::Setter | Role::IndexGetter | Role::IndexSetter
    ));
    for param in declaration.params.iter().skip(this).filter(|param| !param.kind.starts_with("a number")) {
        doc += &format!(" `{}`: {}.", param.name, param.kind);
    }
    let cell = |text: &str| text.replace('|', "\\|");
    format!("| `{}` | {} | `{}` |\n", cell(&declaration.signature()), cell(&doc), cell(declaration.example))
}
