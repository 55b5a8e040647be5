// Specks that follow a field of noise, each moved by its own methods.
size(800, 600);

let specks = [];
for i in 0..5_000 {
    specks.push(#{ x: random(800), y: random(600), age: i % 200 });
}

fn drift() {
    let angle = noise(this.x * 0.004, this.y * 0.004) * TAU * 2;
    this.x += cos(angle);
    this.y += sin(angle);
    this.age += 1;
    if this.age > 200 || this.x < 0 || this.x > width || this.y < 0 || this.y > height {
        this = #{ x: random(width), y: random(height), age: 0 };
    }
}

fn show() {
    fill(hsb(130 + this.age * 0.3, 160, 255, 120));
    circle(this.x, this.y, 1);
}

fn draw() {
    background(8, 10, 20, 20);
    for i in 0..specks.len() {
        specks[i].drift();
        specks[i].show();
    }
}
