// A cloth of springs, with vectors kept in maps.
size(800, 600);
const SIDE = 40;

let knots = [];
let springs = [];
for i in 0..SIDE * SIDE {
    let place = vec2(205 + i % SIDE * 10, 40 + i / SIDE * 10);
    knots.push(#{ place: place, speed: vec2(0, 0), pinned: i < SIDE && i % 13 == 0 });
    if i % SIDE > 0 { springs.push([i - 1, i]); }
    if i >= SIDE { springs.push([i - SIDE, i]); }
}

fn update() {
    let wind = vec2(0.01 * sin(clock.time), 0.01);
    for spring in springs {
        let span = knots[spring[1]].place - knots[spring[0]].place;
        let pull = span.normalize() * (span.length() - 10) * 0.4;
        knots[spring[0]].speed += pull;
        knots[spring[1]].speed -= pull;
    }
    for i in 0..knots.len() {
        if knots[i].pinned { continue; }
        knots[i].speed = (knots[i].speed + wind) * 0.98;
        knots[i].place += knots[i].speed;
    }
}

fn draw() {
    background(20, 14, 28);
    stroke(240, 190, 140);
    for spring in springs {
        let from = knots[spring[0]].place;
        let to = knots[spring[1]].place;
        line(from.x, from.y, to.x, to.y);
    }
}
