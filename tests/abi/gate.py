"""Keeps record.inc, the committed record of the C ABI, and the library in step.

usage: gate.py check LIBRARY   fails on any difference between header, record and exported symbols
       gate.py record          records additions, and refuses removals and changes

Structs that are never array elements may grow, so their size is recorded as a least size.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HEADER = Path(__file__).parents[2] / "include/lbstream.h"
RECORD = Path(__file__).with_name("record.inc")
PREAMBLE = "// The C ABI on 64-bit targets. `make abi` adds to this; no line is ever removed or changed.\n"
CLIENT_PREFIXES = ("lb_client_", "lb_call_", "lb_event_stream_", "lb_answers_")
SDK_PREFIXES = ("lb_agent_context_", "lb_config_", "lb_error_", "lb_oauth_", "lb_http_")


def without_name(declaration: str) -> str:
    return re.sub(r"\s*\w+$", "", declaration) if declaration != "void" else declaration


def parameter_types(parameters: str) -> str:
    return ", ".join(without_name(parameter.strip()) for parameter in parameters.split(","))


def questions(header: str) -> list[tuple[str, str]]:
    """Each fact in the header: its line in the record, and the C expression that fills in its number."""
    code = " ".join(re.sub(r"//.*|#.*|extern \"C\" \{", "", header).split())
    facts = [(f"CONSTANT({name}, %zu)", name) for name in re.findall(r"(LB_\w+) =", code)]
    array_elements = set(re.findall(r"struct (\w+) \*(\w+); size_t num_\2;", code))
    for sort, name, body in re.findall(r"typedef (struct|enum) (\w+) \{(.*?)\}", code):
        is_fixed = sort == "enum" or any(name == element for element, _ in array_elements)
        facts.append((f"{'SIZE' if is_fixed else 'LEAST_SIZE'}({name}, %zu)", f"sizeof({name})"))
        for member in re.findall(r"\s*([^;]+);", body):
            field = re.split(r"[ *]", member)[-1]
            facts.append((f"MEMBER({name}, {field}, {without_name(member)}, %zu)", f"offsetof({name}, {field})"))
    for result, name, parameters in re.findall(r"typedef (\w+) \(\*(\w+)\)\((.*?)\);", code):
        facts.append((f"CALLBACK({result}, {name}, ({parameter_types(parameters)}))", "0"))
    for result, name, parameters in re.findall(r"\s*([\w *]+?)\s*\b(lb_\w+)\(([^()]*)\);", code):
        facts.append((f"FUNCTION({result}, {name}, ({parameter_types(parameters)}))", "0"))
    return [(re.sub(r"\b(struct|enum) ", "", line), expression) for line, expression in facts]


def current_abi(header: Path) -> list[str]:
    """Has the C compiler answer the questions."""
    asked = questions(header.read_text(encoding="utf-8"))
    prints = "".join(f'printf("%zu\\n", (size_t){expression});\n' for _, expression in asked)
    with tempfile.TemporaryDirectory() as folder:
        source, probe = Path(folder, "probe.c"), Path(folder, "probe")
        source.write_text(f'#include "{header}"\n#include <stdio.h>\nint main(void) {{\n{prints}}}\n')
        subprocess.run([os.environ.get("CC", "cc"), source, "-o", probe], check=True)
        numbers = subprocess.check_output([probe], text=True).split()
    return [line.replace("%zu", number) for (line, _), number in zip(asked, numbers)]


def broken(recorded: list[str], current: list[str]) -> list[str]:
    """The recorded facts that no longer hold."""
    sizes = dict(re.findall(r"LEAST_SIZE\((\w+), (\d+)\)", "".join(current)))

    def holds(line: str) -> bool:
        least = re.fullmatch(r"LEAST_SIZE\((\w+), (\d+)\)", line)
        return int(sizes.get(least[1], -1)) >= int(least[2]) if least else line in current

    return [f"removed or changed: {line}" for line in recorded if not holds(line)]


def export_faults(library: str, recorded: list[str]) -> list[str]:
    flags = ["-gU"] if sys.platform == "darwin" else ["-D", "--defined-only"]
    listing = subprocess.check_output(["nm", *flags, library], text=True)
    exported = {line.split()[-1].removeprefix("_") for line in listing.splitlines()}
    functions = {line.split(", ")[1] for line in recorded if line.startswith("FUNCTION")}
    if "lb_client_new" not in exported:
        functions = {name for name in functions if not name.startswith(CLIENT_PREFIXES)}
    return [
        *(f"not exported: {name}" for name in sorted(functions - exported)),
        *(f"exported, but not in the record: {name}" for name in sorted(exported - functions)),
        *(f"clashes with the official SDK: {name}" for name in sorted(exported) if name.startswith(SDK_PREFIXES)),
    ]


def recorded_abi() -> list[str]:
    return RECORD.read_text(encoding="utf-8").splitlines()[1:]


def main(arguments: list[str]) -> str | None:
    recorded, current = recorded_abi(), current_abi(HEADER)
    faults = broken(recorded, current)
    if arguments == ["record"]:
        if not faults:
            RECORD.write_text(PREAMBLE + "".join(f"{line}\n" for line in current), encoding="utf-8")
    elif len(arguments) == 2 and arguments[0] == "check":
        faults += [f"not recorded; run `make abi`: {line}" for line in current if line not in recorded]
        faults += export_faults(arguments[1], recorded)
    else:
        return __doc__
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
