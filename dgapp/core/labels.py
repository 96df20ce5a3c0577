"""When two spellings are one category."""

_SEX = {"m": "male", "f": "female"}


def same_category(label: str) -> str:
    """The same for all spellings of one."""
    plain = " ".join(label.casefold().split()).rstrip(".")
    return _SEX.get(plain, plain)
