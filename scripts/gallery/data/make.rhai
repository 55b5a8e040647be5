// Makes the gallery's picture and model, and saves them in this folder.
size(512, 512);

// A glazed tile: cobalt and gold on a mottled white ground.
let grid = meshgrid(linspace(0, 1, 512), linspace(0, 1, 512));
let mottle = noise(grid[0] * 5, grid[1] * 5) * 0.7 + noise(grid[0] * 40, grid[1] * 40) * 0.3;
let tile = Fbo(512, 512);

fn leaf(from, to, girth) {
    let along = linspace(0, 1, 24);
    let half = sin(along * PI) * girth * (1.2 - along * 0.7);
    let edge = stack([lerp(from, to, along), half], 1);
    polygon(concat([edge, (edge * [1, -1])[range(22, 0, -1)]]));
}

fn flower(x, y, reach, petals) {
    for (ink, ring) in ["#16357f", "#3f7fc9", "#e3a52f", "#b8402c"] {
        for petal in 0..petals {
            with transform() {
                translate(x, y);
                rotate((petal + ring * 0.5) * TAU / petals);
                fill(ink);
                leaf(0, reach * (1 - ring * 0.22), reach * (1.9 - ring * 0.4) / petals);
            }
        }
    }
    fill("#f6efdc");
    circle(x, y, reach * 0.08);
}

with tile {
    Image(stack([250 - 22 * mottle, 245 - 20 * mottle, 228 - 10 * mottle], -1)).draw(0, 0);
    stroke("#f6efdc");
    stroke_width(2.5);
    flower(256, 256, 196, 12);
    for corner in [[0, 0], [512, 0], [0, 512], [512, 512]] { flower(corner[0], corner[1], 128, 12); }
    no_fill();
    stroke("#16357f");
    stroke_width(5);
    circle(256, 256, 208);
    no_stroke();
    fill("#1f8a7a");
    let turn = arange(48) * TAU / 48;
    circles(stack([cos(turn), sin(turn)], 1) * 223 + 256, 4 + 2 * (arange(48) % 2));
}
tile.save("tile.jpg");
tile.draw(0, 0);

// A rope ring: a fluted tube that twists as it goes round.
const ROWS = 140;
const COLS = 36;
let uv = meshgrid(linspace(0, TAU, COLS + 1), linspace(0, TAU, ROWS + 1));
let round_tube = uv[0] + uv[1] * 2;
let tube = 0.24 + 0.075 * cos(uv[0] * 3);
let out = 0.78 + tube * cos(round_tube);
let points = stack([out * cos(uv[1]), out * sin(uv[1]), tube * sin(round_tube)], -1);
let corner = arange((ROWS + 1) * (COLS + 1)).reshape([ROWS + 1, COLS + 1])[[0..-1, 0..-1]];
Mesh(#{
    vertices: points,
    normals: cross(points.gradient(1), points.gradient(0)).normalize(),
    colors: hsb(165 + 45 * sin(uv[0]), 190 - 60 * cos(uv[0] * 3), 255),
    indices: stack([corner, corner + 1, corner + COLS + 2, corner + COLS + 1], -1),
    mode: "quads",
}).save("ring.ply");
