// State: variables remember where the ball is, even as you save.
size(800, 600);

// Variables that are made out here last from one frame to the next.
let x = 220;
let y = 200;
let speed_x = 2.5;
let speed_y = 0;
let gravity = 0.3;
let hue = 0;

// update() runs before each draw(). It is the place for changing things.
fn update() {
    speed_y += gravity;         // += adds to what is there
    x += speed_x;
    y += speed_y;
    hue += 0.1;

    if x < 40 { speed_x = abs(speed_x); }
    if x > width - 40 { speed_x = -abs(speed_x); }
    if y > height - 40 { speed_y = -random(12, 17); }
}

fn draw() {
    background(16, 20, 44);

    // Every dot on the wall swells as the ball comes near.
    for row in 0..20 {
        for column in 0..27 {
            let across = 10 + column * 30;
            let down = 15 + row * 30;
            let near = max(0, 1 - dist(across, down, x, y) / 330);
            fill(hsb(hue + 170 + 110 * near, 170, 130 + 125 * near));
            circle(across, down, 2 + 13 * near);
        }
    }
    fill("ivory");
    circle(x, y, 40);
}

// Try these, and watch "Last save" in the panel, under More:
// - Set gravity to 0.8. The ball carries on from where it is.
// - Change let x = 220 to let x = 60. The ball jumps, because you changed where x starts.
// - Shrink the glow: change 330 to 150. The ball does not miss a beat.
// - Click Pause, then Step a few times. Restart sets every variable back.
