"""Execute one notebook, on the Python that is running this."""

import os
import sys
from pathlib import Path

import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager

from recbook.errors import RecbookError
from recbook.interactive import UNATTENDED
from recbook.reproduction.project import CONTEXT_VARIABLE, Context


class OwnPython(AsyncKernelManager):
    """With no folder to search for installed kernels, `python3` is this interpreter's own."""

    def _kernel_spec_manager_default(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


def execute(
    name: str, notebook: Path, parameters: dict[str, object], folder: Path, context: Context
) -> None:
    """Run `notebook` in place, with `folder` as its working directory."""
    os.environ.update({CONTEXT_VARIABLE: context.dumps(), UNATTENDED: "1"})
    try:
        papermill.execute_notebook(
            notebook, notebook, parameters, cwd=folder, kernel_name="python3",
            kernel_manager_class=OwnPython, progress_bar=False, stderr_file=sys.stderr,
            request_save_on_cell_execute=False, extra_arguments=["--log-level=CRITICAL"],
        )  # fmt: skip
    except papermill.PapermillExecutionError as error:
        raise RecbookError(f"{name} failed: {error.ename}: {error.evalue}") from error
    except RuntimeError as error:
        raise RecbookError(f"{name} failed: {error}") from error
    finally:
        del os.environ[CONTEXT_VARIABLE], os.environ[UNATTENDED]
