//! Ways of writing from other languages, looked for on a line that Rhai could not parse.

use regex_lite::Regex;
use std::sync::LazyLock;

/// A pattern, the fault and the cure. The group `at` is what is pointed to. The first that matches wins.
const HABITS: &[(&str, &str)] = &[
    (
        r"(?<at>[“”„‘’])",
        "`$at` is a curly quote, as slides and word processors make\nType a straight one instead: `\"`.",
    ),
    (r"(?<at>[–—−])", "`$at` is a dash, as slides and word processors make\nType a minus sign instead: `-`."),
    (
        r"(?<at>\d+\.\d+\s*\.\.=?\s*-?[\d.]+|\d+\s*\.\.=?\s*-?\d+\.\d+)\s*=>",
        "the range of a case must have whole ends\nUse `if` instead, as in `if x in $at { }`.",
    ),
    (r"(?<at>×)", "`×` is not an operator\nWrite `*`."),
    (
        r"(?<at>[\u{a0}\u{200b}])",
        "there is an invisible character here, as web pages have\nDelete it, and type a space.",
    ),
    (r"^(?<at>\{\\rtf)", "this file is saved as rich text\nIn your editor, choose Make Plain Text, and save it again."),
    (r"[(,=:]\s*(?<at>#[0-9a-fA-F]{3,8})\b", "a colour in hex is text\nPut it in quotes: `\"$at\"`."),
    (r"(?:^|\s)(?<at>#)(?:\s|[a-zA-Z#]|$)", "`#` does not start a comment\nWrite `//`."),
    (
        r"\b(?<at>for)\s*\(\s*(?:let|var|int|float)?\s*(?<name>\w+)\s*=\s*(?<from>[^;]+?)\s*;\s*\w+\s*<(?<or>=?)\s*(?<to>[^;]+?)\s*;\s*\w+\s*\+\+",
        "a `for` goes through a range, and has no `;`\nWrite `for $name in $from..$or$to { }`.",
    ),
    (
        r"\b(?<at>for)\s*\([^;]*;[^;]*;",
        "a `for` goes through a range, and has no `;`\nWrite `for i in range(start, end, step) { }`, or use `while`.",
    ),
    (
        r"\b(?<at>for)\s*\(\s*(?:let|const|var)?\s*(?<name>\w+)\s+(?:of|in)\s+(?<list>[\w.]+)",
        "a `for` has no brackets, and uses `in`\nWrite `for $name in $list { }`.",
    ),
    (
        r"^\s*(?<at>function|def|void|func)\s+(?<name>\w+)\s*\(",
        "a function starts with `fn`, not `$at`\nWrite `fn $name(...) { }`.",
    ),
    (r"\b(?<at>function)\s*\(", "a function with no name is written between bars\nWrite `|x| x * 2`."),
    (r"\b(?<at>lambda)\b[\w, ]*:", "a function with no name is written between bars\nWrite `|x| x * 2`."),
    (
        r"[(=]\s*\(?(?<names>[\w, ]*?)\)?\s*(?<at>=>)",
        "a function with no name is written between bars\nWrite `|$names| ...`.",
    ),
    (
        r"^\s*(?<at>class)\s+\w+",
        "there are no classes\nKeep the data in a map, `#{ x: 0 }`, and write its methods with `fn` and `this`.",
    ),
    (r"\b(?<at>new)\s+(?:p5\.|P)Vector\b", "there is no `new`\nWrite `vec2(x, y)`."),
    (r"\b(?<at>new)\s+(?<name>\w+)", "there is no `new`\nCall `$name(...)` by itself."),
    (
        r"(?:^|[;{])\s*(?<at>var|int|float|double|boolean|String|color|PVector)\s+(?<name>\w+)\s*[=;]",
        "a variable is made with `let`, not `$at`\nWrite `let $name = ...;`.",
    ),
    (r"\bfn\s+\w+\s*\((?:[^)]*,\s*)?(?<at>int|float)\s+(?<name>\w+)", "a parameter has no type\nWrite just `$name`."),
    (r"(?<name>\w[\w.\[\]]*)(?<at>(?<sign>[+-])[+-])\s*(?:[;)}]|$)", "there is no `$at`\nWrite `$name $sign= 1`."),
    (r"(?:^|[;{])\s*(?<at>(?<sign>[+-])[+-])(?<name>\w+)", "there is no `$at`\nWrite `$name $sign= 1`."),
    (r"(?<at>(?<short>[=!]=)=)", "there is no `$at`\nWrite `$short`."),
    (r"\s(?<at>\?)\s.*:", "there is no `? :`\nWrite `if test { this } else { that }`, which gives a value too."),
    (r"(?:^|[=(,\[]|\breturn)\s*(?<at>\{)\s*(?<key>\w+)\s*:[^:]", "a map starts with `#{`\nWrite `#{ $key: ... }`."),
    (r"\b(?<at>elif|elsif|elseif)\b", "there is no `$at`\nWrite `else if`."),
    (r"\s(?<at>and)\s", "there is no `and`\nWrite `&&`."),
    (r"\s(?<at>or)\s", "there is no `or`\nWrite `||`."),
    (r"\b(?<at>not)\s+[\w(]", "there is no `not`\nWrite `!`."),
    (
        r"^\s*(?<word>if|else|while|for|fn)\b.*(?<at>:)\s*$",
        "a block goes between braces, and has no `:`\nWrite `$word ... { }`.",
    ),
    (r"\b(?:if|while)\b[^{=]*[^=!<>{](?<at>=)[^=>]", "`=` sets a variable, and does not compare\nWrite `==`."),
    (r"\b(?<at>null|nil)\b", "there is no `$at`\nWrite `()` for nothing."),
    (r"\b(?<at>case)\s+\S+\s*:", "a `switch` has no `case`\nWrite `switch x { 1 => ..., _ => ... }`."),
    (r"(?<at>')[^'\\]{2,}'", "single quotes hold just one character\nPut text between double quotes: `\"like this\"`."),
    (r#"\b(?<at>f)""#, "there are no f-strings\nUse backticks: `x is $${x}`."),
    (r"[^\w.)\]](?<at>\.(?<digits>\d+))", "a number cannot start with a dot\nWrite `0.$digits`."),
    (r"\b(?<number>\d+\.\d+)(?<at>f)\b", "a float needs no `f`\nWrite `$number`."),
    (
        r"^\s*(?<at>setup|update|draw|(?:key|mouse)\w+)\s*\(\w*\)\s*\{",
        "a function starts with `fn`\nWrite `fn $at(...) { }`.",
    ),
    (
        r"\bfn\s+(?<name>\w+)\s*(?<at>\{)",
        "a function has round brackets, even with nothing in them\nWrite `fn $name() { }`.",
    ),
    (r"\bfn\s+\w+\s*\([^)]*(?<at>=)", "a parameter has no default\nRemove it, and give the value in each call."),
    (r"\bfor\s+(?<name>\w+)\s+(?<at>of)\s", "a `for` uses `in`, not `of`\nWrite `for $name in ...`."),
    (r"\bfor\s+\w+\s+in\s+(?<at>\d+)\s*\{", "a `for` cannot go through a number\nWrite `0..$at`."),
    (r"\w(?<at>\.\.\.)\w", "a range has two dots\nWrite `0..10`, or `0..=10` to take in the end."),
    (r"\b(?<number>\d+)(?<at>px|deg|ms)\b", "a number has no unit\nWrite `$number`."),
    (r"\b(?<number>\d+) ?(?<at>sin|cos|PI|TAU|random|noise)\b", "multiplying needs its sign\nWrite `$number * $at`."),
    (r"=\s*(?<whole>\d+)(?<at>,)(?<part>\d+)\s*;", "a fraction follows a dot, not a comma\nWrite `$whole.$part`."),
    (
        r#"^\s*(?<name>fill|stroke|print|background|blend)\s+(?<at>["\d])"#,
        "a call has round brackets\nWrite `$name(...);`.",
    ),
    (r"[:=]\s*(?<at>\()[^()]*,[^()]*\)", "a list has square brackets\nWrite `[x, y]`."),
    (
        r"^\s*(?<at>[A-Za-z]+)(?: [a-zA-Z]+,?){3,}[.!]?\s*$",
        "this is not code\nIf it is a note, start the line with `//`.",
    ),
    (
        r"^\s*(?<at>import|from)\s+[a-z]",
        "only your own files are imported, and the rest is built in\nRemove this line, or write `import \"shapes\" as shapes;`.",
    ),
];

/// The column of a habit on a line, from 0, and what to say of it. The line has its texts and comments blanked.
pub fn find(line: &str) -> Option<(usize, String)> {
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| HABITS.iter().map(|(pattern, _)| Regex::new(pattern).expect("it is tested")).collect());
    let (found, (_, advice)) =
        PATTERNS.iter().zip(HABITS).find_map(|(pattern, habit)| Some((pattern.captures(line)?, habit)))?;
    let mut text = String::new();
    found.expand(advice, &mut text);
    Some((line[..found.name("at")?.start()].chars().count(), text))
}
