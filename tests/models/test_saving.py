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
from recbook.models.archive import ABOUT
from recbook.models.dmf import DMF, SoftmaxTowers
from recbook.models.item2vec import Item2Vec
from recbook.models.mfm_hnn import MFMHNN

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
    [({"format": 3}, "later recbook"), ({"model": "Popen", "module": "subprocess"}, "Import that")],
)
def test_a_later_file_or_an_unknown_model_is_named(tmp_path, change, message):
    with zipfile.ZipFile(FORMAT_1) as old, zipfile.ZipFile(tmp_path / "new", "w") as new:
        new.writestr(ABOUT, json.dumps(json.loads(old.read(ABOUT)) | change))
        for name in set(old.namelist()) - {ABOUT}:
            new.writestr(name, old.read(name))
    with pytest.raises(RecbookError, match=message):
        load_model(tmp_path / "new")


@pytest.mark.parametrize("model", [EASE(), IALS(factors=2)], ids=str)
@pytest.mark.parametrize("fault", ["user added", "user removed", "item added", "NaN"])
def test_an_edited_model_is_refused_in_one_line(model, fault, planted, tmp_path):
    model.fit(planted.interactions).save(tmp_path / "good")
    with np.load(tmp_path / "good") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        about = json.loads(good[ABOUT])
        if fault.endswith("added"):
            about[f"{fault.split()[0]}_ids"].insert(0, "new")
        elif fault == "user removed":
            about["user_ids"].pop(0)
        bad.writestr(ABOUT, json.dumps(about))
        for name in set(good) - {ABOUT}:
            spoilt = fault == "NaN" and good[name].ndim == 2
            with bad.open(f"{name}.npy", "w") as member:
                np.save(member, good[name] * np.nan if spoilt else good[name])
    with pytest.raises(RecbookError, match=r"^bad is damaged.*(ids were changed|no numbers)$"):
        load_model(tmp_path / "bad")


@pytest.mark.parametrize("name", ["wide_ease", "wide_recent_ease", "item_knn", "dmf", "item2vec"])
def test_other_models_in_format_1_give_the_lists_that_they_gave(name):
    expected = json.loads((FORMAT_1.parent / "format_1/lists.json").read_text())[name]
    model = load_model(FORMAT_1.parent / f"format_1/{name}.recbook")
    found = model.recommend("a", 2), model.recommend_for(["v", "z"], 2), model.similar("y", 2)
    for top, scores in zip(found, expected, strict=True):  # equal scores may change places
        assert top.score.tolist() == pytest.approx(list(scores.values()), abs=1e-5)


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
