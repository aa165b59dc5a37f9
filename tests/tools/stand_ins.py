#!/usr/bin/env python3
"""Holds a stand-in file against the headers of the library that it stands in for.

Reads #include lines from standard input, and prints one line for each disagreement:

    undeclared NAME    the stand-in defines a function that the headers do not declare
    differs NAME ...   its result or its parameters are passed differently from the header's
    missing NAME ...   with --status: the function returns no status, and the stand-in lacks it

Signatures are compared as clang lowers them for this machine, so a typedef or an enum agrees with
its integer type. A stand-in may leave out parameters at the end.
"""

import argparse
import re
import subprocess
import sys
from typing import NamedTuple

MACROS = [f"-DASNEEDED_{name}=1" for name in ("STATUS", "MAJOR", "MINOR", "PATCH")]
ATTRIBUTE = re.compile(r"\b(dso_local|noundef|noalias|nonnull|signext|zeroext|align \d+|dead_on_unwind|writable)\b|%\d+")


class Signature(NamedTuple):
    result: str
    parameters: list[str]


def clang(source: str, *flags: str) -> str:
    command = ["clang", "-w", "-fno-builtin", *flags, "-xc", "-"]
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def plain_type(text: str) -> str:
    text = " ".join(ATTRIBUTE.sub("", text).split())
    for kind in ("sret", "byval"):
        if f"{kind}(" in text:
            return kind
    return "ptr" if text.endswith("*") else re.sub(r"[%\w.]+\*+", "ptr", text)


def split_parameters(text: str) -> list[str]:
    parts, depth = [""], 0
    for char in text:
        depth += (char in "({") - (char in ")}")
        if depth < 0:
            break
        if char == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += char
    return [plain_type(part) for part in parts if part]


def signatures(source: str, keyword: str, flags: list[str]) -> dict[str, Signature]:
    """Those of the functions that LLVM's text introduces with `keyword`: define or declare."""
    code = clang(source, "-S", "-emit-llvm", "-o", "-", *flags)
    found = re.findall(rf"^{keyword} (?!internal)(.*?)@(\w+)\((.*)", code, re.MULTILINE)
    return {name: Signature(plain_type(result), split_parameters(rest)) for result, name, rest in found}


def result_types(includes: str, flags: list[str]) -> dict[str, str]:
    """The result type, as the headers write it, of each function that they leave to a library."""
    tree = clang(includes, "-fsyntax-only", "-fno-color-diagnostics", "-Xclang", "-ast-dump", *flags)
    found = re.findall(r"^[|`]-FunctionDecl [^'\n]* (\w+) '([^'(]*)(.*)", tree, re.MULTILINE)
    return {name: result.strip() for name, result, rest in found if not re.search(r"' .*(static|inline)", rest)}


def agrees(ours: Signature, theirs: Signature) -> bool:
    return (
        ours.result == theirs.result
        and ours.parameters == theirs.parameters[: len(ours.parameters)]
        and ("sret" in ours.parameters) == ("sret" in theirs.parameters)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stand_in")
    parser.add_argument("--functions", default="", help="a regular expression for the names to look at")
    parser.add_argument("--status", help="a regular expression for the types that `else N` may stand for")
    options, flags = parser.parse_known_args()
    includes = sys.stdin.read()

    def is_chosen(name: str) -> bool:
        return bool(re.match(options.functions, name))

    with open(options.stand_in, encoding="utf-8") as file:
        ours = {name: it for name, it in signatures(file.read(), "define", MACROS).items() if is_chosen(name)}
    declared = {name: it for name, it in result_types(includes, flags).items() if is_chosen(name)}
    if not declared:
        sys.exit("the headers declare none of those functions")
    uses = "".join(f"#undef {name}\nvoid *use_{name} = {name};\n" for name in ours if name in declared)
    theirs = signatures(includes + uses, "declare", flags)

    for name, signature in sorted(ours.items()):
        if name not in theirs:
            print("undeclared", name)
        elif not agrees(signature, theirs[name]):
            print("differs", name, signature, "from", theirs[name])
    for name, result in sorted(declared.items()):
        if options.status and name not in ours and not re.fullmatch(f"void|{options.status}", result):
            print("missing", name, "returning", result)


if __name__ == "__main__":
    main()
