// A glow travels along a 100,000-vertex Vbo. Each frame sends only the colours that it touches.
import "parts/rosette" as rosette;
size(640, 640);

const SPEED = 160;      // vertices a frame
const DIM = Color(70, 60, 170, 110);

let shape = rosette::ribbon(3.5, 0);
shape.colors = [];
shape.colors.pad(shape.vertices.len(), DIM);
let loops = Vbo(shape);

// The comet starts with enough of the dim colour to cover the tail that it leaves behind.
let comet = [];
comet.pad(SPEED, DIM);
for i in 0..8_500 - SPEED {
    let heat = (i / 8_340.0) ** 2;
    comet.push(lerp(DIM, hsb(12 + 25 * heat, 255 - 190 * heat ** 3, 255), min(heat * 2.5, 1)));
}

let tail = 0;

fn update() {
    // Where the comet runs off the end of the ribbon, the rest of it goes at the start.
    let room = loops.vertex_count - tail;
    loops.write_colors(comet.extract(0, room), tail);
    if room < comet.len() {
        loops.write_colors(comet.extract(room), 0);
    }
    tail = (tail + SPEED) % loops.vertex_count;
}

fn draw() {
    background(8, 8, 18);
    blend("add");
    translate(width / 2, height / 2);
    for copy in 0..4 {
        rotate(TAU / 4);
        loops.draw();
    }
}
