// Drawing part of a Vbo: only `first` and `count` change, and nothing is uploaded.
import "parts/rosette" as rosette;
size(900, 340);

let loops = Vbo(rosette::ribbon(7, 255));

fn draw() {
    background(12, 12, 22);
    let total = loops.vertex_count;
    let share = fract(0.35 + clock.time * 0.08);
    let ranges = [
        #{ count: floor(total * share) },
        #{ first: floor(total * share * 0.8), count: total / 5 },
        #{ first: floor(total * share) },
    ];
    for (part, i) in ranges {
        with transform() {
            translate(160 + i * 290, height / 2);
            scale(0.48);
            tint(255, 30);
            loops.draw();
            tint(255);
            loops.draw(part);
        }
    }
}
