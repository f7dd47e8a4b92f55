"""A file from the browser. It comes in pieces, since a websocket message holds 10 MB at most."""

import filecmp
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from uuid import uuid4


class Upload:
    def __init__(self) -> None:
        self._draft = Path(f".{uuid4().hex}.part")

    def add(self, name: str, at: int, size: int, piece: bytes) -> str | None:
        """After the last piece, the name of the file. No file is overwritten."""
        with self._draft.open("ab" if at else "wb") as file:
            file.write(piece)
        if at + len(piece) < size:
            return None
        for path in numbered(Path(Path(name).name)):
            if not path.exists() or filecmp.cmp(path, self._draft, shallow=False):
                break
        self._draft.unlink() if path.exists() else self._draft.rename(path)
        return path.name


def numbered(path: Path) -> Iterator[Path]:
    """a.csv, a-2.csv, a-3.csv..."""
    stem, dot, suffixes = path.name.partition(".")
    yield path
    yield from (path.with_name(f"{stem}-{n}{dot}{suffixes}") for n in count(2))
