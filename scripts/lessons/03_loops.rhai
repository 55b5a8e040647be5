// A loop draws one dot 500 times, and a flower appears.
size(800, 600);

const DOTS = 500;       // const gives a name to a number
const ANGLE = 137.5;    // degrees from each dot to the next

fn draw() {
    let turn = clock.time * TAU / 4;
    background(24, 14, 38);
    translate(300, 300);

    // The lines between { and } run again and again, with i as 0, then 1, then 2...
    for i in 0..DOTS {
        let away = 12 * sqrt(i);
        let swell = sin(away / 30 - turn);

        // hsb is hue, saturation and brightness, each from 0 to 255.
        fill(hsb(38 - away / 4.2, 175 - 30 * swell, 255));

        // Each rotate adds to those before it.
        rotate(radians(ANGLE));
        circle(away, 0, 5 + away / 110 + 2.5 * swell);
    }
}

// Try these:
// - Set ANGLE to 137, then 99, then 61.
// - Fill the canvas: set DOTS to 2400.
// - Cool it down: change the 38 in hsb to 170.
// - Swap the circle for a dash: rect(away, 0, 20 + 14 * swell, 3);
// - Pick out every third dot. After fill, add: if i % 3 == 0 { fill("white"); }
