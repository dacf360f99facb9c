"""From an export to results: the work behind `wary analyze`."""
