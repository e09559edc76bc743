"""Put each fault into a copy of the project, and show that the build or the tests then fail.

Words on the command line choose the faults whose names hold them.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
FAULTS = tomllib.loads(Path(__file__).with_name("faults.toml").read_text("utf-8"))
COPIED = ["lib", "notebooks", "data", "tests"]
# Any other failure, such as a missing data set, would prove nothing.
CAUGHT = re.compile(r"\w+ left its record in .*?(?= The run:)|(?<=^FAILED )\S+", re.MULTILINE)


def what_catches(fault, copy):
    for folder in COPIED:
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "pyproject.toml", copy)
    (copy / "_toc.yml").touch()
    file = copy / fault["file"]
    file.write_text(file.read_text("utf-8").replace(fault["old"], fault["new"]), "utf-8")
    if page := fault.get("page"):
        for notebook in copy.glob("notebooks/*/*.ipynb"):
            if not notebook.match(f"{page}.ipynb"):
                notebook.unlink()
        command = ["-c", "from recbook.cli import main; main(['run', '--strict', '--jobs=1'])"]
    else:
        command = ["-m", "pytest", "--exitfirst", "--tb=no", fault["tests"]]
    environment = os.environ | {"PYTHONPATH": str(copy / "lib")}
    done = subprocess.run(
        [sys.executable, *command], cwd=copy, env=environment, capture_output=True, text=True
    )
    output = (done.stdout + done.stderr).strip()
    found = CAUGHT.search(output)
    return found and found[0], output.rpartition("\n")[2]


def main(words):
    names, missed = [name for name in FAULTS if all(word in name for word in words)], 0
    for name in names:
        with tempfile.TemporaryDirectory() as copy:
            caught, last_line = what_catches(FAULTS[name], Path(copy))
        missed += not caught
        print(f"{'caught' if caught else 'MISSED'}: {name}\n    {caught or last_line}", flush=True)
    print(f"{len(names) - missed} of {len(names)} faults were caught.")
    return bool(missed or not names)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
