import pandas as pd
from distributed import LocalCluster

from recbook.cli import main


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
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster:
        command = ["run", "--profile", "full", "--again", "--scheduler", cluster.scheduler_address]
        assert main(command) == 0
    assert dead.exists()
    assert '"cluster"' in book.records.with_suffix(".json").read_text()
    pd.testing.assert_frame_equal(measured(), before)
