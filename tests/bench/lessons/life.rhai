// Conway's Life on a grid of lists, with a function that counts neighbours.
size(800, 600);
const COLUMNS = 100;
const ROWS = 75;

let cells = [];
for y in 0..ROWS {
    let row = [];
    for x in 0..COLUMNS { row.push(random() < 0.3); }
    cells.push(row);
}

fn neighbours(x, y) {
    let count = 0;
    for dy in -1..=1 {
        for dx in -1..=1 {
            if (dx != 0 || dy != 0) && cells[(y + dy + ROWS) % ROWS][(x + dx + COLUMNS) % COLUMNS] { count += 1; }
        }
    }
    count
}

fn update() {
    let next = cells;
    for y in 0..ROWS {
        for x in 0..COLUMNS {
            next[y][x] = switch neighbours(x, y) { 2 => cells[y][x], 3 => true, _ => false };
        }
    }
    cells = next;
}

fn draw() {
    background(16, 18, 30);
    fill(130, 230, 170);
    for (row, y) in cells {
        for (alive, x) in row {
            if alive { rect(x * 8, y * 8, 7, 7); }
        }
    }
}
