// A list holds many things: here, seeds that drift on the wind.
size(800, 600);
stroke_width(2);

// #{ } is a map: a few values, each with a name.
fn seed(x, y) {
    #{ x: x, y: y, hue: random(-30, 36), age: 0, heading: 0 }
}

// [] is an empty list, and push adds to its end.
let seeds = [];
for i in 0..600 {
    seeds.push(seed(random(width), random(height)));
    seeds[i].age = random(1);       // seeds[0] is the first, and seeds[1] the next
}

fn mouse_dragged() { seeds.push(seed(mouse.x, mouse.y)); }

fn update() {
    for i in 0..seeds.len() {
        // noise is like random, but places that are close get numbers that are close.
        let wind = 8 * noise(seeds[i].x / 400, seeds[i].y / 400, clock.time / 12) - 4;
        seeds[i].heading = wind;
        seeds[i].x += cos(wind);
        seeds[i].y += sin(wind);
        seeds[i].age += 0.006;
        if seeds[i].age > 1 { seeds[i] = seed(random(width), random(height)); }
    }
}

fn draw() {
    background(14, 34, 48);
    // To look without changing, this shorter loop will do. Each s is a copy.
    for s in seeds {
        let reach = 46 * sin(s.age * PI);
        fill(hsb(s.hue, 150, 255, 210));
        line(s.x, s.y, s.x - reach * cos(s.heading), s.y - reach * sin(s.heading));
        circle(s.x, s.y, reach / 10);
    }
}

// Try these:
// - Drag the mouse to sow more.
// - Make the wind gusty: change both 400s to 90. The seeds drift on from where they are.
// - Paint with them: put // in front of background.
// - Change the hues to random(90, 170). That changes how the list starts, so it starts again.
