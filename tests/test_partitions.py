"""The same spec gives the same bytes in memory, spilled to disk and on a cluster, however it is partitioned."""

import gzip
import os
import pickle
import random
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client

import bnspec
from bnspec import Data
from bnspec.data.readers import delimited, orders
from bnspec.mining import itemsets
from bnspec.workspace import base, budget, cluster

ITEMS = ["Pão", "whole milk", "nuts, salted", 'say "hi"', *(f"item{number}" for number in range(8))]
QUESTIONS = """
    mine m from d {
      min_support: 1%
      min_confidence: 30%
    }
    mine closed from d {
      min_support: 3%
      max_size: 3
      keep: closed
    }
    filter f from m
    data s = d where item0 or not item1
    mine ms from s {
      min_support: 4%
      min_confidence: 50%
    }
    filter fs from ms { method: pc }
    learn g from d { stability: 2 }
    var "Pão", item0, item1
    edge item0 -> "Pão"
    edge item1 -> "Pão"
    fit from d { prior: 1 }
    ask P("Pão" | item0, not item1)
    ask P("whole milk" | item2 or item3) in d
    ask count(items() >= 3) in s
    ask independent(item0, item5 | item1) in d
"""


def random_baskets(rng, count=900):
    def basket():
        held = [item for place, item in enumerate(ITEMS) if rng.random() < 0.55 - place / 30]
        held = list(dict.fromkeys(held + ["Pão"] * ("item0" in held and rng.random() < 0.8))) or ["item7"]
        return rng.sample(held, len(held))

    return [basket() for _ in range(count)]


def csv(rows):
    def cell(text):
        return '"' + text.replace('"', '""') + '"' if re.search('[",\n]', text) else text

    return "".join(",".join(map(cell, row)) + "\n" for row in rows)


def source_of(kind, rng, write):
    baskets = random_baskets(rng)
    lines = [[f"T{n}", item, "ab"[n % 2] * (n % 7 > 0)] for n, basket in enumerate(baskets) for item in basket]
    rng.shuffle(lines := lines + lines[:20])
    matrix = [
        [*("?" if rng.random() < 0.02 else str(int(item in basket)) for item in ITEMS), str(rng.randrange(90))]
        for basket in baskets
    ]
    if kind == "baskets":
        write(csv(baskets).encode(), "d.csv")
        return 'baskets("d.csv")'
    if kind == "compressed":
        write(gzip.compress(csv(baskets).encode()), "d.csv.gz")
        return 'baskets("d.csv.gz", drop: item6)'
    if kind == "lists":
        pl.DataFrame({"basket": baskets}).write_parquet("d.parquet", row_group_size=100)
        return 'baskets("d.parquet")'
    if kind == "orders":
        write(csv([["Sales"], [], ["Order", "Item", "Till"], *lines[::3], [], ["End of report"]]).encode(), "o/1.csv")
        write(csv(row[::-1] for row in [["order", "item", "till"], *lines[1::3]]).encode(), "o/2.csv")
        pl.DataFrame(lines[2::3], ["Order", "Item", "Till"], orient="row").write_parquet("o/3.parquet")
        return 'orders("o/*", id: Order, item: Item, context: Till)'
    if kind == "notes":
        noted = [[*line, "one line\nT1,and another,\nand one more"] for line in lines]
        write(csv([["Order", "Item", "Till", "Note"], *noted]).encode(), "d.csv")
        return 'orders("d.csv", id: Order, item: Item)'
    if kind == "sample":
        write(csv([[*ITEMS, "Age"], *matrix]).encode(), "d.csv")
        return 'table("d.csv", missing: "?", ignore: Age)\ndata drawn = sample(2000)\nask P("Pão", item0) in drawn'
    write(csv([[*ITEMS, "Age"], *matrix[:500], [*ITEMS, "Age"], *matrix[500:]]).encode(), "d.csv")
    return f'{kind}("d.csv", missing: "?", bins: {{Age = 3}})'


KINDS = ["baskets", "compressed", "lists", "orders", "notes", "onehot", "table", "sample"]


@pytest.fixture
def tiny(monkeypatch):
    """Let a budget be so small that a few hundred rows fill several partitions."""
    monkeypatch.setattr(budget, "LIBRARIES", 0)
    monkeypatch.setattr(budget, "LEAST", 1)
    monkeypatch.setattr(orders, "_MOST_HANDS", 3)


