import os
import time

import dask
import pandas as pd
import pytest
from distributed import LocalCluster

from recbook.cli import main
from recbook.errors import RecbookError
from recbook.parallel import as_finished

OPTIONS = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}


def test_a_cluster_gives_the_same_records_though_a_worker_is_killed(book, monkeypatch):
    def measured():
        return pd.read_csv(book.records).query("metric != 'seconds'").drop(columns="machine")

    before, log, dead = measured(), book.root / "fits.log", book.root / "killed"
    book.edit(book.model, '"../../fits.log"', repr(str(log)))
    book.edit(
        book.model,
        'os.environ.get("KILL_AT") == f"{self.offset}/{self.seed}":',
        f"self.offset and not Path({str(dead)!r}).exists():\n"
        f"            Path({str(dead)!r}).touch()",
    )
    with LocalCluster(n_workers=2, **OPTIONS) as cluster:
        command = ["run", "--profile", "full", "--again", "--scheduler", cluster.scheduler_address]
        assert main(command) == 0
    assert dead.exists()
    assert '"cluster"' in book.records.with_suffix(".json").read_text()
    pd.testing.assert_frame_equal(measured(), before)


def test_a_single_worker_does_the_work_and_a_hopeless_call_ends():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=1, **OPTIONS) as cluster,
    ):
        address = cluster.scheduler_address
        assert dict(as_finished([lambda: os.getpid()], scheduler=address))[0] != os.getpid()
        with pytest.raises(RecbookError, match="--memory-limit"):
            list(as_finished([lambda: os._exit(1)], scheduler=address))


def test_a_lost_scheduler_is_one_line():
    with LocalCluster(n_workers=1, **OPTIONS) as cluster:
        finished = as_finished([int, lambda: time.sleep(20)], scheduler=cluster.scheduler_address)
        next(finished)
    with pytest.raises(RecbookError, match=r"^The Dask scheduler at \S+ was lost\.$"):
        next(finished)
