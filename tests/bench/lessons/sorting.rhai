// 2,000 bars are shuffled and sorted in every frame, by a quicksort that stops a little later each time.
size(800, 600);

let bars = [];
for i in 0..2_000 { bars.push(i); }
let swaps_left = 0;

fn swap(i, j) {
    let held = bars[i];
    bars[i] = bars[j];
    bars[j] = held;
    swaps_left -= 1;
}

fn quicksort(low, high) {
    if low >= high || swaps_left <= 0 { return; }
    let split = low;
    for i in low..high {
        if bars[i] < bars[high] {
            swap(i, split);
            split += 1;
        }
    }
    swap(split, high);
    quicksort(low, split - 1);
    quicksort(split + 1, high);
}

fn draw() {
    for i in 0..bars.len() { swap(i, random(bars.len()).to_int()); }
    swaps_left = 8_000 + clock.frame % 100 * 40;
    quicksort(0, bars.len() - 1);
    background(18);
    for (bar, i) in bars {
        fill(hsb(bar / 10, 170, 240));
        rect(i * 0.4, 600 - bar * 0.29, 0.4, bar * 0.29);
    }
}
