"""What the benchmarks share: timing, peak memory and printing."""

import os
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent
EPICORE = BIN / "epicore"


def best_time(function, repeats=5, budget=10.0):
    """The least time of several calls, in seconds. It stops repeating after `budget` seconds."""
    times = []
    while len(times) < repeats and sum(times) < budget:
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


def execute(*words, **options):
    """Run a command, and return its output."""
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{words[0]} failed: {done.stderr or done.stdout}")
    return done.stdout


def command_time(*words, repeats=5, **options):
    return best_time(lambda: execute(*words, **options), repeats)


def time_and_memory(*words):
    """One run's seconds and peak resident megabytes."""
    # A child starts with its parent's peak, so a small process in between does the measuring.
    report = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    started = time.perf_counter()
    kilobytes = int(execute(sys.executable, "-c", report, *words))
    return time.perf_counter() - started, kilobytes / 1000


def cores():
    return len(os.sched_getaffinity(0))


def show(header, rows):
    """Print a Markdown table."""
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
