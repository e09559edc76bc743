import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FAULTS = tomllib.loads(Path(__file__).with_name("faults.toml").read_text("utf-8"))


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_still_fits_the_code(name):
    fault = FAULTS[name]
    source = (ROOT / fault["file"]).read_text("utf-8")
    assert source.count(fault["old"]) == 1
    compile(source.replace(fault["old"], fault["new"]), fault["file"], "exec")
    assert (ROOT / fault.get("tests", f"notebooks/{fault.get('page')}.ipynb")).is_file()
