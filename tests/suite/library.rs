//! Rhai's own functions, where a sketch mixes integers and floats or a closure gives the wrong type.

use crate::support::{assert_fails_at_its_line, both_ways};

#[track_caller]
fn assert_prints(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(code, expected)| assert_eq!(both_ways(code), *expected, "{code}"));
}

#[test]
fn lists_sort_by_value() {
    assert_prints(&[
        ("let l = [0.3, 0.1, 0.2]; l.sort(|a, b| a - b); print(l);", "[0.1, 0.2, 0.3]"),
        ("let l = [0.3, 1, 0.2]; l.sort_by(|a, b| b - a); print(l);", "[1, 0.3, 0.2]"),
        ("let l = [2, 0.5, 1]; l.sort(); print(l); l.sort_desc(); print(l);", "[0.5, 1, 2] | [2, 1, 0.5]"),
        ("const L = [2, 0.0 / 0.0, 0.5]; print(L.order()); print(L[0]);", "[0.5, 2, NaN] | 2"),
        ("print([0.2, 0.1].order(|a, b| a - b) + [1, 2.5].order_desc());", "[0.1, 0.2, 2.5, 1]"),
        ("print([[1, 'b'], [0, 'c'], [1, 'a']].order_by(|a, b| a[0] < b[0]));", "[[0, c], [1, b], [1, a]]"),
        (r#"print(["pear", 'b', "apple"].order());"#, r#"["apple", b, "pear"]"#),
        (r#"fn by(a, b) { a - b } let l = [0.2, 0.1]; l.sort("by"); print(l);"#, "[0.1, 0.2]"),
        ("let l = arange(99).to_list(); l.sort(|a, b| random() - 0.5); print(array(l).sum());", "4851.0"),
    ]);
}

#[test]
fn any_list_of_numbers_comes_out_in_order() {
    let source = "for n in 0..40 {
        let list = floor(random_array(n) * 9).to_list().map(|x| if x > 4 { x.to_int() } else { x });
        let expected = array(list)[array(list).argsort()].to_list();
        if list.order() != expected || list.order(|a, b| a - b) != expected { print(list); }
    }";
    assert_eq!(both_ways(source), "");
}

#[test]
fn switch_matches_by_value() {
    assert_prints(&[
        (r#"print(switch floor(1.5) { 1 => "one", _ => "none" });"#, "one"),
        (r#"print(switch 2 { 1.0 | 2.0 => "float", _ => "none" });"#, "float"),
        (r#"print(switch round(-0.3) { 0 => "zero", _ => "none" });"#, "zero"),
        (r#"print([1, 1.0].map(|n| switch n { 1 => "integer", 1.0 => "float" }));"#, r#"["integer", "float"]"#),
        (
            r#"print([1.5, 2.0, 9.0].map(|n| switch n { 1 => 'a', 2 if false => 'b', 0..3 => 'c', _ => 'd' }));"#,
            "[c, c, d]",
        ),
        (r#"print(switch [floor(0.5), 1] { [0, 1] => "up", _ => "none" });"#, "up"),
        (r#"print(switch #{ x: 1.0 } { #{ x: 1 } => "map", _ => "none" });"#, "map"),
        (r#"print(switch "ab"[0] { "a" => 1, _ => 0 } + switch "a" { 'a' => 1, _ => 0 });"#, "2"),
        (r#"print(switch vec2(1, 1) { 1 => "one", _ => "none" });"#, "none"),
    ]);
}

#[test]
fn a_whole_float_will_do_for_a_count_or_an_offset() {
    assert_prints(&[
        ("let l = [1, 2, 3, 4]; l.remove(floor(1.5)); l.insert(0.0, 9); l.truncate(3.0); print(l);", "[9, 1, 3]"),
        (r#"print([[1, 2, 3].extract(1.0, 1), [1, 2].get(1.0), "hello".sub_string(1.0, 2.0)]);"#, r#"[[2], 2, "el"]"#),
        ("let n = 4.0; print([n.is_even(), to_hex(n), n]);", r#"[true, "4", 4.0]"#),
        ("print([1.5 in 0..3, 3.0 in 0..3, 3.0 in 0..=3, -0.5 in 0..3]);", "[true, false, true, false]"),
        (
            "print([0.3 in 0.2..0.8, 0.9 in 0.0..0.5, 1.2 !in 0.5..=1.1, (0.5..1.5).contains(0.7)]);",
            "[true, false, true, true]",
        ),
        ("let r = 0.5..3; print([0.0 in r, 1.0 in r, 5 in 3.., 'a' in \"a\"]);", "[false, true, true, true]"),
        ("for x in range(0.5, 2, 1) { print(x); }", "0.5 | 1.5"),
    ]);
}

#[test]
fn methods_that_ask_a_closure_keep_rhais_meaning() {
    assert_prints(&[
        ("print([1, 2, 3].filter(|n, i| if i > 0 { n < 3 }));", "[2]"),
        (
            "let l = [1, 2, 3, 2]; print([l.index_of(|n| n == 2, 2), l.find(|| this < 3, -2), l.index_of(|n| false)]);",
            "[3, 2, -1]",
        ),
        ("let l = [1, 2, 3, 4]; print([l.drain(|n| n == 1), l.retain(|n| n < 4), l]);", "[[1], [4], [2, 3]]"),
        ("let l = [1, 1, 2]; print(l.filter(|n, i| l.index_of(n) == i));", "[1, 2]"),
        ("let l = [1, 2, 4, 5]; l.dedup(|a, b| b == a + 1); print(l);", "[1, 4]"),
        (
            "let m = #{ a: 1, b: 2, c: 3 }; m.retain(|k, v| v > 1); m.drain(|k| this > 2); print(m.filter(|k| true));",
            r#"#{"b": 2}"#,
        ),
    ]);
}

#[test]
fn what_has_no_right_answer_is_an_error_that_teaches() {
    let cases = [
        ("[1, 2].filter(|n| n % 2);", "must give true or false, but gave the number 1"),
        ("[1, 2].dedup(|a, b| a - b);", "must give true or false"),
        ("[1, 2].dedup(|a, b| oops());", "no function called `oops`"),
        ("[2, 1].sort(|a, b| { });", "must give a number, but gave nothing"),
        ("[#{}, #{}].sort();", "Say what to sort by"),
        ("[1, \"a\"].sort();", "whether the number 1 comes before the text"),
        ("[1, 2].remove(0.5);", "`remove` needs a whole number here, but got 0.5"),
        ("let r = 0.2..0.8; 0.3 in r;", "holds only whole numbers"),
        ("switch 0.3 { 0.0..0.5 => 1, _ => 2 }", "must have whole ends"),
        ("let m = #{}; m.draw(); fn draw() { }", "a map that has no such method"),
        ("const L = [2, 1]; L.sort();", "cannot be changed"),
        ("const L = [2, 1]; L.remove(0.0);", "cannot be changed"),
    ];
    for (code, expected) in cases {
        assert_fails_at_its_line(code, expected);
    }
}

#[test]
fn text_is_padded_and_values_are_written_as_in_rhai() {
    let engine = kiln_live::rhai::Engine::new();
    for code in [
        r#"let s = "é"; s.pad(6, "ab"); s.pad(2, 'x'); s.pad(7, 'y'); s.pad(9, ""); s.pad(-1, 'z'); s"#,
        r#"`${[1, 2.0, "a\"", 'c', (), [], #{}, #{ "a b": [true], c: 1..2 }]}`"#,
    ] {
        assert_eq!(both_ways(&format!("print({{ {code} }});")), engine.eval::<String>(code).unwrap());
    }
}
