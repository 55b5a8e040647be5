// A list holds many things: here, seeds that drift on the wind.
size(800, 600);

// #{ } is a map: a few values, each with a name.
fn seed(x, y) {
    #{ x: x, y: y, hue: random(-30, 36), reach: random(14, 46), heading: 0 }
}

// [] is an empty list, and push adds to its end.
let seeds = [];
for i in 0..600 { seeds.push(seed(random(width), random(height))); }

fn mouse_dragged() {
    seeds.push(seed(mouse.x, mouse.y));
}

fn update() {
    // To change what is in a list, reach it by its number: seeds[0] is the first.
    for i in 0..seeds.len() {
        // noise is like random, but places that are close get numbers that are close.
        let wind = 8 * noise(seeds[i].x / 400, seeds[i].y / 400, clock.time / 12) - 4;
        seeds[i].heading = wind;
        seeds[i].x = (seeds[i].x + cos(wind) + width) % width;
        seeds[i].y = (seeds[i].y + sin(wind) + height) % height;
    }
}

fn draw() {
    background(14, 34, 48);
    stroke_width(2);
    // To look without changing, this shorter loop will do. Each s is a copy.
    for s in seeds {
        fill(hsb(s.hue, 160, 255, 130));
        line(s.x, s.y, s.x - s.reach * cos(s.heading), s.y - s.reach * sin(s.heading));
        fill(hsb(s.hue, 140, 255));
        circle(s.x, s.y, s.reach / 10);
    }
}

// Try these:
// - Drag the mouse to sow more.
// - Make the wind gusty: change both 400s to 90. The seeds stay where they are.
// - Paint with them: put // in front of background.
// - Change the hues to random(90, 170). That changes how the list starts, so it starts again.
