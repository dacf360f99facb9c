"""The one exception that users see as a plain message."""


class WaryError(Exception):
    """A refusal. Its message names the cause and, where there is one, the fix."""
