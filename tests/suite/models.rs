use crate::support::{Live, output};

/// Loads the bytes, and prints what `code` makes of the mesh `m`.
fn load(bytes: impl AsRef<[u8]>, code: &str) -> Live {
    let mut live = Live::prepare(&[], |path, options| kiln_live::Sketch::open(path, &crate::support::GPU, options));
    live.write("model", bytes);
    live.save(&format!("let m = Mesh();\nm.load(\"model\"); m.draw(); print({code});"));
    live
}

#[test]
fn any_mesh_comes_back_from_a_save_and_a_load() {
    let source = r#"let done = 0;
        for round in 0..60 {
            let n = 3 + random(9).to_int(); let mode = ["triangles", "lines", "points"][round % 3];
            let m = Mesh(#{ vertices: (random_array([n, 3]) - 0.5) * 10.0 ** (round % 9 - 4), mode: mode });
            if random() < 0.5 { m.colors = random_array([n, 4]) * 255; }
            if random() < 0.5 { m.normals = random_array([n, 3]); }
            if random() < 0.5 { m.tex_coords = random_array([n, 2]); }
            if mode != "points" { m.indices = floor(random_array(6 + round % 4 * 6) * n); }
            for name in ["m.obj", "m.ply"] {
                m.save(name);
                let back = Mesh().load(name);
                if back.mode != mode { throw `${name}: ${back.mode}`; }
                for (pair, i) in [[m.vertices, back.vertices], [m.colors, back.colors], [m.normals, back.normals], [m.indices, back.indices], [m.tex_coords, back.tex_coords]] {
                    if pair[0].shape != pair[1].shape || (abs(pair[0] - pair[1]) > if i == 4 { 1e-7 } else { 0 }).sum() > 0 { throw `${name}: ${pair}`; }
                }
                done += 1;
            }
        }
        print(done);"#;
    assert_eq!(output(source), "120");
}

#[test]
fn other_modes_are_saved_as_they_are_drawn() {
    let source = r#"for mode in ["quads", "triangle_strip", "line_loop"] {
        Mesh(#{ vertices: [[0, 0], [1, 0], [1, 1], [0, 1]], mode: mode }).save("m.obj"); print(Mesh().load("m.obj").indices); }"#;
    assert_eq!(
        output(source),
        "array([0, 1, 2, 0, 2, 3]) | array([0, 1, 2, 2, 1, 3]) | array([0, 1, 1, 2, 2, 3, 3, 0])"
    );
}

#[test]
fn an_obj_file_as_people_have_it() {
    let text = "# Modèle café\nmtllib missing.mtl\no first\nv 0 0 0 1 0 0\nv\t1.0 0 0 0 1 0 # note\n  v 1e0 +1 0 0 0 1\nv 0 1 \\\n 0 1 1 1\n\
        vt 0 0\nvt 1 0.25 0\nvn 0 0 1\nusemtl nothing\ns off\nf 1/1/1 2/2/1 3/2/1 4/1/1\ng second\nf -4/-1/-1 -3/-1/-1 -2/-1/-1";
    let latin1: Vec<u8> = text.chars().map(|c| c as u8).collect();
    for bytes in [
        text.into(),
        format!("\u{feff}{text}\n").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        latin1,
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let found = load(bytes, "[m.indices, m.vertices.y, m.tex_coords.y, m.colors.x, m.normals.z.sum()]").output();
        assert_eq!(
            found,
            "[array([0, 1, 2, 0, 2, 3, 4, 1, 2]), array([0, 0, 1, 1, 0]), array([1, 0.75, 0.75, 1, 0.75]), array([255, 0, 0, 255, 255]), 5.0]"
        );
    }
    assert_eq!(
        load("v 1 2 3\nv 4 5 6 1\n", "[m.mode, m.vertex_count, m.colors.len()]").output(),
        r#"["points", 2, 0]"#
    );
}

#[test]
fn a_concave_face_keeps_its_area_and_its_facing() {
    let corners = ["v 0 0 0", "v 0 4 0", "v 0 4 4", "v 0 2 1", "v 0 0 4"].join("\n");
    let corners = corners + "\nv 0 2 0\nv 0 0 2";
    let normals = "{ let t = m.vertices[m.indices.reshape(-1, 3)]; let n = cross(t[[0.., 1]] - t[[0.., 0]], t[[0.., 2]] - t[[0.., 0]]).x / 2; [n.sum(), abs(n).sum()] }";
    for (face, expected) in [
        ("1 2 3 4 5", "[10.0, 10.0]"),
        ("3 4 5 1 2", "[10.0, 10.0]"),
        ("5 4 3 2 1", "[-10.0, 10.0]"),
        ("1 6 2 3 4 4 5 7", "[10.0, 10.0]"),
    ] {
        assert_eq!(load(format!("{corners}\nf {face}"), normals).output(), expected);
    }
}

/// A quad, with its properties in an odd order and of odd types, among things that nothing wants.
fn odd_ply(format: &str, newline: &str) -> Vec<u8> {
    let header = format!(
        "ply\nformat {format} 1.0\ncomment créé\nobj_info x\nelement camera 1\nproperty list uchar short stuff\n\
        element face 1\nproperty uchar flags\nproperty list ushort uint vertex_index\n\
        element vertex 4\nproperty short z\nproperty float red\nproperty double y\nproperty char confidence\nproperty int x\n\
        property float green\nproperty float blue\nproperty float32 texture_u\nproperty float32 texture_v\nend_header\n"
    );
    let mut bytes = header.replace('\n', newline).into_bytes();
    macro_rules! put {
        ($($value:expr),*) => {{$(match format {
            "ascii" => bytes.extend(format!("{} ", $value).bytes()),
            "binary_big_endian" => bytes.extend($value.to_be_bytes()),
            _ => bytes.extend($value.to_le_bytes()),
        }
        )*}};
    }
    put!(2_u8, 10_i16, 13_i16, 10_u8, 4_u16, 0_u32, 1_u32, 2_u32, 3_u32);
    for (x, y) in [(0_i32, 0.0_f64), (2, 0.0), (2, 1.5), (0, 1.5)] {
        put!(-7_i16, 1.0_f32, y, -1_i8, x, 0.2_f32, 0.0_f32, 0.5_f32, 0.25_f32);
    }
    bytes
}

#[test]
fn a_ply_file_in_any_encoding_with_any_properties() {
    for format in ["ascii", "binary_little_endian", "binary_big_endian"] {
        for (start, newline) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let found = load(
                [start.as_bytes(), &odd_ply(format, newline)].concat(),
                "[m.indices, m.vertices[2], m.colors[3], m.tex_coords[0], m.has_normals()]",
            )
            .output();
            assert_eq!(
                found,
                "[array([0, 1, 2, 0, 2, 3]), array([2, 1.5, -7]), array([255, 51, 0, 255]), array([0.5, 0.75]), false]",
                "{format}"
            );
        }
    }
    let start = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
    assert_eq!(
        load(
            format!("{start}element face 0\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0"),
            "m.mode"
        )
        .output(),
        "points"
    );
    let by_corner = format!(
        "{start}element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 2 1 0 6 0 1 0.5 1 1 1\n"
    );
    assert_eq!(load(by_corner, "m.tex_coords.x").output(), "array([1, 0.5, 0])");
}

/// The four corners of a square, on lines 9 to 12, and then these faces.
fn square_ply(count: usize, faces: &str) -> String {
    format!(
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nelement face {count}\n\
        property list uchar int vertex_indices\nend_header\n0 0\n1 0\n1 1\n0 1\n{faces}"
    )
}

fn warnings(live: &Live) -> String {
    live.sketch.status().warnings.iter().map(|warning| warning.message.as_str()).collect::<Vec<_>>().join(" | ")
}

#[test]
fn a_model_loads_if_its_triangles_can_be_told_and_says_what_was_left_out() {
    let obj = |rest: &str| format!("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n{rest}");
    let both = "0, 1, 2, 0, 2, 3";
    let cases = [
        (obj("f 1//1 2//2 3//3"), "0, 1, 2", "normals (a face uses normal 1, but the file has 0)"),
        (obj("f 1/5 2/5 3/5"), "0, 1, 2", "texture coordinates (a face uses texture coordinate 5"),
        (obj("vt 0 0\nf 1/1/0 2/1/0 3/1/0"), "0, 1, 2", "normals (line 6: `0` is not"),
        (obj("vn -1.#IND00 0 0\nf 1//1 2//1 3//1"), "0, 1, 2", "normals (line 5"),
        (obj("f 1 2\nf 1 2 3\nf\nf 1 3 4"), both, "2 faces (line 5: a face ends after 2"),
        (obj("f 1 2 3\nf 1 2 9\nf 1 3 4"), both, "1 face (a face uses vertex 9, but there are only 4)"),
        (obj("vt 0 0\nf 1/1 2/1 3/1\nf 4/1 x/1 1/1\nf 1/1 3/1 4/1"), both, "1 face (line 7: `x`"),
        (obj("f 1 2 3\nf 0 3 4"), "0, 1, 2", "1 face (line 6: `0`"),
        (obj("v 1 oops 1\nv 5 5 5\nf 1 2 5\nf 1 2 6"), "0, 1, 5", "1 vertex (line 5: `oops`"),
        (obj("v 1 1\nf 1 2 3\nf 1 2 5"), "0, 1, 2", "1 vertex (line 5: it ends after 2"),
        (obj("v 1 1 1.#INF\nf 1 2 3\nf 1 2 5"), "0, 1, 2", "1 vertex (line 5: `1.#INF`"),
        (obj("f 1 2 3\nf 1 2 3.5\nf 1 2 1.23457e+06"), "0, 1, 2", "2 faces (line 6: `3.5`"),
        (square_ply(2, "3 0 1 2\n3 0 2 4\n"), "0, 1, 2", "1 face (a face uses vertex 4, but"),
        (square_ply(1, "4 0 1 2 3\n").replace("face", "cell"), "", "1 element (`cell`"),
        (obj("f 1 2 3\nl 1 4"), "0, 1, 2", "lines"),
        (square_ply(2, "3 0 1 2 3 1 1 1\n3 0 2 3 3 1 1 1\n"), both, "spare values (line 13: a `face`"),
        (square_ply(2, "3 0 1 2 0\r\n\r\n3 0 2 3 red"), both, "spare values"),
        (square_ply(2, "3 0 1 2\n3 0 2 3\n").replace("1 0\n", "1 0 3\n"), both, "spare values (line 10: a `vertex`"),
        (square_ply(3, "3 0 1 2 1\n3 0 1\n3 0 2 3\n"), both, "1 face (line 14"),
        (square_ply(4, "3 0 1 2\n2 0 1\n3 0 1 7\n3 0 2 3\n"), both, "2 faces (a face has 2 of"),
        (square_ply(1, "3 0 1 2\n3 0 2 3\n"), "0, 1, 2", "the end of the file (line 14"),
    ];
    for (text, indices, left_out) in cases {
        let mut live = load(&text, "m.indices");
        assert_eq!(live.output(), format!("array([{indices}])"), "{text}");
        assert!(warnings(&live).contains(&format!("left out {left_out}")), "{text}: {}", warnings(&live));
    }
}

#[test]
fn wrapped_lines_and_triangle_strips_in_a_ply_need_no_warning() {
    let strips = square_ply(1, "8 1 2 0 3 -1 0 0 1\n").replace("face", "tristrips");
    for (text, indices) in [(square_ply(2, "3\n0 1 2 3 0\n2 3"), "0, 1, 2, 0, 2, 3"), (strips, "1, 2, 0, 0, 2, 3")] {
        let mut live = load(&text, "m.indices");
        assert_eq!((live.output(), warnings(&live)), (format!("array([{indices}])"), String::new()));
    }
}

#[test]
fn oddly_written_files_give_their_triangle_with_no_warning() {
    let obj = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\n";
    let ply = square_ply(1, "3 0 1 2\n");
    let texts = [
        format!("v 9 9 9\n\u{feff}{}", obj.replace("1 2 3", "2 3 4")),
        format!("\u{1a}\u{a0} {obj}"),
        format!("g my\\\n{}", obj.replace("f 1", "usemtl C:\\red\\\r\nf 1")),
        format!("g one \\\n f1 v\no chair rev 2\nparm v 0 0 1 1\n{obj}"),
        obj.replace("1 2 3", "1.0 2.000e+00 -2."),
        obj.replace(" 0\n", "\n"),
        ply.replace("1 0\n", "1 0 # a corner\n# 5 5\n") + "# the end",
        ply.replace("face", "faces").replace("element vertex", "element vertices"),
    ];
    let utf16 = format!("\u{feff}{ply}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let wide = binary_square(1, "int64", b"", &face([0_i64, 1, 2].map(i64::to_le_bytes)));
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, wide]) {
        let text = String::from_utf8_lossy(&bytes);
        let mut live = load(&bytes, "m.vertices[m.indices]");
        assert_eq!(live.output(), "array([[0, 0, 0], [1, 0, 0], [1, 1, 0]])", "{text}");
        assert_eq!(warnings(&live), "", "{text}");
    }
}

