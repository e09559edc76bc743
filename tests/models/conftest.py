import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from inspect import isabstract
from pathlib import Path
from pkgutil import iter_modules

import pytest

import recbook.models
from recbook.models.saving import model_classes

ROOT = Path(__file__).parents[2]


def discover():
    """Every model of the library and of the chapters that can be trained, by name."""
    for module in iter_modules(recbook.models.__path__, "recbook.models."):
        import_module(module.name)
    for file in sorted(ROOT.glob("notebooks/*/*.py")):
        # The chapter is part of the name, since two chapters may have a module of one name.
        spec = spec_from_file_location(f"chapters.{file.parent.name}.{file.stem}", file)
        sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
    ours = ("recbook.", "chapters.")
    return [k for k in model_classes() if k.__module__.startswith(ours) and not isabstract(k)]


MODELS = discover()


def pytest_generate_tests(metafunc):
    if "kind" in metafunc.fixturenames:
        metafunc.parametrize("kind", MODELS, ids=lambda kind: kind.__name__)


@pytest.fixture(scope="session")
def chapter_model():
    return {kind.__name__: kind for kind in MODELS}.__getitem__
