"""Timing and memory, measured the same way for us and for the peers."""

import subprocess
import sys
import time


def best(function, repeats=5):
    """The shortest of a few runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def seconds(time):
    return f"{time:.3g} s"


def versus(work, peer, theirs, ours, target):
    return [work, peer, seconds(theirs), seconds(ours), f"{theirs / ours:,.1f}x", target]


def command(*arguments):
    subprocess.run([sys.executable, "-m", "realgap", *map(str, arguments)], check=True, capture_output=True)


def in_new_process(setup, work):
    """The seconds that `work` takes after `setup`, and the megabytes by which it raises the peak (Linux)."""
    code = f"""
import re, time, pathlib
def peak(): return int(re.search(r"VmHWM:\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]) / 1024
{setup}
before, start = peak(), time.perf_counter()
{work}
print(time.perf_counter() - start, peak() - before)
"""
    output = subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.PIPE, text=True).stdout
    elapsed, megabytes = map(float, output.split()[-2:])
    return elapsed, megabytes
