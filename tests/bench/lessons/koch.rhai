// A turtle that follows a text, which is rewritten from its rules in every frame.
size(800, 600);

fn grown(axiom, rules, times) {
    let path = axiom;
    for time in 0..times {
        let next = "";
        for letter in path {
            next += if letter == 'F' { rules.F } else { letter };
        }
        path = next;
    }
    path
}

fn draw() {
    background(12, 20, 36);
    stroke(190, 225, 255);
    let x = 190.0;
    let y = 180.0;
    let heading = 0.0;
    let turn = PI / 3 + 0.0002 * sin(clock.time);
    for letter in grown("F++F++F", #{ F: "F-F++F-F" }, 5) {
        switch letter {
            'F' => {
                line(x, y, x + 1.75 * cos(heading), y + 1.75 * sin(heading));
                x += 1.75 * cos(heading);
                y += 1.75 * sin(heading);
            }
            '+' => heading += turn,
            '-' => heading -= turn,
        }
    }
}
