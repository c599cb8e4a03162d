"""Writes a program with a structured binding of each C++ struct that a release has."""

import re
from pathlib import Path

STRUCT = re.compile(r"^(template <class \w+>\n)?struct (\w+) \{\n(.*?)^\};", re.MULTILINE | re.DOTALL)
MEMBER = re.compile(r"^    (?!static |using |[/ ])[\w:<>, ]+ (\w+)(?:\{.*\}| = .*)?;$", re.MULTILINE)
# These stand in a `detail` namespace.
INTERNAL = {"ActivityListener", "Callbacks"}


def structs_in(headers: Path) -> dict[str, list[str]]:
    """The members of each struct that a program can name."""
    structs = {}
    for header in sorted(headers.rglob("*.hpp")):
        for is_template, name, body in STRUCT.findall(header.read_text(encoding="utf-8")):
            members = MEMBER.findall(body)
            if members and name not in INTERNAL:
                structs[f"{name}<int>" if is_template else name] = members
    return structs


def program(headers: Path) -> tuple[str, int]:
    """The program, and how many structs it binds."""
    structs = structs_in(headers)
    lines = [f"#include <{header.name}>" for header in sorted(headers.glob("*.hpp"))]
    lines += ["using namespace longbridge;", "using namespace longbridge::agent;", "int main() {"]
    for name, members in structs.items():
        names = ", ".join(f"bound_{member}" for member in members)
        are_the_members = " && ".join(f"&bound_{member} == &value.{member}" for member in members)
        have_their_types = " && ".join(f"std::is_same_v<decltype(bound_{it}), decltype(value.{it})>" for it in members)
        lines += [
            f"    {{ {name} value{{}};",
            f"      {{ auto &[{names}] = value; if (!({are_the_members})) return 1; }}",
            f"      {{ const auto &[{names}] = value; if (!({are_the_members})) return 1; }}",
            f"      {{ auto [{names}] = value; static_assert({have_their_types}); }} }}",
        ]
    return "\n".join([*lines, "}"]), len(structs)