@pytest.fixture
def outputs(bn):
    def outputs(*options):
        with tempfile.TemporaryDirectory() as folder:
            status, out, err = bn("run", "model.bn", "--tables", folder, *options)
            assert (status, err) == (0, "")
            return {"report": out} | {path.name: path.read_text("utf-8") for path in Path(folder).iterdir()}

    return outputs


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        self.client = Client(scheduler_file=folder / "scheduler.json", timeout=60, set_as_default=False)
        self.address = self.client.scheduler.address

    def start(self, *arguments):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "scheduler.json"]
        command = [sys.executable, "-m", "dask", *arguments, *common]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL))

    def with_workers(self, count):
        for _ in range(count - len(self.client.nthreads())):
            self.start("worker", "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0")
        self.client.wait_for_workers(count, 60)
        return self

    def stop(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    running = Cluster(tmp_path_factory.mktemp("cluster"))
    yield running
    running.stop()


def test_a_scheduler_without_workers_says_how_to_start_one(write, bn, monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 1)
    empty = Cluster(Path.cwd())
    try:
        status, _, err = bn("check", write("ask 1"), "--scheduler", empty.address)
    finally:
        empty.stop()
    assert (status, f"dask worker {empty.address}" in err) == (2, True)
    status, _, err = bn("check", "model.bn", "--scheduler", empty.address)
    assert (status, "error[E129]: no scheduler answers" in err) == (2, True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.usefixtures("tiny")
def test_memory_disk_and_cluster_agree(kind, scheduler, write, outputs):
    rng = random.Random(kind)
    spec = bnspec.load(write(f"data d = {source_of(kind, rng, write)}\n{QUESTIONS}".encode()), memory=130_000)
    assert len(spec["d"].parts) > 1
    wanted = outputs()
    assert len(wanted["m.itemsets.csv"].splitlines()) > 200
    for kilobytes in (rng.randint(70, 130), rng.randint(130, 900)):
        assert outputs("--memory", f"{kilobytes}kB") == wanted
    assert outputs("--memory", f"{rng.randint(300, 600)}kB", "--scheduler", scheduler.with_workers(2).address) == wanted


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("tiny", "either_kernel")
def test_projections_that_do_not_fit_are_split_again(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(itemsets, "_MOST_RANGES", rng.choice([2, 3, 24]))
    density = rng.uniform(0.2, 0.8)
    baskets = [[item for item in range(9) if rng.random() < density] for _ in range(rng.randint(30, 120))]
    options = {"min_count": rng.randint(2, 12), "max_size": rng.choice([2, 3, 4, 9])}
    wanted = bnspec.mine(Data.baskets(baskets), **options).itemsets.to_frame()
    monkeypatch.setattr(base, "_PARTITIONS_IN_MEMORY", 1)
    data = Data.baskets(baskets, memory=rng.choice([200, 400, 600]))
    assert len(data.parts) > 1
    found = bnspec.mine(data, **options).itemsets.to_frame()
    assert found.equals(wanted)


@pytest.mark.usefixtures("tiny")
def test_a_worker_that_is_killed_changes_nothing(scheduler, write, outputs):
    write(f"data d = {source_of('orders', random.Random(1), write)}\n{QUESTIONS}".encode())
    client, killed = scheduler.with_workers(2).client, []
    wanted = outputs()

    def kill_one_that_holds_data():
        while not killed:
            for address, keys in client.has_what().items():
                if len(keys) > 3 and any(key.startswith("_gathered") for key in keys):
                    killed.append(client.run(os.getpid, workers=[address])[address])
                    os.kill(killed[0], signal.SIGKILL)
                    return

    threading.Thread(target=kill_one_that_holds_data, daemon=True).start()
    assert outputs("--memory", "400kB", "--scheduler", scheduler.address) == wanted
    assert killed[0] in [process.pid for process in scheduler.processes if process.poll() is not None]
    assert len(client.nthreads()) == 1


@pytest.mark.usefixtures("tiny")
@pytest.mark.parametrize("on_cluster", [False, True])
def test_errors_keep_their_lines(on_cluster, scheduler, write):
    where = {"memory": 300_000, "client": scheduler.with_workers(2).client if on_cluster else None}
    rows = "Order,Item,Till\n" + "".join(f"T{n // 2},Tea,{n // 2 % 3}\n" for n in range(3000))
    for last, message in [
        (b"T1,Tea,1,extra\n", "line 3002: `extra` stands under no column"),
        (b"T1,Caf\xe9,1\n", "line 3002: this is not UTF-8"),
        (b",Tea,1\n", "line 3002: there is no id"),
        (b'T1,"Tea,1\n', "line 3002: a quote opens"),
        (b"T1,Tea,2\n", "line 3002: order `T1` has both"),
    ]:
        with pytest.raises(bnspec.SpecError, match=message):
            Data.orders(write(rows.encode() + last, "d.csv"), id="Order", item="Item", context="Till", **where)
    with pytest.raises(bnspec.SpecError, match="more than 100 itemsets"):
        bnspec.mine(Data.baskets(random_baskets(random.Random(1)), **where), min_count=1, limit=100)


@pytest.mark.parametrize("seed", range(40))
def test_bulk_splitting_matches_the_csv_module(seed, write, monkeypatch):
    rng = random.Random(seed)
    cells = [
        "a",
        "b c",
        "",
        '""',
        '"a"',
        '"x,y"',
        '"say ""hi"""',
        '"ç"',
        *rng.sample(['12" pie', ' "a"', '"a"b'], seed % 2),
    ]
    path = write("".join(",".join(rng.choices(cells, k=rng.randint(1, 4))) + "\n" for _ in range(9)).encode(), "d.csv")
    found = []
    for block in (delimited.BLOCK, 2):
        monkeypatch.setattr(delimited, "BLOCK", block)
        found.append(bnspec.mine(Data.baskets(path, separator=",", header=False), min_count=1).itemsets.to_frame())
    assert found[0].equals(found[1])


def test_a_spec_cannot_name_a_scheduler(write, bn):
    status, out, _ = bn("check", write('data d { {A} }\nmine m from d {\nmin_count: 1\nscheduler: "localhost:1"\n}'))
    assert (status, "give `--memory` or `--scheduler` to the command" in out) == (1, True)


@pytest.mark.parametrize("size", ["1", "GB", "-1GB", "0MB", "1,024MB"])
def test_memory_needs_a_plain_amount_and_a_unit(size, bn, capsys):
    with pytest.raises(SystemExit):
        bn("check", "model.bn", f"--memory={size}")
    assert "as in 500MB or 1.5GB" in capsys.readouterr().err


def test_results_past_the_memory_are_refused():
    with pytest.raises(bnspec.SpecError, match=r"E127.*itemsets do not fit in 300 MB.*min_support"):
        bnspec.mine(Data.baskets([range(23)], memory="300MB"), min_count=1)


@pytest.fixture
def spilling(write, tmp_path):
    """Start `bn` on baskets that do not fit, with a temporary folder of its own."""
    items = np.random.default_rng(1).integers(100, 999, (600_000, 8))
    pl.DataFrame(items).write_csv("d.csv", include_header=False)
    write('data d = baskets("d.csv")\nmine m from d { min_count: 100 }')
    (folder := tmp_path / "spill").mkdir()

    def start(**settings):
        command = [sys.executable, "-m", "bnspec", "check", "model.bn", "--memory", "285MB"]
        environment = os.environ | {"TMPDIR": str(folder)}
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **settings)

    yield start, folder
    assert not list(folder.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")
@pytest.mark.parametrize(("interrupt", "ending"), [(False, (0, b"")), (True, (130, b"bn: interrupted\n"))])
def test_the_temporary_folder_is_used_and_left_clean(spilling, interrupt, ending):
    start, folder = spilling
    process = start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while str(folder) not in Path(f"/proc/{process.pid}/maps").read_text():
        assert process.poll() is None
        time.sleep(0.01)
    if interrupt:
        process.send_signal(signal.SIGINT)
    output = process.communicate()[0]
    assert (process.returncode, output) == ending


def test_a_full_disk_is_a_clear_error(spilling):
    resource = pytest.importorskip("resource")
    start, folder = spilling
    process = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, 5_000_000)))
    output = process.communicate()[0].decode()
    assert process.returncode == 1
    assert f"error[E128]: cannot keep data in the temporary folder `{folder}`" in output
    assert "model.bn:1:" in output


