// 100,000 vertices, drawn eight times a frame. The panel shows two uploads, however long it runs.
import "parts/rosette" as rosette;
size(640, 640);

const COPIES = 8;
let loops = Vbo(rosette::ribbon(3.2, 120));

fn draw() {
    background(8, 8, 18);
    blend("add");
    translate(width / 2, height / 2);
    let spread = 0.065 + 0.045 * sin(clock.time * 0.5);
    for copy in 0..COPIES {
        with transform() {
            rotate(copy * spread + clock.time * 0.04);
            scale(1.04 - copy * 0.035);
            loops.draw();
        }
    }
}
