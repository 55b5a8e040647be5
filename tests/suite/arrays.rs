use crate::support::{Live, assert_fails_at_its_line, output};

/// Plain-loop versions of what arrays do, to hold the real ones against.
const BY_LOOPS: &str = r#"
fn positions(shape) {
    let all = [[]];
    for side in shape { let longer = []; for at in all { for i in 0..side { longer.push(at + [i]); } } all = longer; }
    all
}
// The item of a nested list at a position, stretching as broadcasting does.
fn item(list, shape, at) {
    for (side, axis) in shape { list = list[if side == 1 { 0 } else { at[at.len() - shape.len() + axis] }]; }
    list
}
fn check(name, found, shape, expected) {
    if shape == [] { found = array([found]); } else if found.shape != shape { throw `${name} has shape ${found.shape}, not ${shape}`; }
    let flat = found.ravel().to_list();
    for (at, i) in positions(shape) {
        let wanted = expected.call(at);
        if abs(flat[i] - wanted) > 1e-9 { throw `${name} has ${flat[i]} at ${at}, not ${wanted}`; }
    }
}
fn made(shape) { floor(random_array(shape) * 9) + 1 }
fn pick(n) { random(n).to_int() }
fn any_shape() { let shape = []; for axis in 0..=pick(3) { shape.push(2 + pick(3)); } shape }
fn with_axis(at, axis, value) { at[axis] = value; at }
"#;

#[track_caller]
fn holds(rounds: usize, body: &str) {
    assert_eq!(
        output(&format!("{BY_LOOPS} let done = 0; for round in 0..{rounds} {{ {body} done += 1; }} print(done);")),
        rounds.to_string()
    );
}

#[test]
fn operators_and_maths_broadcast_as_plain_loops_do() {
    let cases = [
        "# + @",
        "# - @",
        "# * @",
        "# / @",
        "# % @",
        "# ** @",
        "(# * 2) - (@ + 1)",
        "minimum(#, @)",
        "atan2(#, @)",
        "lerp(#, @, 0.25)",
        "clamp(5.0, #, @)",
        "noise(#, 0.5, @)",
        "noise(#, @) + noise(@) + sin(#)",
    ];
    let checks = cases.map(|case| {
        let (arrays, numbers) = (
            case.replace('#', "a").replace('@', "b"),
            case.replace('#', "item(la, sa, at)").replace('@', "item(lb, sb, at)"),
        );
        format!("check({case:?}, {arrays}, shape, |at| {numbers});")
    });
    holds(
        40,
        &format!(
            r#"let whole = any_shape();
            let sa = whole.extract(pick(whole.len())).map(|side| if pick(3) == 0 {{ 1 }} else {{ side }});
            let sb = whole.map(|side| if pick(3) == 0 {{ 1 }} else {{ side }});
            let shape = sb.map(|side, axis| max(side, sa.get(axis - whole.len()) ?? 1));
            if pick(2) == 0 {{ let other = sa; sa = sb; sb = other; }}
            let a = made(sa); let b = made(sb); let la = a.to_list(); let lb = b.to_list();
            {}
            check("select", select(a < b, a, -b), shape, |at| if item(la, sa, at) < item(lb, sb, at) {{ item(la, sa, at) }} else {{ -item(lb, sb, at) }});
            let c = a; c *= b;
            check("*=", c, shape, |at| item(la, sa, at) * item(lb, sb, at));
            check("the original", a, sa, |at| item(la, sa, at));"#,
            checks.concat()
        ),
    );
}

