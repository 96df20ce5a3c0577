"""When two spellings are one category."""

_SEX = {"m": "male", "f": "female"}


def same_category(label: str) -> str:
    """Return a key that is the same for all spellings of a category."""
    plain = " ".join(label.casefold().split()).rstrip(".")
    return _SEX.get(plain, plain)
