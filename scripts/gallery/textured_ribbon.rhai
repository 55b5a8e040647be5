// A strip with a picture along it, rebuilt from arrays in every frame.
size(900, 460);

const STEPS = 240;
const ALONG = linspace(0, 1, STEPS);
let tile = Image("data/tile.jpg");
tile.texture.wrap = "repeat";
tile.texture.mipmaps = true;
let ribbon = Mesh(#{ mode: "triangle_strip" });

fn draw() {
    background(16, 20, 34);
    let t = clock.time;
    let path = stack([ALONG * 1000 - 50, 230 + 95 * sin(ALONG * 8 - t * 0.8) + 70 * (noise(ALONG * 2, t * 0.2) - 0.5)], 1);
    let across = path.gradient(0).normalize().dot([[0, 1], [-1, 0]]);
    let twist = cos(ALONG * 7 + t * 0.5 - 3.5).reshape([-1, 1]);
    // Stacking the two edges on a middle axis puts them turn and turn about.
    ribbon.vertices = stack([path - across * twist * 62, path + across * twist * 62], 1);
    ribbon.tex_coords = stack([ALONG.repeat(2) * 9 - t * 0.3, arange(2).tile(STEPS)], 1);
    ribbon.colors = 90 + 165 * abs(twist).repeat(2);
    with tile { ribbon.draw(); }
}