#[test]
fn work_along_an_axis_agrees_with_plain_loops() {
    holds(
        40,
        r#"let shape = any_shape(); let axis = pick(shape.len()); let n = shape[axis];
        let a = made(shape); let list = a.to_list();
        let rest = shape; rest.remove(axis);
        let at_ = |at, i| item(list, shape, with_axis(at, axis, i));
        let lane = |at| { at.insert(axis, 0); let all = []; for i in 0..n { all.push(at_.call(at, i)); } all };
        let total = |all| all.reduce(|sum, x| sum + x, 0.0);
        check("sum", a.sum(axis), rest, |at| total.call(lane.call(at)));
        check("mean", a.mean(axis - shape.len()), rest, |at| total.call(lane.call(at)) / n);
        check("min", a.min(axis), rest, |at| lane.call(at).reduce(|least, x| min(least, x), 99.0));
        check("max", a.max(axis), rest, |at| lane.call(at).reduce(|most, x| max(most, x), 0.0));
        check("norm", a.norm(axis), rest, |at| sqrt(total.call(lane.call(at).map(|x| x * x))));
        check("normalize", a.normalize(axis).norm(axis), rest, |at| 1);
        check("gradient", a.gradient(axis), shape, |at| {
            let low = max(at[axis] - 1, 0); let high = min(at[axis] + 1, n - 1);
            (at_.call(at, high) - at_.call(at, low)) / (high - low)
        });
        check("cumsum", a.cumsum(axis), shape, |at| { let sum = 0.0; for i in 0..=at[axis] { sum += at_.call(at, i); } sum });
        let order = a.argsort(axis).to_list();
        check("argsort", zeros(shape) + arange(n).reshape(with_axis(shape.map(|side| 1), axis, n)), shape, |at| {
            let from = item(order, shape, at).to_int(); let rank = 0;
            for i in 0..n { let gap = at_.call(at, i) - at_.call(at, from); if gap < 0 || (gap == 0 && i < from) { rank += 1; } }
            rank
        });
        check("repeat", a.repeat(3, axis), with_axis(shape, axis, n * 3), |at| at_.call(at, at[axis] / 3));
        check("tile", a.tile(with_axis(shape.map(|side| 1), axis, 2)), with_axis(shape, axis, n * 2), |at| at_.call(at, at[axis] % n));
        check("concat", concat([a, -a], axis), with_axis(shape, axis, n * 2), |at| at_.call(at, at[axis] % n) * (1 - at[axis] / n * 2));
        let stacked = shape; stacked.insert(axis, 2);
        check("stack", stack([a, a * 2], axis), stacked, |at| { let part = at.remove(axis); item(list, shape, at) * (part + 1) });
        let reversed = shape; reversed.reverse();
        check("transpose", a.transpose(), reversed, |at| { at.reverse(); item(list, shape, at) });
        let m = made([shape[-1], 2]); let lm = m.to_list();
        check("dot", a.dot(m), with_axis(shape, -1, 2), |at| {
            let sum = 0.0; for k in 0..shape[-1] { sum += item(list, shape, with_axis(at, -1, k)) * lm[k][at[-1]]; } sum
        });"#,
    );
}

#[test]
fn indexing_reads_and_writes_what_plain_loops_do() {
    holds(
        150,
        r#"let shape = any_shape(); let a = arange(positions(shape).len()).reshape(shape); let list = a.to_list();
        let index = []; let taken = []; let picked = []; let has_array = false;
        for (n, axis) in shape {
            let low = pick(n); let high = low + 1 + pick(n - low); let all = [];
            switch if axis > 0 && pick(4) == 0 || index.len() < axis { 9 } else { pick(6) } {
                0 => { index.push(low - n * pick(2)); taken.push(low); continue; }
                1 => { index.push(low..high); for i in low..high { all.push(i); } }
                2 => { index.push(0..-1); for i in 0..n - 1 { all.push(i); } }
                3 => { index.push(range(low, n + 5, 2)); for i in range(low, n, 2) { all.push(i); } }
                4 if !has_array => { all = [n - 1, 0]; index.push(array(all)); has_array = true; }
                9 => for i in 0..n { all.push(i); },
                _ => { index.push(range(high - 1, -1, -1)); for i in range(high - 1, -1, -1) { all.push(i); } }
            }
            taken.push(all); picked.push(all.len());
        }
        let source = |at| { let from = []; for each in taken { from.push(if type_of(each) == "array" { each[at.shift()] } else { each }); } item(list, shape, from) };
        check(`${index}`, a[index], picked, source);
        let touched = positions(picked).map(|at| source.call(at));
        let b = a; b[index] += 1000;
        check(`${index} +=`, b, shape, |at| item(list, shape, at) + if item(list, shape, at) in touched { 1000 } else { 0 });
        check("the original", a, shape, |at| item(list, shape, at));"#,
    );
}

