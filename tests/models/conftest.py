from importlib import import_module
from inspect import isabstract
from pathlib import Path
from pkgutil import iter_modules

import pytest

import recbook.models
from recbook.models import Model
from recbook.models.loading import subclasses
from recbook.reproduction.project import import_chapter

ROOT = Path(__file__).parents[2]


def discover():
    """Every model of the library and of the chapters that can be trained, by name."""
    for module in iter_modules(recbook.models.__path__, "recbook.models."):
        import_module(module.name)
    ours = "recbook.", *(import_chapter(folder) for folder in ROOT.glob("notebooks/*/"))
    return [k for k in subclasses(Model) if k.__module__.startswith(ours) and not isabstract(k)]


MODELS = discover()
# These need a map, or list only their candidates. `test_chapter_models.py` tests them.
OUTSIDE_THE_CONTRACT = {"Nearness", "NearFactors", "TwoStage"}


def pytest_generate_tests(metafunc):
    if "kind" in metafunc.fixturenames:
        kinds = [kind for kind in MODELS if kind.__name__ not in OUTSIDE_THE_CONTRACT]
        metafunc.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


@pytest.fixture(scope="session")
def chapter_model():
    return {kind.__name__: kind for kind in MODELS}.__getitem__
