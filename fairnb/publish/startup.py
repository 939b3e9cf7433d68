"""A quicker start for the processes that are ours: the command, and the kernels that it starts."""

import gc
import sys

GC_THRESHOLD = 1_000_000  # or the objects of torch and pandas are searched while they load
# jsonschema imports this if JupyterLab has installed it, and it compiles grammars for over a
# second. It checks the "iri" format, which neither notebooks nor Vega-Lite use.
UNUSED = "rfc3987_syntax"
KERNEL_PROGRAM = (
    f"import gc, runpy, sys; gc.set_threshold({GC_THRESHOLD}); "
    f"sys.modules.update({UNUSED}=None, debugpy=None); "  # nobody can debug in this kernel
    "runpy.run_module('ipykernel_launcher', run_name='__main__')"
)


def speed_up_imports() -> None:
    """Spare this process two costs of importing. A program that imports fairnb is left alone."""
    gc.set_threshold(GC_THRESHOLD)
    sys.modules.setdefault(UNUSED, None)  # type: ignore[arg-type]
