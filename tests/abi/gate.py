"""Keeps the committed record of the C ABI, the header and the library in step.

usage: gate.py check LIBRARY   fails on any difference between header, record and exported symbols
       gate.py record          records additions; removals and changes pass only with a new soname

Structs that are never array elements may grow, so their size is recorded as a least size.
It needs clang, which can lay structs out for any target. NM names the tool that lists the library.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

HEADER = Path(__file__).parents[2] / "include/lbstream.h"
RECORD = Path(__file__).with_name("record.inc")
# Each size and offset is taken on these two. layout.c has every other compiler confirm it.
TARGETS = ["x86_64-linux-gnu", "armv7-linux-gnueabihf"]
PREAMBLE = "// The C ABI of {}, with sizes and offsets for 64 and 32 bits. `make abi` writes this."
CLIENT_PREFIXES = (
    *(f"lb_{name}_" for name in ["client", "call", "answers", "acp", "mcp"]),
    *(f"lb_provider_{name}" for name in ["models", "set_ca_file", "set_proxy", "set_recording"]),
    *(f"lb_provider_{name}" for name in ["set_timeout", "set_key_callback"]),
)
SDK_PREFIXES = ("lb_agent_context_", "lb_config_", "lb_error_", "lb_oauth_", "lb_http_")


def without_name(declaration: str) -> str:
    return re.sub(r"\s*\w+$", "", declaration) if declaration != "void" else declaration


def parameter_types(parameters: str) -> str:
    return ", ".join(without_name(parameter.strip()) for parameter in parameters.split(","))


def questions(header: str) -> list[tuple[str, str]]:
    """Each fact in the header: its line in the record, and the C expression that fills in its number."""
    code = " ".join(re.sub(r"//.*|#.*|extern \"C\" \{|LB_STREAM_ENUM_TYPE", "", header).split())
    facts = [(f"CONSTANT({name}, %one)", name) for name in re.findall(r"(LB_\w+) =", code)]
    array_elements = set(re.findall(r"struct (\w+) \*(\w+); size_t num_\2;", code))
    for sort, name, body in re.findall(r"typedef (struct|enum) (\w+) \{(.*?)\}", code):
        is_fixed = sort == "enum" or any(name == element for element, _ in array_elements)
        facts.append((f"{'SIZE' if is_fixed else 'LEAST_SIZE'}({name}, %both)", f"sizeof({name})"))
        for member in re.findall(r"\s*([^;]+);", body):
            field = re.split(r"[ *]", member)[-1]
            facts.append((f"MEMBER({name}, {field}, {without_name(member)}, %both)", f"offsetof({name}, {field})"))
    for result, name, parameters in re.findall(r"typedef ([\w *]+?) ?\(\*(\w+)\)\((.*?)\);", code):
        facts.append((f"CALLBACK({result}, {name}, ({parameter_types(parameters)}))", "0"))
    for result, name, parameters in re.findall(r"\s*([\w *]+?)\s*\b(lb_\w+)\(([^()]*)\);", code):
        facts.append((f"FUNCTION({result}, {name}, ({parameter_types(parameters)}))", "0"))
    return [(re.sub(r"\b(struct|enum) ", "", line), expression) for line, expression in facts]


def answers(header: str, expressions: list[str], target: str) -> list[str]:
    """Has the C compiler answer, in the text of its assembly, so that nothing need be run."""
    probes = "".join(f'__asm__("# answer %c0" : : "i"({expression}));\n' for expression in expressions)
    compiler = ["clang", f"--target={target}", "-ffreestanding", "-fno-integrated-as", "-S", "-o", "-", "-xc", "-"]
    assembly = subprocess.check_output(compiler, input=f"{header}\nvoid probe(void) {{\n{probes}}}\n", encoding="utf-8")
    return re.findall(r"answer (\d+)", assembly)


def current_abi(header: str) -> list[str]:
    asked = questions(header)
    wide, narrow = (answers(header, [expression for _, expression in asked], target) for target in TARGETS)
    facts = zip(asked, wide, narrow, strict=True)
    return [line.replace("%one", one).replace("%both", f"{one}, {other}") for (line, _), one, other in facts]


def broken(recorded: list[str], current: list[str]) -> list[str]:
    """The recorded facts that no longer hold."""
    sizes = dict(re.findall(r"LEAST_SIZE\((\w+), (\d+), \d+\)", "".join(current)))

    def holds(line: str) -> bool:
        least = re.fullmatch(r"LEAST_SIZE\((\w+), (\d+), \d+\)", line)
        return int(sizes.get(least[1], -1)) >= int(least[2]) if least else line in current

    return [f"removed or changed: {line}" for line in recorded if not holds(line)]


def exported_by(library: str) -> set[str]:
    nm = os.environ.get("NM", "nm")
    if library.endswith(".dll.a"):
        return set(re.findall(r" I __imp_(\w+)", subprocess.check_output([nm, library], text=True)))
    flags = ["-gU"] if sys.platform == "darwin" else ["-D", "--defined-only"]
    listing = subprocess.check_output([nm, *flags, library], text=True)
    return {line.split()[-1].removeprefix("_") for line in listing.splitlines()}


def export_faults(library: str, recorded: list[str]) -> list[str]:
    exported = exported_by(library)
    functions = {line.split(", ")[1] for line in recorded if line.startswith("FUNCTION")}
    if "lb_client_new" not in exported:
        functions = {name for name in functions if not name.startswith(CLIENT_PREFIXES)}
    if "lb_mcp_start" not in exported:
        functions = {name for name in functions if "_mcp" not in name}
    return [
        *(f"not exported: {name}" for name in sorted(functions - exported)),
        *(f"exported, but not in the record: {name}" for name in sorted(exported - functions)),
        *(f"clashes with the official SDK: {name}" for name in sorted(exported) if name.startswith(SDK_PREFIXES)),
    ]


def recorded_abi() -> list[str]:
    return RECORD.read_text(encoding="utf-8").splitlines()[1:]


def check(library: str) -> list[str]:
    recorded, current = recorded_abi(), current_abi(HEADER.read_text(encoding="utf-8"))
    additions = [f"not in the record; run `make abi`: {line}" for line in current if line not in recorded]
    return export_faults(library, recorded) + broken(recorded, current) + additions


def record() -> list[str]:
    header = HEADER.read_text(encoding="utf-8")
    preamble = PREAMBLE.format(re.findall(r'LB_STREAM_VERSION "(\d+\.\d+)', header)[0])
    current = current_abi(header)
    if RECORD.read_text(encoding="utf-8").startswith(preamble) and (faults := broken(recorded_abi(), current)):
        return faults
    RECORD.write_text("".join(f"{line}\n" for line in [preamble, *current]), encoding="utf-8")
    return []


def main(arguments: list[str]) -> str | None:
    match arguments:
        case ["record"]:
            return "\n".join(record()) or None
        case ["check", library]:
            return "\n".join(check(library)) or None
        case _:
            return __doc__


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
