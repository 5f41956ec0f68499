"""The two ways in which work ends early without a traceback."""


class InputError(Exception):
    """A fault in what the user supplied. The message names the cause and says what to do."""


class Skipped(Exception):
    """A table, or a row of one, that this corpus or config cannot give. The message says why."""
