"""Options and output that several commands share."""

import re
from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)

own_text = click.option(
    "--text",
    type=PATH,
    metavar="PATH",
    help="Use your own text in place of 'The Verdict': a file, JSONL or a folder.",
)


def _seconds(text: str) -> float:
    if not float(text) > 0:  # which also refuses "nan"
        raise ValueError(f"{text} is not above 0.")
    return float(text)


timeout = click.option(
    "--timeout",
    type=_seconds,
    metavar="SECONDS",
    help="The time allowed for each cell.  [default: 30]",
)


def say(text: str, *, err: bool = False) -> None:
    """Print text that may hold a student's words, without letting them steer the terminal."""
    click.echo(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text), err=err)


def warn(*messages: str) -> None:
    for message in messages:
        say(message, err=True)
