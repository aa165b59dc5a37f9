#!/usr/bin/env python3
"""Edits a 64-bit little-endian ELF file in place, as a faulty tool might.

    damage.py KIND FILE
    damage.py --list fatal|harmless     the kinds by what glibc makes of them in a library
"""

import random
import struct
import sys
from pathlib import Path

PT_LOAD, PT_DYNAMIC, PT_NOTE, PT_GNU_STACK, PT_GNU_RELRO = 1, 2, 4, 0x6474E551, 0x6474E552
DT_PLTRELSZ, DT_RELA, DT_RELASZ, DT_RELAENT, DT_PLTREL, DT_DEBUG, DT_TEXTREL, DT_JMPREL, DT_FLAGS = 2, 7, 8, 9, 20, 21, 22, 23, 30
DT_RELACOUNT, DT_VERNEED = 0x6FFFFFF9, 0x6FFFFFFE
FLAGS, OFFSET, ADDRESS, FILE_SIZE, MEMORY_SIZE, ALIGNMENT = 4, 8, 16, 32, 40, 48
HEADER_SIZE, RELA_SIZE = 56, 24


class Elf:
    """Each method that finds something gives its offset in the file."""

    def __init__(self, data, dice):
        self.data, self.dice = data, dice

    def get(self, at, form="Q"):
        return struct.unpack_from("<" + form, self.data, at)[0]

    def put(self, at, value, form="Q"):
        struct.pack_into("<" + form, self.data, at, value)

    def add(self, at, more):
        self.put(at, self.get(at) + more)

    def segments(self, kind):
        headers = [self.get(32) + HEADER_SIZE * index for index in range(self.get(56, "H"))]
        return [at for at in headers if self.get(at, "I") == kind]

    def swap(self, first, second):
        one, two = slice(first, first + HEADER_SIZE), slice(second, second + HEADER_SIZE)
        self.data[one], self.data[two] = self.data[two], self.data[one]

    def tag(self, tag):
        at = self.get(self.segments(PT_DYNAMIC)[0] + OFFSET)
        while self.get(at) != tag:
            if not self.get(at):
                raise LookupError(f"no dynamic entry {tag:#x}")
            at += 16
        return at + 8

    def table(self, tag):
        address = self.get(self.tag(tag))
        load = [at for at in self.segments(PT_LOAD) if self.get(at + ADDRESS) <= address][-1]
        return address - self.get(load + ADDRESS) + self.get(load + OFFSET)

    def relocation(self, relative):
        counted, count = self.get(self.tag(DT_RELACOUNT)), self.get(self.tag(DT_RELASZ)) // RELA_SIZE
        return self.table(DT_RELA) + RELA_SIZE * self.dice.choice(range(counted) if relative else range(counted, count))

    def code(self):
        return next(at for at in self.segments(PT_LOAD) if self.get(at + FLAGS, "I") & 1)

    def note(self):
        return self.get(self.dice.choice(self.segments(PT_NOTE)) + OFFSET)


def unmark_text_relocations(elf):
    elf.put(elf.tag(DT_TEXTREL) - 8, DT_DEBUG)
    elf.put(elf.tag(DT_FLAGS), 0)


FATAL = {
    "padding": lambda elf: elf.put(elf.dice.randrange(9, 16), 1, "B"),
    "elf-version": lambda elf: elf.put(20, 2, "I"),
    "header-size": lambda elf: elf.put(54, 64, "H"),
    "misaligned": lambda elf: elf.add(elf.code() + OFFSET, elf.dice.choice([1, 16, 512])),
    "unsorted": lambda elf: elf.swap(elf.segments(PT_LOAD)[0], elf.segments(PT_LOAD)[-1]),
    "relro-outside": lambda elf: elf.add(elf.segments(PT_GNU_RELRO)[0] + ADDRESS, 1 << 46),
    "entry-size": lambda elf: elf.put(elf.tag(DT_RELAENT), 16),
    "plt-format": lambda elf: elf.put(elf.tag(DT_PLTREL), 17),
    "versions-format": lambda elf: elf.put(elf.table(DT_VERNEED), 2, "H"),
    "relocation-type": lambda elf: elf.put(elf.relocation(False) + 8, elf.dice.choice([3, 4, 9, 42, 200]), "I"),
    "relative-type": lambda elf: elf.put(elf.relocation(True) + 8, elf.dice.choice([0, 1, 6, 200]), "I"),
    "relative-count": lambda elf: elf.add(elf.tag(DT_RELACOUNT), 1),
    "lazy-type": lambda elf: elf.put(elf.table(DT_JMPREL) + 8, elf.dice.choice([0, 1, 6]), "I"),
    "writes-code": lambda elf: elf.put(elf.relocation(elf.dice.random() < 0.5), elf.get(elf.code() + ADDRESS)),
    "read-only-data": lambda elf: elf.put(elf.segments(PT_LOAD)[-1] + FLAGS, 4, "I"),
}

HARMLESS = {
    "odd-alignment": lambda elf: elf.put(elf.code() + ALIGNMENT, 3),
    "middle-swapped": lambda elf: elf.swap(*elf.segments(PT_LOAD)[1:3]),
    "no-relro": lambda elf: elf.put(elf.segments(PT_GNU_RELRO)[0], 0, "I"),
    "no-stack-mark": lambda elf: elf.put(elf.segments(PT_GNU_STACK)[0], 0, "I"),
    "uncounted": lambda elf: elf.put(elf.tag(DT_RELACOUNT), 0),
    "note-size": lambda elf: elf.put(elf.note() + 4, elf.dice.choice([3, 0x7FFFFFF0]), "I"),
    "note-type": lambda elf: elf.put(elf.note() + 8, 99, "I"),
    "note-alignment": lambda elf: elf.put(elf.dice.choice(elf.segments(PT_NOTE)) + ALIGNMENT, 2),
}

# For particular files or loaders. No processor has the level that the last asks for.
OTHERS = {
    "overaligned": lambda elf: elf.put(elf.segments(PT_LOAD)[-1] + ALIGNMENT, 1 << 21),  # fatal before glibc 2.35
    "no-textrel": unmark_text_relocations,
    "isa-level": lambda elf: elf.put(elf.data.index(struct.pack("<II", 0xC0008002, 4)) + 8, 1 << 4, "I"),
}


def damage(kind, path, dice):
    elf = Elf(bytearray(path.read_bytes()), dice)
    (FATAL | HARMLESS | OTHERS)[kind](elf)
    path.write_bytes(elf.data)


if __name__ == "__main__":
    if sys.argv[1] == "--list":
        print(*{"fatal": FATAL, "harmless": HARMLESS}[sys.argv[2]])
    else:
        damage(sys.argv[1], Path(sys.argv[2]), random.Random(1))
