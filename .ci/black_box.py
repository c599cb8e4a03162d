"""Runs one of the black-box checks, and fails if any case does that is not named here.

usage: black_box.py FOLDER CHECK LIBRARY
"""

import subprocess
import sys

# These cases demand what a later rule has changed. CHANGELOG.md has each change.
OUTDATED = {
    # The recording refuses `max_tokens`, so the run now asks again with less of its own limit.
    "check_runs": ["error/2 anthropic 400"],
}


def main(folder: str, check: str, library: str) -> int:
    command = [sys.executable, "-B", f"{folder}/{check}.py", library]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    excused = tuple(f"FAIL {name}:" for name in OUTDATED.get(check, []))
    lines = done.stdout.splitlines()
    failures = [line for line in lines if line.startswith("FAIL ")]
    unexpected = [line for line in failures if not line.startswith(excused)]
    if not lines or unexpected or (done.returncode != 0 and not failures):
        print(f"{check}:", *unexpected, *lines[-1:], done.stderr, sep="\n")
        return 1
    print(f"{check}: {lines[-1].replace('failed', 'left out')}")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