#[test]
fn numpy_idioms_give_numpy_results() {
    let cases = [
        (
            "stack(meshgrid(linspace(0, 1, 3), [5, 6]), -1).reshape(-1, 2)",
            "array([[0, 5], [0.5, 5], [1, 5], [0, 6], [0.5, 6], [1, 6]])",
        ),
        ("grid[[0..-1, 1..]]", "array([[1, 2], [4, 5]])"),
        ("grid * [1, 10, 100] + vec3(1)", "array([[1, 11, 201], [4, 41, 501], [7, 71, 801]])"),
        ("concat([[9, 9, 9], grid[0..1]])", "array([[9, 9, 9], [0, 1, 2]])"),
        ("grid.z[array([[0, 2], [1, 1]])].mean(1).argsort()", "array([0, 1])"),
        ("grid[[array([0, 2]), array([1, 2])]]", "array([1, 8])"),
        ("array([1 + 1e-15, 0.0 / 0.0, 1, -0.0, -2, 0, -1e-300]).argsort()", "array([4, 6, 3, 5, 2, 0, 1])"),
        ("grid[grid % 2 == 1]", "array([1, 3, 5, 7])"),
        ("grid[(grid.x > 0) & !(grid.y > 5)]", "array([[3, 4, 5]])"),
        (
            "{ let g = grid; g[g > 3] = 0; g.y = -1; g[0].x = 7; g[2][2] += 1; g }",
            "array([[7, -1, 2], [3, -1, 0], [0, -1, 1]])",
        ),
        ("grid.gradient().map(|slope| slope.sum())", "[27.0, 9.0]"),
        ("grid[1].cross([0, 0, 1])", "array([4, -3, 0])"),
        ("hsb(arange(2) * 85, 255, 255)", "array([[255, 0, 0, 255], [0, 255, 0, 255]])"),
        ("[grid.max(), grid[1].dot(grid[1]), grid.len(), (grid > 2).sum()]", "[8.0, 50.0, 3, 6.0]"),
        ("{ let all = []; for row in grid { all.push(row.x); } all }", "[0.0, 3.0, 6.0]"),
        (
            "[full([2], 7), arange(1, 0, -0.5), grid[5..9].shape, zeros(0).sum(), Color(grid[1])]",
            "[array([7, 7]), array([1, 0.5]), [0, 3], 0.0, Color(3, 4, 5, 255)]",
        ),
        ("{ const K = grid + 0; K[0..2].sum() + K.x.sin().len() + (K + 1).sum() + K.sum() }", "99.0"),
    ];
    for (code, expected) in cases {
        assert_eq!(output(&format!("let grid = arange(9).reshape([3, 3]); print({code});")), expected, "{code}");
    }
}

#[test]
fn mistakes_name_the_shapes() {
    let cases = [
        ("zeros([4, 2]) + zeros(4)", "[4, 2] and [4]"),
        ("zeros([4, 2]).dot(zeros([3, 2]))", "[4, 2] and [3, 2]"),
        ("concat([zeros([4, 2]), zeros([1, 3])])", "[1, 3]"),
        ("let a = zeros([4, 2]); a[0..2] = zeros([3, 2])", "[2, 2] and [3, 2]"),
        ("zeros(6).reshape([4, -1])", "[6] cannot be given the shape [4, -1]"),
        ("array([[1, 2], [3]])", "shape [2] and of shape [1]"),
        ("zeros(3)[3]", "no position 3 on an axis of length 3"),
        ("zeros(3)[array([0.5])]", "not a whole number"),
        ("zeros(3)[[0, 1]]", "array([...])"),
        ("zeros(3).sum(1)", "no axis 1"),
        ("zeros(3).shpae", "Did you mean `shape`?"),
        ("zeros([100000, 100000])", "too large"),
        ("zeros([50000, 1]) + zeros(50000)", "too large"),
        ("arange(1e300)", "too large"),
        ("Mesh(#{ vertices: zeros(6) })", "shape [6]"),
        ("circles(zeros([4, 2]), [1, 2])", "[4] and [2]"),
    ];
    for (code, expected) in cases {
        assert_fails_at_its_line(&format!("{code};"), expected);
    }
}

