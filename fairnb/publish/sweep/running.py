"""Run the cells that are not finished, and keep the sweep's folder up to date as they end."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from fairnb.messages import notice
from fairnb.publish import jobs
from fairnb.publish.kernel import say
from fairnb.publish.sweep import results
from fairnb.publish.sweep.grid import GridCell
from fairnb.publish.sweep.share import share
from fairnb.results import result_folder
from fairnb.staging import clear_abandoned


def run_sweep(
    title: str,
    cells: Sequence[GridCell],
    out: Path,
    record: Path | None,
    only: int | None,
    at_once: int,
    scheduler: str | None,
) -> dict[str, str]:
    """Return the error of each cell that failed, by name.

    With `only`, that one cell runs. Others may be running beside it, so nothing is joined.
    """
    chosen = {cell.name: cell for cell in (cells if only is None else [cells[only]])}
    result_folder.check_joint_folder(out, "index.html", results.MARK, "sweep")
    for folder in filter(None, (out, record)):
        result_folder.make_folder(folder)
        _note_strays(folder, cells)
    waiting = {name: cell.job for name, cell in chosen.items() if _must_run(cell, out / name)}
    finished, errors = [name for name in chosen if name not in waiting], dict[str, str]()
    if finished:
        say(f"Skipping {len(finished)} of {len(chosen)} cells: finished, from the same inputs.")
    if record:
        for name in finished:
            share(out / name, record / name)

    def join(charted: bool = False) -> None:
        if only is None:
            results.join(out, title, cells, finished, errors, charted)

    if scheduler and waiting:
        from fairnb.publish.sweep.cluster import execute_on

        outcomes = execute_on(scheduler, waiting)
    else:
        outcomes = jobs.execute_all(waiting, at_once, _share_of_cores(min(at_once, len(waiting))))
    join()
    with closing(outcomes):
        for number, (name, outcome) in enumerate(outcomes, start=1):
            label = f"[{number}/{len(waiting)}] {name}"
            if outcome.error:
                errors[name] = str(outcome.error)
                say(f"{label}: failed\n{outcome.error}")
                if kept := jobs.keep_failed(waiting[name], outcome, out / name):
                    say(f"Its notebook is {kept}.")
            else:
                jobs.finish(waiting[name], outcome, out / name, label, command=chosen[name].command)
                finished.append(name)
                if record:
                    share(out / name, record / name)
            join()
    join(charted=True)
    return errors


def _share_of_cores(at_once: int) -> dict[str, str]:
    if at_once < 2:
        return {}
    from dask.system import CPU_COUNT  # which heeds a container's limit

    names = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    return dict.fromkeys(names, str(max(1, CPU_COUNT // at_once)))


def _must_run(cell: GridCell, folder: Path) -> bool:
    """Whether the cell lacks a current result. A folder with another's files is refused."""
    if not folder.exists():
        return True
    result_folder.check_folder(folder)
    clear_abandoned(folder)
    if jobs.is_current(cell.job, folder):
        return False
    for name in result_folder.damaged_files(folder):
        say(f"{folder / name} is missing, cut or changed, so its cell runs again.")
    return True


def _note_strays(folder: Path, cells: Sequence[GridCell]) -> None:
    """Name the results that an earlier form of the grid left. They are not ours to delete."""
    found = {file.parent.name for file in folder.glob("[!.]*/manifest.json")}
    if strays := sorted(found - {cell.name for cell in cells}):
        notice(
            f"{folder} also holds {len(strays)} result(s) that are not in this grid, such as "
            f"{strays[0]}. The sweep leaves them alone; a chapter that reads the folder sees them."
        )
