// Balls that bounce off one another. A method changes both its own ball and another in the list.
size(800, 600);

let balls = [];
for i in 0..200 {
    balls.push(#{ x: random(800), y: random(600), vx: random(-2, 2), vy: random(-2, 2), radius: random(6, 14), kind: if i % 2 == 0 { "warm" } else { "cool" } });
}

fn collide(first) {
    for j in first..balls.len() {
        let gap = dist(this.x, this.y, balls[j].x, balls[j].y);
        let overlap = this.radius + balls[j].radius - gap;
        if overlap > 0 && gap > 0 {
            let push_x = (balls[j].x - this.x) / gap * overlap * 0.05;
            let push_y = (balls[j].y - this.y) / gap * overlap * 0.05;
            this.vx -= push_x;
            this.vy -= push_y;
            balls[j].vx += push_x;
            balls[j].vy += push_y;
        }
    }
}

fn travel() {
    this.x = clamp(this.x + this.vx, 0, 800);
    this.y = clamp(this.y + this.vy, 0, 600);
    if this.x == 0 || this.x == 800 { this.vx *= -0.9; }
    if this.y == 0 || this.y == 600 { this.vy *= -0.9; }
}

fn draw() {
    background(24, 22, 34);
    for i in 0..balls.len() {
        balls[i].collide(i + 1);
        balls[i].travel();
        fill(if balls[i].kind == "warm" { "coral" } else { "skyblue" });
        circle(balls[i].x, balls[i].y, balls[i].radius);
    }
}