#[test]
fn no_shape_or_index_makes_an_array_function_panic() {
    let values = [
        "zeros(0)",
        "zeros([0, 2])",
        "zeros([2, 0])",
        "ones([2, 3])",
        "ones([1, 1, 2])",
        "ones(2) > 0",
        "-1",
        "0",
        "2",
        "1e18",
        "0.0 / 0.0",
        "[]",
        "[0, -1]",
        "[[]]",
        "5..1",
        "range(-9, 9223372036854775807, 9223372036854775807)",
        "range(9, -9223372036854775807, -9223372036854775807)",
    ];
    let calls = [
        "a[b]",
        "a[[b, b]]",
        "{ a[b] = b }",
        "a + b",
        "a.reshape(b)",
        "a.transpose(b)",
        "a.tile(b)",
        "a.repeat(b)",
        "a.repeat(2, b)",
        "a.dot(b)",
        "a.cross(b)",
        "a.min(b)",
        "a.normalize(b)",
        "a.gradient(b)",
        "a.argsort(b)",
        "a.cumsum(b)",
        "stack([a, b])",
        "stack([], b)",
        "concat([], b)",
        "concat([a, b], -1)",
        "meshgrid(a, b)",
        "full(a, b)",
        "hsb(a, b, 1)",
        "lerp(a, b, a)",
        "a.x",
        "a.to_list()",
        "`${a}`",
        "Image(a)",
        "Mesh(#{ vertices: a, colors: b }).vertices[b]",
        "rects(a, b)",
        "polygon(a, [b])",
        "{ let p = Image(2, 2); p.pixels[a] = b; p.draw(0, 0) }",
    ];
    let tries = calls.map(|call| format!("try {{ let a = a; {call}; }} catch {{ }} tried += 1;")).concat();
    let source = format!(
        "let all = [{}]; let tried = 0; for a in all {{ for b in all {{ {tries} }} }} print(tried);",
        values.join(", ")
    );
    assert_eq!(output(&source), (values.len().pow(2) * calls.len()).to_string());
}

#[test]
fn a_meshs_arrays_are_values_that_write_through_when_indexed() {
    let source = r#"let m = Mesh(#{ vertices: zeros([3, 2]), colors: ones([3, 3]), indices: arange(3).reshape([1, 3]) });
        let copy = m.vertices; copy[0] = 9;
        m.vertices[1] = vec2(4, 5); m.vertices[[2, 2]] += 1; m.vertices[0].y = 2; m.vertices.x -= 1;
        m.colors[0] = "red"; m.colors[1..] = [[1, 2, 3], [4, 5, 6]]; m.colors[[0, 3]] = 7; m.indices[0..2] = [2, 2];
        let plain = #{ vertices: [1, 2] }; plain.vertices[0] = 3;
        print([m.vertices, m.colors, m.indices, m.vertices.shape, copy[0], plain.vertices.len() + plain.vertices[0]]);"#;
    let expected = "[array([[-1, 2, 0], [3, 5, 0], [-1, 0, 1]]), array([[255, 0, 0, 7], [1, 2, 3, 255], [4, 5, 6, 255]]), array([2, 2, 2]), [3, 3], array([9, 9, 9]), 5]";
    assert_eq!(output(source), expected);
}

#[test]
fn arrays_compare_by_content_on_a_reload() {
    let mut live = Live::new("let k = 1; let a = zeros(2); fn draw() { a[0] += 1; print(a); }");
    assert_eq!(live.edit("k = 1", "k = 2").output(), "array([2, 0])");
    assert_eq!(live.edit("print(a)", "oops()").printed(), ["array([3, 0])"]);
    assert_eq!(live.edit("oops()", "print(a)").edit("zeros(2)", "zeros([1, 2])").output(), "array([[1, 1]])");
}

#[test]
fn a_chain_of_calls_on_an_element_leaves_the_array_alone() {
    assert_eq!(output("let a = array([1.5, 2]); print(a[0].to_int().to_string()); print(a[0]);"), "1 | 1.5");
}
