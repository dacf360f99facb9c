"""Questionnaires: their keys, wording, forms and scores. Nothing here touches Flask or SQL."""
