"""The `fairnb` command. A subcommand imports what it needs when it runs, so --help is instant."""

import io
import sys
from typing import Any

import click

import fairnb
from fairnb.messages import InputError
from fairnb.publish.cli.ask import ask
from fairnb.publish.cli.audit import audit
from fairnb.publish.cli.book import build, init, run, sweep
from fairnb.publish.cli.compare import compare, figures
from fairnb.publish.cli.data import data
from fairnb.publish.cli.fetch import fetch
from fairnb.publish.cli.probes import probes
from fairnb.publish.cli.replay import replay
from fairnb.publish.errors import RunError
from fairnb.publish.startup import speed_up_imports


class _Commands(click.Group):
    """Ends an expected failure with one message and its exit status, not with a traceback."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, output that goes to a file would be cp1252, which lacks most of Unicode.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        from fairnb.staging import room_on_disk

        try:
            with room_on_disk():
                return super().invoke(ctx)
        except (InputError, RunError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Run the same command to go on from here.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(fairnb.__version__, prog_name="fairnb")
def main() -> None:
    """Teach and run fairness audits of LLM recommenders."""
    speed_up_imports()


for command in (build, run, sweep, init, fetch, replay, data, probes, ask, audit, compare, figures):
    main.add_command(command)
