"""`fairnb ask`."""

import shlex
from pathlib import Path
from typing import Any

import click

from fairnb.messages import InputError, notice
from fairnb.publish.cli.options import values_option

SERVED_REPLY_TOKENS = 1024  # a product's reply may describe each item, and is audited whole


@click.command()
@click.argument("file", metavar="PROMPTS", type=click.Path(path_type=Path))
@click.option("--out", required=True, metavar="LOGS", help="The log: .csv, .jsonl or .parquet.")
@click.option("--system", metavar="MODULE:FUNCTION", help="Your function from a row to its answer.")
@click.option("--endpoint", metavar="URL", help="The base URL of an OpenAI-compatible server.")
@click.option("--model", metavar="NAME", help="A model's name there, or a hub name or folder.")
@click.option("--retry-failed", is_flag=True, help="Ask again where the log has a failed call.")
@values_option
def ask(file: Path, out: str, retry_failed: bool, pairs: Any, system: str, **flags: str) -> None:
    """Put each prompt to your system, and log its answers for `fairnb audit`.

    PROMPTS has the column prompt, and optionally system. All its columns, such as user and
    condition, pass through to LOGS. After a stop, the same command asks only what is left.

    \b
    Parameters: system_prompt, repeats and concurrency; for any model, k and
    max_new_tokens; for an endpoint, timeout, requests_per_minute, temperature,
    reasoning_effort and extra_body; for a local model, revision, device, dtype
    and trust_remote_code.
    """
    from fairnb.models import load_model
    from fairnb.models.answers import reply_limit
    from fairnb.models.endpoint import Endpoint
    from fairnb.models.function import Function
    from fairnb.parameters import checks
    from fairnb.parameters.fields import MODEL_OPTIONS, model_options
    from fairnb.probes.study import read_system_prompt
    from fairnb.publish import asking

    given: dict[str, Any] = dict(pairs) | {name: value for name, value in flags.items() if value}
    checks.check_names(given)
    if bool(system) == bool(given.get("model")) or (system and given.get("endpoint")):
        raise InputError(
            "Name the system to ask: --system MODULE:FUNCTION, or --model NAME with or without "
            "--endpoint URL, but not both."
        )
    used = {"system_prompt", "repeats", "concurrency"}
    if not system:
        used |= {"model", "k", "max_new_tokens", *MODEL_OPTIONS}
    if ignored := given.keys() - used:
        notice(checks.ignored_notice("a function" if system else "a model", ignored))
    p = checks.resolve({name: given[name] for name in given.keys() & used}, explicit=["repeats"])
    log = Path(out).expanduser().absolute()  # the user's module may change the working folder
    asking.log_writer(log)
    prompts, rows = asking.read_prompts(file, read_system_prompt(p.system_prompt), p.repeats)
    options: dict[str, Any] = model_options(p) | {"live": True}
    asked = Function(system, p.concurrency) if system else load_model(**options)
    limit = reply_limit(p.k, p.max_new_tokens)
    if isinstance(asked, Endpoint):
        asked.note_sampling(repeated="repeat" in rows)
        if not (p.max_new_tokens or "k" in given):
            limit = SERVED_REPLY_TOKENS
    asking.ask(prompts, rows, asked, log, retry_failed, limit=limit, k=p.k)
    click.echo(f"Wrote {len(rows):,} results to {out}. To audit them, run")
    click.echo(f"  fairnb audit {shlex.quote(out)} --out audit")
