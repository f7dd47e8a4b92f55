"""Sets of places in a text, as bits, which NumPy combines 64 at a time."""

import numpy as np

from ...typing import Array

PART_SIZE = 2**20  # So many bytes, and what is computed from them, fit in the processor's cache.


def places_of(data: bytes | memoryview, characters: str) -> Array:
    """For each ASCII character, the set of bytes that are it."""
    codes = np.frombuffer(data, np.uint8)
    found = np.zeros((len(characters), len(codes) // 64 + 1), "<u8")
    for start in range(0, len(codes), PART_SIZE):
        part = codes[start : start + PART_SIZE]
        for bits, character in zip(found.view(np.uint8), characters, strict=True):
            # To find that a character is absent takes a third of the time.
            if np.strings.find(part.view(f"S{len(part)}"), character.encode())[0] >= 0:
                packed = np.packbits(part == ord(character), bitorder="little")
                bits[start // 8 :][: len(packed)] = packed
    return found


def count(bits: Array) -> int:
    return int(np.bitwise_count(bits).sum())


def positions(bits: Array) -> Array:
    return np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool))


def after(bits: Array) -> Array:
    """The places that follow those of the set."""
    moved = bits << 1
    moved[1:] |= bits[:-1] >> 63
    return moved


def between_pairs(bits: Array) -> Array:
    """The places from the set's first up to its second, from its third up to its fourth..."""
    odd = bits.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        odd ^= odd << shift
    odd[1:] ^= -np.bitwise_xor.accumulate(odd[:-1] >> 63)  # -1 has every bit set.
    return odd
