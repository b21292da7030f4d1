"""Timing contenders side by side, each in a process of its own so that a slow one can be abandoned."""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import timeit
from statistics import geometric_mean

BN = [sys.executable, "-m", "bnspec"]
# A child's peak memory starts at its parent's, so a bare Python is the one that starts it.
_STARTER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
os.write(int(sys.argv[1]), f"{status} {time.perf_counter() - start} {usage.ru_maxrss}".encode())
"""


def best_time(job, summarise, patience):
    """Return the best of several runs and a summary of the result, or None if one run outlasts `patience` seconds."""

    def child(pipe):
        # The collector would spend longer on a peer's millions of tuples than the peer does.
        gc.disable()
        times, result = [], None
        while len(times) < 3 or (sum(times) < 0.5 and len(times) < 30):
            del result
            start = time.perf_counter()
            try:
                result = job()
            except Exception as error:
                # pyAgrum reports running out of memory as a plain exception.
                if "bad_alloc" in str(error):
                    return
                raise
            times.append(time.perf_counter() - start)
            if len(times) == 1:
                pipe.send(None)
            if sum(times) > 6:
                break
        pipe.send((min(times), summarise(result)))

    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=child, args=[theirs])
    process.start()
    theirs.close()
    try:
        return (ours.recv() or ours.recv()) if ours.poll(patience) else None
    except EOFError:
        return None
    finally:
        process.kill()
        process.join()


def fastest(jobs, summarise, patience=60):
    """Return (seconds, summary, name) for the fastest of some ways to do one job, or None."""
    best = None
    for name, job in jobs.items():
        found = best_time(job, summarise, min(patience, 2 * best[0] + 0.3) if best else patience)
        if found and (not best or found[0] < best[0]):
            best = (*found, name)
    return best


def in_process(job, runs=4):
    """For a job that uses polars, whose threads do not survive a fork."""
    return min(timeit.repeat(job, number=1, repeat=runs))


def measured(command, typed=b""):
    """Return the wall time of a command, its peak memory in MB, and what it printed."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as report:
        starter = [sys.executable, "-S", "-c", _STARTER, str(report.fileno()), *command]
        printed = subprocess.run(
            starter, input=typed, stdout=subprocess.PIPE, env=environment, pass_fds=[report.fileno()]
        )
        report.seek(0)
        status, seconds, kibibytes = map(float, report.read().split())
    if status:
        raise SystemExit(f"{command} failed")
    return seconds, kibibytes * 1024 / 1e6, printed.stdout


def whole_process(command, runs=3):
    """Return the best wall time of a command, and its peak memory in MB."""
    return min(measured(command)[:2] for _ in range(runs))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def milliseconds(found):
    """Show a result of `fastest`."""
    return f"{found[0] * 1000:,.1f} {found[2]}".strip() if found else "–"


def conclude(ratios):
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}×, lowest {min(ratios):.1f}×.")
