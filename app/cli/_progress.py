"""A progress bar for long commands. In a log it becomes one line for each piece of work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Bar:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        console = Console(stderr=True)
        self.display = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(complete_style="cyan"),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            refresh_per_second=4,
            disable=not console.is_terminal,
        )
        self.task = self.display.add_task("", total=None)

    def callback(self, label: str) -> Callable[[str, float], None]:
        """Start a piece of work. Call the result with its stage and the fraction of that stage done."""
        self.display.reset(self.task, description=label)
        if self.display.disable:
            self.display.console.out(f"{label}…", highlight=False)

        def report(stage: str, fraction: float) -> None:
            # Kept below the total, at which the clock would stop although more stages follow.
            self.display.update(
                self.task, description=f"{label}: {stage}", total=1, completed=min(fraction, 0.999)
            )

        return report


@contextmanager
def progress_bar() -> Iterator[Bar]:
    bar = Bar()
    with bar.display:
        yield bar
