"""What every reader raises, and the faults that any format can have."""


class FormatError(Exception):
    """Why a file cannot be read. `load` adds the file's name and raises it as a LoadError."""


def refuse_stand_in(start: bytes, name: str) -> None:
    """What a download or a checkout leaves where the file should be."""
    if start.startswith(b"version https://git-lfs"):
        raise FormatError(f"{name} is a Git LFS pointer, not the file itself; run `git lfs pull`")
    if start[:64].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise FormatError(f"{name} is a web page, not the file itself; download it again")