#[test]
fn whole_number_colours_run_from_0_to_1_only_if_they_are_written_so() {
    let header = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n\
        property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n";
    for (written, expected) in
        [("1.0 0.0 0.0", "255, 0, 0"), ("1 0.2 0", "255, 51, 0"), ("1 0 0", "1, 0, 0"), ("200.0 1.0 0.0", "200, 1, 0")]
    {
        let found = load(format!("{header}0.5 0.5 {written}\n"), "m.colors[0]").output();
        assert_eq!(found, format!("array([{expected}, 255])"), "{written}");
    }
}

/// A binary [`square_ply`], with bytes before and after its vertices.
fn binary_square(faces: usize, index_type: &str, before: &[u8], after: &[u8]) -> Vec<u8> {
    let header = square_ply(faces, "").replace("ascii", "binary_little_endian").replace("0 0\n1 0\n1 1\n0 1\n", "");
    let header = header.replace("uchar int", &format!("uchar {index_type}"));
    let vertices = [0.0_f32, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0].map(f32::to_le_bytes);
    [header.as_bytes(), before, vertices.as_flattened(), after].concat()
}

fn face<const N: usize>(corners: [[u8; N]; 3]) -> Vec<u8> {
    [&[3], corners.as_flattened()].concat()
}

#[test]
fn spare_bytes_in_a_binary_ply_are_refused_unless_they_are_padding() {
    let sound = face([0, 1, 2].map(u32::to_le_bytes));
    for padding in [&b"\r\n"[..], &[0; 4]] {
        let bytes = binary_square(1, "int", b"", &[&sound, padding].concat());
        assert_eq!(load(bytes, "m.indices").output(), "array([0, 1, 2])");
    }
    let undeclared_flags = [&sound[..], &[0], &sound, &[0]].concat();
    for (bytes, expected) in [
        (binary_square(2, "int", b"", &undeclared_flags), "more than its header declares"),
        (binary_square(1, "int", b"", &face([1, 2, 3].map(i64::to_le_bytes))), "12 bytes more"),
        (binary_square(1, "int", b"", &face([1, 2, 0].map(i64::to_le_bytes))), "12 bytes more"),
        (binary_square(0, "int", b"\n", b""), "blank line"),
        (binary_square(0, "int", b"\r\n", b"\n"), "blank line"),
    ] {
        let live = load(bytes, "1");
        assert!(live.error().message.contains(expected), "{}", live.error());
    }
}

