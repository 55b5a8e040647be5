// A map of indexed quads in one Vbo. Each quad's texture coordinates pick its tile from an atlas.
size(832, 576);

const COLS = 26;
const ROWS = 18;
const SIDE = 32;
const GROUNDS = ["#1d4e89", "#2f7fc1", "#e8d59a", "#6db356", "#3f8a4a", "#8b8d94"];

let atlas = Fbo(SIDE * GROUNDS.len(), SIDE);
atlas.texture.filter = "nearest";
with atlas {
    for (ground, kind) in GROUNDS {
        fill(ground);
        rect(0, 0, SIDE, SIDE);
        fill(255, 45);
        if kind < 2 { rects([[5, 9], [17, 22]], [9, 2]); } else { circles(random_array([5, 2]) * 26 + 3, 1.3); }
        fill(if kind == 4 { "#1f5c38" } else { "#f2f4f8" });
        if kind >= 4 { triangle(16, 4, 27, 27, 5, 27); }
        translate(SIDE, 0);
    }
}

const CELLS = stack(meshgrid(arange(COLS), arange(ROWS)), -1).reshape([-1, 1, 2]);
const CORNERS = array([[0, 0], [1, 0], [1, 1], [0, 1]]);
let land = Vbo(#{
    vertices: (CELLS + CORNERS) * SIDE,
    indices: arange(COLS * ROWS * 4).reshape([-1, 4]),
    mode: "quads",
});

fn update() {
    let elevation = noise(CELLS.x * 0.075, CELLS.y * 0.075, clock.time * 0.04);
    let kind = clamp(floor((elevation - 0.2) * 10), 0, GROUNDS.len() - 1);
    land.upload_tex_coords((stack([kind, 0], -1) + CORNERS) / [GROUNDS.len(), 1]);
}

fn draw() {
    with atlas.texture { land.draw(); }
}
