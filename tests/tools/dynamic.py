"""Reads and edits the dynamic section of a 64-bit little-endian ELF file, with no code of asneeded's."""

import dataclasses
import struct

SHT_DYNAMIC, SHT_DYNSYM = 6, 11
DT_NEEDED, DT_RPATH, DT_RUNPATH = 1, 15, 29
STB_WEAK = 2


@dataclasses.dataclass
class Dynamic:
    needed: list
    has_run_path: bool
    exports: set
    imports: set
    weak: set


def table(data, kind):
    """Where the section of this type starts and ends, and a function that reads its strings."""
    start, size, count = struct.unpack_from("<Q10xHH", data, 40)
    sections = [struct.unpack_from("<4xI16xQQI", data, start + n * size) for n in range(count)]
    _, offset, length, link = next(section for section in sections if section[0] == kind)
    strings = sections[link][1]
    return offset, offset + length, lambda at: data[strings + at : data.index(0, strings + at)].decode()


def read(path):
    data = path.read_bytes()
    start, end, text = table(data, SHT_DYNAMIC)
    entries = list(struct.iter_unpack("<qQ", data[start:end]))
    needed = [text(value) for tag, value in entries if tag == DT_NEEDED]
    result = Dynamic(needed, any(tag in (DT_RPATH, DT_RUNPATH) for tag, _ in entries), set(), set(), set())
    start, end, text = table(data, SHT_DYNSYM)
    for name, info, _, section, _, _ in struct.iter_unpack("<IBBHQQ", data[start:end]):
        if name:
            (result.exports if section else result.imports).add(text(name))
        if info >> 4 == STB_WEAK:
            result.weak.add(text(name))
    return result


def without_entry(data, library):
    start, end, text = table(data, SHT_DYNAMIC)
    left = [(tag, value) for tag, value in struct.iter_unpack("<qQ", data[start:end]) if tag != DT_NEEDED or text(value) != library]
    return data[:start] + b"".join(struct.pack("<qQ", *entry) for entry in left).ljust(end - start, b"\0") + data[end:]
