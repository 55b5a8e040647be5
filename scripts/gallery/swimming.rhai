// The vertices stay put while noise slides the texture coordinates, so the picture lies under water.
import "parts/sheet" as sheet;
size(600, 600);

let tile = Image("data/tile.jpg");
let pool = sheet::grid(48, 48);
const REST = pool.tex_coords;
// 0 on the border, so that the frame holds still.
const FREEDOM = (sin(REST.x * PI) * sin(REST.y * PI)).reshape([-1, 1]);
pool.vertices = REST * 540 + 30;

fn draw() {
    background(10, 26, 38);
    let t = clock.time * 0.35;
    let flow = stack([noise(REST.x * 3, REST.y * 3, t), noise(REST.x * 3 + 9, REST.y * 3, t)], 1) - 0.5;
    pool.tex_coords = REST + flow * FREEDOM * 0.14;
    let light = noise(REST.x * 4, REST.y * 4, t + 5).reshape([-1, 1]);
    pool.colors = lerp([90, 170, 215], [255, 275, 275], light);
    with tile { pool.draw(); }
}
