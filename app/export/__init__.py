"""A study's data as a Psych-DS dataset."""

from app.export.dataset import ExportOptions, ExportSummary, chosen_runs, export_dataset

__all__ = ["ExportOptions", "ExportSummary", "chosen_runs", "export_dataset"]