#[test]
fn a_corner_with_no_normal_gets_its_face_s_and_the_others_keep_theirs() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 1 0 0\nvn 0 1 0\nvn 0 1 0\nf 1//1 2//9 3";
    assert_eq!(load(text, "m.normals").output(), "array([[1, 0, 0], [0, 0, 1], [0, 0, 1]])");
}

#[test]
fn a_model_s_warning_lasts_until_it_is_mended_and_reaches_the_terminal() {
    let sound = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let source = r#"let m = Mesh().load("a.obj"); fn draw() { m.draw(); }"#;
    let mut live = Live::with_files(&[("sketch.rhai", source), ("a.obj", &format!("{sound}f 1 2"))]);
    assert!(warnings(live.edit("m.draw();", "m.draw(); 1;").run(2)).contains("a.obj: left out 1 face"));
    for arguments in [&["check", "sketch.rhai"][..], &["render", "sketch.rhai", "-o", "a.png", "--frames", "3"]] {
        let (status, said) = crate::command_line::run_in(live.folder.path(), arguments);
        assert_eq!((status, said.matches("warning: a.obj: left out 1 face (line 5").count()), (0, 1), "{said}");
    }
    assert_eq!(warnings(live.save_file("a.obj", sound)), "");
}

#[test]
fn a_bent_face_keeps_all_its_triangles() {
    let pentagon = "v -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nv 0 1 -1\nf 1 2 3 4 5";
    assert_eq!(load(pentagon, "m.indices.len()").output(), "9");

    let mut random = fastrand::Rng::with_seed(3);
    let mut text = String::new();
    let mut triangles = 0;
    for size in (4..12).cycle().take(800) {
        text.extend((0..size).map(|_| format!("v {} {} {}\n", random.u8(..3), random.u8(..3), random.u8(..2))));
        text += &format!("f{}\n", (1..=size).map(|back| format!(" -{back}")).collect::<String>());
        triangles += size - 2;
    }
    assert_eq!(load(text, "m.indices.len() / 3").output(), triangles.to_string());
}

