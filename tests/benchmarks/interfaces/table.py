"""The times so far, by row and size."""

import json

QUICK_SECONDS = 0.1  # The console's rows that never take this long are counted, and not listed,
FEW = 3  # unless they are so few.


class Table:
    def __init__(self, path):
        self.path = path
        self.rows = json.loads(path.read_text()) if path.exists() else {}

    def add(self, label, size, seconds):
        print(f"{size}: {label}: {seconds:.3g}", flush=True)
        self.rows.setdefault(label, {})[size] = seconds
        self.path.write_text(json.dumps(self.rows, indent=1))

    def markdown(self, any_size):
        sizes = sorted({size for times in self.rows.values() for size in times} - {any_size}, key=int)
        growing = self._part("People", sizes, [f"{int(size):,}" for size in sizes])
        return f"{growing}\n\n{self._part('Without people', [any_size], ['CPU-seconds'])}".strip()

    def _part(self, title, sizes, headings):
        rows = {label: times for label, times in self.rows.items() if times.keys() & sizes}
        quick = [
            label for label in rows if "/console/" in label and max(rows[label].values()) < QUICK_SECONDS
        ]
        if len(quick) > FEW:
            others = [rows.pop(label) for label in quick]
            slowest = {size: max(times.get(size, 0) for times in others) for size in sizes}
            rows[f"The slowest of {len(others)} other pages and forms of the console"] = slowest
        if not rows:
            return ""
        lines = [[title, *headings], ["---", *["--:"] * len(sizes)]]
        for label in sorted(rows, key=lambda label: (not label.startswith("`wary"), "console" not in label)):
            lines.append([label, *(_figure(rows[label].get(size)) for size in sizes)])
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _figure(seconds):
    if seconds is None:
        return ""
    return f"{seconds:,.0f}" if seconds >= 9.95 else f"{seconds:.{1 if seconds >= 0.995 else 2}f}"
