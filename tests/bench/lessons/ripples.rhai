// Waves on a pond, kept in number arrays that are read and written one element at a time.
size(800, 600);
const W = 160;
const H = 120;

let now = zeros([H, W]);
let before = zeros([H, W]);
let pond = Image(W, H);

fn draw() {
    now[[random(1, H - 1).to_int(), random(1, W - 1).to_int()]] = 600;
    for y in 1..H - 1 {
        for x in 1..W - 1 {
            let around = now[[y - 1, x]] + now[[y + 1, x]] + now[[y, x - 1]] + now[[y, x + 1]];
            let level = (around / 2 - before[[y, x]]) * 0.98;
            before[[y, x]] = level;
            pond.set_pixel(x, y, Color(20 + level, 70 + level, 130 + level));
        }
    }
    let newest = before;
    before = now;
    now = newest;
    pond.draw(0, 0, 800, 600);
}
