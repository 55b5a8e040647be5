// Texture coordinates past 1 repeat the picture. Mipmaps keep the small copies calm.
size(900, 360);

const MODES = ["clamp_to_edge", "repeat", "mirrored_repeat"];
const CORNERS = array([[0, 0], [1, 0], [1, 1], [0, 1]]);

let tile = Image("data/tile.jpg");
let patches = MODES.map(|mode| {
    let patch = tile.crop(0, 0, 256, 256);
    patch.texture.wrap = mode;
    patch.texture.mipmaps = true;
    patch
});
let pane = Mesh(#{ vertices: CORNERS * 270, mode: "quads" });

fn draw() {
    background(18, 20, 32);
    pane.tex_coords = (CORNERS - 0.5) * (4 + 2.5 * sin(clock.time * 0.5)) + 0.5;
    text_align("center");
    text_size(19);
    translate(22, 24);
    for patch in patches {
        with patch { pane.draw(); }
        text(patch.texture.wrap, 135, 308);
        translate(293, 0);
    }
}