#[test]
fn damaged_files_are_refused_with_the_cause() {
    let ply = |rest: &str| format!("ply\nformat ascii 1.0\nelement vertex {rest}");
    let cases = [
        (ply("4000000000000\nproperty float x\nend_header\n1 2 3"), "promises 4000000000000 of `vertex`"),
        (ply("1\nproperty float x\n"), "ends inside its header"),
        (ply("2\nproperty float x\nproperty float y\nend_header\n1.5 2 3 oops"), "`vertex` 2 of 2"),
        (ply("1\nproperty float x\nproperty float why\nend_header\n1 2"), "have no `y`"),
        (ply("1\nproperty quad x\nend_header\n1"), "`quad` where a type"),
        (
            ply(
                "1\nproperty float x\nproperty float y\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n1 1 3 0 0 9",
            ),
            "uses vertex 9, but there are only 1, numbered from 0",
        ),
        (
            ply(
                "1\nproperty float x\nproperty float y\nelement face 1\nproperty list uchar int corners\nend_header\n1 1 3 0 0 0",
            ),
            "no list called `vertex_indices`",
        ),
        (ply("1\nproperty\u{a0}float\u{a0}x\nend_header\n1"), "needs plain spaces"),
        (ply("1\nproperty float x\nproperty float y\nelement face 1\nend_header\n1 1 3 0 0 0"), "no list called"),
        ("v 0 0 0\r\nv 1 1".into(), "line 2: it ends after 2 of 3 numbers"),
        ("v 0 0 0\nv 1,5 0 0".into(), "line 2: `1,5` is not a number"),
        ("v 0 0 0\nf 1 1".into(), "line 2: a face ends after 2"),
        ("v 0 0 0\nf 0 1 -2".into(), "line 2: `0` is not the number"),
        ("\n\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 0 1 2\nf 1 2 3".into(), "line 7: `0` is not the number"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0,5 0 0\nf 1 2 3".into(), "decimal points"),
        ("v 0 0 0\nv\u{a0}1 0 0\nv 0 1 0\nv 5 0 0\nf 1 2 3".into(), "line 2: `v\u{a0}1` needs plain spaces"),
        (square_ply(2, "3 0 1 2 9\n3 0 2 3 9\n3 1 2 3 9\n"), "not those that its header declares (line 13"),
        (square_ply(1, "3 0 1 2\n").replace("vertex 4", "vertex 3"), "not those that its header declares"),
        (square_ply(3, "3 0 1 2 9\n3 0 2 3 9\n"), "`face` 2 of 3"),
        ("v 0 0\nv 1 0\nv 1 1\nv 0 1\nf 0.0 1.0 2.0\nf 1.0 2.0 3.0".into(), "counts them from 1"),
        ("v 0 0 0 v 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3".into(), "line 1: a line break is missing at `v`"),
        ("v 0 0 0\nvn 0 0 1v 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3".into(), "line 2: a line break is missing"),
        ("usemtl redv 1 0 0\nv 0 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3".into(), "line 1: a line break is missing"),
        (square_ply(1, "3 0 1 2\n3 0 2 3\n").replace("vertex 4", "vertex 5"), "`3 0 1 2` as a `vertex`"),
        (
            ply("3\nproperty float x\nproperty float y\nproperty float z\nproperty float s\nproperty float t\n")
                + "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
                + "0 0 0 0 0\n1 0 0 0 0\n1 1 0 0 0\n3 2 1 0 0\n3 0 1 2\n",
            "`3 2 1 0 0` as a `face`",
        ),
        (square_ply(2, "3 1 2 3\n3 1 3 4\n"), "use vertex 4 and never 0"),
        ("solid from another format".into(), "no vertices"),
    ];
    for (text, expected) in cases {
        let live = load(&text, "1");
        assert!(live.error().message.contains(expected) && live.error_line() == 2, "{text}: {}", live.error());
    }
}

#[test]
fn a_cut_ply_is_always_refused_and_a_scrambled_one_never_panics() {
    let (whole, mut random) = (odd_ply("binary_big_endian", "\n"), fastrand::Rng::with_seed(7));
    let mut live = load(&whole, "1");
    for len in (0..whole.len()).step_by(3) {
        assert!(live.save_file("model", &whole[..len]).error().message.starts_with("cannot load"), "{len}");
    }
    for _ in 0..200 {
        let mut scrambled = whole.clone();
        (0..3).for_each(|_| scrambled[random.usize(100..whole.len())] = random.u8(..));
        live.save_file("model", scrambled);
        assert!(live.sketch.status().error.as_ref().is_none_or(|error| error.message.starts_with("cannot load")));
    }
}

#[test]
fn a_model_that_changes_on_disk_changes_wherever_it_is_held() {
    let mut live = load("v 0 0 0", "0");
    live.save(r#"let n = 0; let v = Vbo(Mesh().load("model")); let later = [];
        fn draw() { n += 1; if n == 1 { later.push(Mesh().load("model")); } print([n, v.vertex_count, later[0].vertex_count]); }"#);
    assert_eq!(live.save_file("model", "v 0 0 0\nv 1 1 1").output(), "[2, 2, 2]");
}
