"""Showing text that came from a file."""


def printable(value: object) -> str:
    """One line, with control characters and undecodable bytes spelt out."""
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
