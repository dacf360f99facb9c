"""CPU time for the pessimism paper's numbers, and time and memory for a large grid.

Run: python tests/benchmarks/pessimism_library.py
"""

import time
import tracemalloc

from analysis.pessimism import grid, predictions, published, solve


def timed(label, work):
    began = time.process_time()
    result = work()
    print(f"{label:<44}{time.process_time() - began:6.2f} s")
    return result


def large_grid():
    return grid(200, 200, (199, 199), {(0, 0): 10, (100, 100): -10})


if __name__ == "__main__":
    timed("Every number in figures.json", published.numbers)
    timed("Every number in predictions.json", predictions.numbers)
    world = timed("Build a 200 × 200 grid", large_grid)
    solved = timed("Solve it for w = 1, 0.5 and 0", lambda: solve(world, [1, 0.5, 0]))
    print("Sweeps:", [values.sweeps for values in solved])
    tracemalloc.start()
    solve(large_grid(), [1, 0.5, 0])
    print(f"Peak memory to build and solve: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