def test_a_factor_past_the_memory_is_refused(write):
    names = [f"V{number}" for number in range(33)]
    tables = "".join(f"cpt {name} = 0.5\n" for name in names)
    spec = bnspec.load(write(f"var {', '.join(names)}\n{tables}"), memory="300MB")
    with pytest.raises(ValueError, match=r"that is 67 MB.*give more `--memory`"):
        spec.network.joint(names[:23])


@pytest.mark.usefixtures("tiny")
@pytest.mark.parametrize("on_cluster", [False, True])
def test_long_runs_of_blank_rows_hide_neither_header_nor_footer(on_cluster, scheduler, write):
    where = {"memory": 300_000, "client": scheduler.with_workers(2).client if on_cluster else None}
    blank, rows = ",,\n" * 9000, "A,B,C\n" + "x,y,z\nu,v,w\n" * 900
    for text in (blank + rows, rows + "Printed today\n" + blank):
        assert len(Data.table(write(text.encode(), "d.csv"), **where)) == 1800


@pytest.mark.usefixtures("tiny")
def test_a_source_is_judged_as_a_whole(write):
    frame = pd.DataFrame({"customer": ["u", "v"] * 900, "basket": [["a", "b"]] * 900 + [None] * 900})
    assert Data.baskets(frame, memory=100_000).items == ["a", "b"]
    repeating = "".join(f"T{n % 2000},a\n" for n in range(6000))
    assert not Data.baskets(write(repeating, "d.csv"), memory=100_000).warnings


@pytest.mark.usefixtures("tiny")
@pytest.mark.parametrize("memory", [None, 50_000])
def test_data_can_be_pickled(memory):
    data = Data.baskets(random_baskets(random.Random(1)), memory=memory)
    one, other = (bnspec.mine(its, min_count=9).itemsets for its in (data, pickle.loads(pickle.dumps(data))))
    assert one.to_frame().equals(other.to_frame())


def test_data_counts_against_the_memory_until_it_is_dropped():
    data = Data.baskets(random_baskets(random.Random(1)), memory="1GB")
    workspace, size = data.workspace, data.extent.bytes
    assert workspace.held_bytes == size > 0
    del data
    assert workspace.held_bytes == 0
