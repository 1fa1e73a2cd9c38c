"""The exception root."""


class CCError(Exception):
    """Bad input, a bad profile or a bad model. The message gives the rule, the value received and the remedy."""
