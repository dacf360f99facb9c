"""Models of the Balloon Analogue Risk Task."""

import click

OPTIONS = (
    click.Option(
        ["--max-pumps"],
        metavar="N|COLUMN",
        help="BART data from elsewhere: each balloon bursts on a pump drawn evenly from 1 to N.",
    ),
    click.Option(
        ["--burst-risk"],
        metavar="P|COLUMN",
        help="BART data from elsewhere: every pump has this risk, as in 0.15 or 15%.",
    ),
)
