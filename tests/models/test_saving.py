import json
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from recbook.errors import RecbookError
from recbook.models import BPR, EASE, IALS, FuzzyCF, Model, load_model
from recbook.models.dmf import DMF, SoftmaxTowers
from recbook.models.item2vec import Item2Vec
from recbook.models.mfm_hnn import MFMHNN
from recbook.models.saving import ABOUT

FORMAT_1 = Path(__file__).with_name("format_1.recbook")


def test_a_file_in_format_1_opens():
    """EASE with λ = 1 on a: x, y; b: y, z; c: x. By hand, P's first row is (5, −2, 1) / 13."""
    model = load_model(FORMAT_1)
    assert model == EASE(regularisation=1)
    top = model.recommend("c")
    assert top[["item", "title"]].to_numpy().tolist() == [["y", "Été"], ["z", "Zoo"]]
    assert top.score.tolist() == pytest.approx([2 / 6, -1 / 8])


def test_asking_imports_no_library_that_only_training_needs(planted, tmp_path):
    models = [DMF(epochs=1), SoftmaxTowers(epochs=1), Item2Vec(epochs=1), IALS(), BPR(epochs=1)]
    for n, model in enumerate([*models, MFMHNN(epochs=1, pretraining_epochs=1, text_epochs=1)]):
        model.fit(planted.interactions, planted.items).save(tmp_path / str(n))
    code = """
import pathlib, sys
from recbook.models import load_model
for model in map(load_model, pathlib.Path().iterdir()):
    for top in model.recommend("a1"), model.recommend_for(["A1"]), model.similar("A1"):
        assert len(top) == 10
assert not {"torch", "gensim", "implicit", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path)


def test_every_cut_or_altered_file_is_refused_in_one_line_or_unharmed(tmp_path):
    whole, expected = FORMAT_1.read_bytes(), load_model(FORMAT_1).recommendations()
    for place in range(0, len(whole), 7):
        flipped = whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]
        for content in whole[:place], flipped:
            (tmp_path / "bad").write_bytes(content)
            try:
                pd.testing.assert_frame_equal(
                    load_model(tmp_path / "bad").recommendations(), expected
                )
            except RecbookError as error:
                assert str(error).startswith("bad is damaged") and "\n" not in str(error)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 2}, "later recbook"), ({"model": "Popen", "module": "subprocess"}, "Import that")],
)
def test_a_later_file_or_an_unknown_model_is_named(tmp_path, change, message):
    with zipfile.ZipFile(FORMAT_1) as old, zipfile.ZipFile(tmp_path / "new", "w") as new:
        new.writestr(ABOUT, json.dumps(json.loads(old.read(ABOUT)) | change))
    with pytest.raises(RecbookError, match=message):
        load_model(tmp_path / "new")


def test_a_failed_save_leaves_the_old_file(table, tmp_path):
    @dataclass(kw_only=True)
    class Mine(Model):
        learnt = ("table",)

        def _fit(self):
            self.table = {"not": "an array"}

        def scores(self, users):
            return np.ones((len(users), self.train.n_items))

    (tmp_path / "model").write_text("old")
    with pytest.raises(RecbookError, match="numbers and arrays, not dict"):
        Mine().fit(table("ax")).save(tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_loaded_model_predicts_and_admits_films(planted, tmp_path):
    model = FuzzyCF(clusters=2).fit(planted.interactions, planted.items)
    model.save(tmp_path / "model")
    new = pd.DataFrame({"genres": [["A"]]}, ["new"])
    both = (
        m.add_films(new).predict(["a1"], ["new"]) for m in (load_model(tmp_path / "model"), model)
    )
    np.testing.assert_allclose(*both)
