"""`fairnb probes`: prompts to run through one's own system."""

from pathlib import Path

import click

from fairnb.publish.cli.options import FOLDER, values_option


@click.command()
@values_option
@click.option("--out", type=FOLDER, required=True, help="The folder for the tables.")
def probes(pairs: tuple[tuple[str, str], ...], out: Path) -> None:
    """Write prompts to run through your own system.

    With -p people FILE, each row is a person, and its columns fill the {fields} of -p template
    FILE. -p flip COLUMN sets a column of each record to each of its values in turn. -p slate N
    shows N people at once, to be ranked. OUT gets prompts.csv, for `fairnb ask`. From a data set
    it also gets held_out.csv and catalogue.csv.

    \b
    Parameters: people, flip, slate, template, system_prompt, columns, domain, users,
    attributes, cues, wordings, topics, placebos, k, cue_position, repeats and seed.
    From a data set, also dataset, outcomes, sampling, profile_size, passion_from,
    min_rating, design, age_bounds, mode (rank adds candidates) and candidates.
    """
    from fairnb.publish.exports import export

    export(dict(pairs), out)
