"""Drives a run from the shell: a progress bar, signals and the exit status."""

import asyncio
import sys
import time
from contextlib import suppress

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from labconsole import text
from labconsole.cli.output import print_results, tell
from labconsole.design.cautions import cautions
from labconsole.engine.amending import take_back
from labconsole.engine.runner import Runner, needs_a_new_run
from labconsole.errors import UserError
from labconsole.models.pool import Pool
from labconsole.results.cell import cell_results
from labconsole.results.provenance import warnings
from labconsole.results.unclear import unclear_warning
from labconsole.runs.run import Run
from labconsole.studies.sreedhar.judging import judge_match
from labconsole.terminal import Ending, ending_on_signals
from labconsole.views.spending import spent

_PLAIN_EVERY = 5


def drive(run: Run, as_json: bool) -> int:
    runner = Runner(run, Pool(), judge=judge_match)
    for caution in cautions(run.plan):
        tell(f"Warning: {caution}")
    with suppress(KeyboardInterrupt), ending_on_signals() as ending:
        asyncio.run(_drive(runner, ending))
        ending.saved()
    if taken_back := take_back(run):
        raise UserError(taken_back)
    how = "To try this one again" if needs_a_new_run(run) else "Continue with"
    resume = f"{how}: labconsole resume {run.id}"
    if run.status != "interrupted" or as_json:
        print_results(run, as_json, brief=True)
    if as_json or not sys.stdout.isatty():
        results = cell_results(run)
        for warning in warnings(results) + unclear_warning(results):
            tell(f"Warning: {warning}")
    if run.status == "complete":
        return 0
    tell(
        f"Run {run.id} stopped. {run.reason} {resume}"
        if run.status == "stopped"
        else f"Run {run.id} was interrupted. {resume}"
    )
    return 1 if run.status == "stopped" else 130


async def _drive(runner: Runner, ending: Ending) -> None:
    async with runner.pool:
        driving = asyncio.create_task(runner.drive())
        ending.then(driving.cancel)
        showing = asyncio.create_task(_show_bar(runner) if sys.stderr.isatty() else _show_lines(runner))
        try:
            with suppress(asyncio.CancelledError):
                await driving
        finally:
            showing.cancel()
            await asyncio.gather(showing, return_exceptions=True)


def _spent(runner: Runner) -> str:
    return " · ".join(spent(runner.run))


async def _show_bar(runner: Runner) -> None:
    columns = (TextColumn("{task.description}"), BarColumn(20), MofNCompleteColumn(), TimeRemainingColumn())
    detail = TextColumn("{task.fields[detail]}", markup=False)
    with Progress(
        *columns, detail, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task, announced = bar.add_task(f"Run {runner.run.id}", total=runner.target, detail=""), ""
        while True:
            # A long notice is printed once, and only its changing end stays on the bar.
            heading, _, changing = runner.notice.partition(": ")
            if heading not in ("", announced):
                announced = heading
                bar.console.print(text.literal(heading), markup=False, highlight=False)
            shown = changing if heading else runner.waiting() or _spent(runner)
            bar.update(task, completed=runner.valid, detail=text.one_line(shown, 90), refresh=True)
            await asyncio.sleep(0.2)


async def _show_lines(runner: Runner) -> None:
    last, cause = time.monotonic(), ""
    try:
        while True:
            waiting = runner.notice or runner.waiting()
            if waiting[:24] not in ("", cause) or time.monotonic() - last > _PLAIN_EVERY:
                last, cause = time.monotonic(), waiting[:24]
                tell(_line(runner, waiting))
            await asyncio.sleep(0.1)
    finally:
        if runner.run.status == "complete":
            tell(_line(runner, ""))


def _line(runner: Runner, waiting: str) -> str:
    return " · ".join(
        filter(None, (f"Run {runner.run.id}: {runner.valid:,}/{runner.target:,} subjects", waiting or _spent(runner)))
    )
