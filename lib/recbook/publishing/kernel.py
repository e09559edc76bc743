"""Execute notebooks, on the Python that is running this."""

import logging
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, Popen
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager, LocalProvisioner
from jupyter_client.kernelspec import KernelSpecManager

from recbook.errors import RecbookError
from recbook.progress import AS_PUBLISHED, UNATTENDED
from recbook.reproduction.project import CONTEXT_VARIABLE, Context

KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
LAST_CELL = "from recbook.reproduction.project import note_modules\n\nnote_modules()"

# `execute` reports a kernel's death, and one that `close` caused is no news.
logging.getLogger("papermill").addFilter(lambda record: "Kernel died" not in record.getMessage())


@dataclass
class Kernels:
    """Starts a kernel for each notebook, from any thread, until it is closed."""

    cores_each: int | None = None  # for the numerical libraries; None leaves it to them
    processes: list[Popen] = field(default_factory=list)
    closed: bool = False

    def execute(
        self,
        name: str,
        notebook: nbformat.NotebookNode,
        output: Path,
        values: dict[str, object],
        folder: Path,
        context: Context,
    ) -> None:
        """Run `notebook` into the file `output`, with `folder` as its working directory."""
        notebook.metadata.setdefault("kernelspec", KERNELSPEC)
        notebook.cells.append(nbformat.v4.new_code_cell(LAST_CELL))
        # papermill would fill any braces in a path with parameters.
        template = str(output).replace("{", "{{").replace("}", "}}")
        limit = {"OMP_NUM_THREADS": str(self.cores_each)} if self.cores_each else {}
        variables = limit | os.environ | {CONTEXT_VARIABLE: context.dumps()}
        variables[UNATTENDED] = "terminal" if sys.stderr.isatty() else "log"
        variables[AS_PUBLISHED] = "yes" if context.as_published else ""
        try:
            executed = papermill.execute_notebook(
                notebook, template, values, kernel_name="python3", language="python",
                kernel_manager_class=self._manager(cwd=str(folder), env=variables),
                progress_bar=False, stderr_file=sys.stderr,
                request_save_on_cell_execute=False, extra_arguments=["--log-level=CRITICAL"],
            )  # fmt: skip
        except papermill.PapermillExecutionError as error:
            raise RecbookError(f"{name} failed: {error.ename}: {error.evalue}") from error
        except RuntimeError as error:
            raise RecbookError(f"{name} failed: {error}") from error
        executed.cells.pop()
        del executed.metadata.papermill["input_path"]  # a second copy of the whole notebook
        nbformat.write(executed, output)

    def close(self) -> None:
        """Kill the kernels that still run, which ends the threads that wait for them."""
        self.closed = True
        for process in self.processes:
            process.kill()

    def _manager(self, **launch: Any) -> type[AsyncKernelManager]:
        """Only the kernel gets the folder and the variables, since threads share ours."""
        kernels = self

        class OwnPython(AsyncKernelManager):
            def _kernel_spec_manager_default(self) -> KernelSpecManager:
                # With no folder to search for installed kernels, `python3` is this interpreter's.
                return KernelSpecManager(kernel_dirs=[])

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                # What the cells write comes as messages. The rest is the noise of shutting down.
                await super().start_kernel(**options | launch, stderr=DEVNULL)
                assert isinstance(self.provisioner, LocalProvisioner) and self.provisioner.process
                kernels.processes.append(self.provisioner.process)
                if kernels.closed:  # while this one was starting
                    kernels.close()

        return OwnPython
