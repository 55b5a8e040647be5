"""Times arrays, noise and model loading against numpy, Python Kiln and trimesh, in one run.

Usage: peers.py KILN_LIVE, or `make bench-peers`. Each figure is the best of five rounds, and ours
are timed inside a sketch, so they include Rhai's cost for each call.
"""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from typing import Callable

import kiln
import numpy as np
import trimesh

ROUNDS = 5
SIZES = (1_000, 1_000_000)
# Rhai, then Python where it is written differently. `a` and `b` hold n numbers, and `p` n / 2 points.
ARITHMETIC = [
    ("a + b", None),
    ("a * 2.5", None),
    ("a * b + a / 3 - 1", None),
    ("a ** 2", None),
    ("p * [280, 400] + [60, 30]", None),
    ("sqrt(a)", "np.sqrt(a)"),
    ("sin(a)", "np.sin(a)"),
    ("a.sum()", None),
    ("stack([a, b], 1)", "np.stack([a, b], 1)"),
    ("p.norm(1)", "np.linalg.norm(p, axis=1)"),
    ("p.dot([[0.9, 0.2], [-0.2, 0.9]])", "p @ [[0.9, 0.2], [-0.2, 0.9]]"),
    ("b.argsort()", "b.argsort()"),
]
NOISE = ["noise(a)", "noise(a, b)", "noise(a, b, 7.0)", "noise(a, b, b, a)"]
EDITS = [
    ("let a = zeros(N);", "a[500] = 1"),
    ("let m = Mesh(#{ vertices: zeros([N, 2]) });", "m.vertices[500] = [1, 2]"),
    ("let p = Image(N / 100, 100);", "p.pixels[[50, 5]] = [1, 2, 3]"),
]


def ours(folder: Path, set_up: str, code: str, repeats: int) -> float:
    sketch = folder / "timed.rhai"
    sketch.write_text(
        f"size(1, 1); {set_up} let best = 1e9; for round in 0..{ROUNDS} {{ let began = timestamp();"
        f"for i in 0..{repeats} {{ {code}; }} best = min(best, began.elapsed / {repeats}); }} print(best);"
    )
    command = [sys.argv[1], "render", sketch, "-o", folder / "out.png"]
    return float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def theirs(work: str | Callable[[], object], repeats: int, names: dict | None = None) -> float:
    return min(timeit.repeat(work, number=repeats, repeat=ROUNDS, globals=names)) / repeats


def shown(seconds: float) -> str:
    return f"{seconds * 1e6:.3g} µs" if seconds < 1e-3 else f"{seconds * 1e3:.4g} ms"


def compared(mine: float, other: float) -> str:
    return f"{shown(mine)} | {other / mine:.1f}x"


def table(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def arrays(folder: Path, peer: str, cases: list[tuple[str, str | None]]) -> None:
    table("Work", "1,000", f"Against {peer}", "1,000,000", f"Against {peer}")
    for code, python in cases:
        cells = []
        for n in SIZES:
            repeats = max(3, 2_000_000 // n)
            set_up = f"let a = linspace(0, 100, {n}); let b = random_array({n}) * 100; let p = b.reshape([-1, 2]);"
            b = np.random.default_rng(0).random(n) * 100
            names = {"np": np, "noise": kiln.noise, "a": np.linspace(0, 100, n), "b": b, "p": b.reshape(-1, 2)}
            cells.append(compared(ours(folder, set_up, code, repeats), theirs(python or code, repeats, names)))
        print(f"| `{code}` | {' | '.join(cells)} |", flush=True)


def edits(folder: Path) -> None:
    table("Edit", "1,000 items", "1,000,000 items")
    for set_up, code in EDITS:
        cells = [shown(ours(folder, set_up.replace("N", str(n)), code, 20_000)) for n in SIZES]
        print(f"| `{code}` | {' | '.join(cells)} |", flush=True)


def models(folder: Path) -> None:
    table("A million triangles", "Ours", "Against `trimesh.load`", "With `process=False`")
    torus = trimesh.creation.torus(2, 1, major_sections=1000, minor_sections=500)
    files = [("Binary PLY", "ply", {}), ("ASCII PLY", "ply", {"encoding": "ascii"}), ("OBJ", "obj", {"include_normals": False})]
    for name, ending, options in files:
        # A file for each round, or ours would come from the cache of loaded files.
        path = folder / f"0.{ending}"
        torus.export(path, **options)
        for copy in range(1, ROUNDS):
            (folder / f"{copy}.{ending}").write_bytes(path.read_bytes())
        mine = ours(folder, "", f"Mesh().load(`${{round}}.{ending}`)", 1)
        plain, raw = (theirs(lambda: trimesh.load(path, process=process), 1) for process in (True, False))
        print(f"| {name} | {compared(mine, plain)} | {raw / mine:.1f}x |", flush=True)


def main() -> None:
    print(f"numpy {np.__version__}, trimesh {trimesh.__version__}. Above 1x, kiln-live is the faster.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arrays(folder, "numpy", ARITHMETIC)
        arrays(folder, "Kiln", [(code, None) for code in NOISE])
        edits(folder)
        models(folder)


if __name__ == "__main__":
    main()
