// A scene is drawn into an Fbo, and a fan shows one slice of it, mirrored on every other wedge.
size(640, 640);

const WEDGES = 16;
let tile = Image("data/tile.jpg");
let scene = Fbo(512, 512);

let turn = linspace(0, TAU, WEDGES + 1);
let side = select(arange(WEDGES + 1) % 2 == 0, 0.32, 0.68);
let mirrors = Mesh(#{
    vertices: concat([[0, 0], stack([cos(turn), sin(turn)], 1) * 305]),
    tex_coords: concat([[0.5, 0.95], stack([side, 0.05], 1)]),
    mode: "triangle_fan",
});

fn draw() {
    with scene {
        translate(256 + 60 * sin(clock.time * 0.2), 300);
        rotate(0.4 + clock.time * 0.12);
        tile.draw(-520, -520, 1040, 1040);
    }
    background(12, 14, 26);
    translate(width / 2, height / 2);
    with scene.texture { mirrors.draw(); }
}
