// The same picture with the vertices moving instead, and the triangles drawn on top.
import "parts/sheet" as sheet;
size(600, 600);

let tile = Image("data/tile.jpg");
let cloth = sheet::grid(16, 16);
const REST = cloth.tex_coords;

fn draw() {
    background(18, 20, 32);
    let t = clock.time * 0.3;
    let sway = stack([noise(REST.x * 1.4, REST.y * 1.4, t), noise(REST.x * 1.4, REST.y * 1.4 + 9, t)], 1) - 0.5;
    cloth.vertices = REST * 480 + 60 + sway * 90;
    with tile { cloth.draw(); }
    with style(#{ tint: Color(10, 16, 40, 130), stroke_width: 1.2 }) { cloth.draw(#{ wireframe: true }); }
}
