"""Holds today's library to what each release in releases.toml offered and stored.

usage: gate.py BUILD [PART...]   checks the parts that are named, or else all
       gate.py record VERSION    builds a release, and keeps what it stores in stored/

BUILD is a CMake build of today's source, with the client and the tests. Each PART is one of:
  exports        every function of the release is still exported
  old-headers    the release's C and C++ tests, examples and doc programs, as a program built then would run
  new-headers    the same, built again with today's headers
  compiles       the quick half of that: each of those sources compiles with today's headers
  bindings       a structured binding of each C++ struct of the release, from 0.2 on
  rust           the release's Rust tests, on today's crate
  stored         events, transcripts, histories and token files that the release's library wrote
  old-library    a program built with today's headers is refused a library with only the release's functions
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import bindings
import stored

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CARGO_TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
# With today's setting, a release's build shares today's compiled dependencies.
CARGO_FLAGS = ["--quiet", "--config", "profile.dev.build-override.debug=false", "--target-dir", str(CARGO_TARGET)]


class Broken(Exception):
    """A promise does not hold."""


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    env = os.environ | {"NO_PROXY": "127.0.0.1", "RUST_BACKTRACE": "0"}
    done = subprocess.run(command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    output = done.stdout.decode(errors="replace")
    if done.returncode != 0:
        raise Broken(f"{' '.join(map(str, command))}\n{output}")
    return output


def forget_crate_builds(cwd: Path) -> None:
    """Cargo gives a library with a cdylib the same file names whichever source it is from."""
    run("cargo", "clean", *CARGO_FLAGS, "--package", "lbstream", cwd=cwd)


@cache
def stored_program(headers: Path, library_folder: Path) -> stored.Program:
    program = library_folder.parent / "stored"
    run("c++", "-std=c++17", HERE / "stored.cpp", "-o", program, f"-I{headers}", f"-L{library_folder}", "-llbstream")
    return stored.Program(program, library_folder)


@dataclass
class Release:
    version: str
    commit: str
    exceptions: list[dict[str, str]]
    corrections: stored.Corrections
    today: Path

    @property
    def work(self) -> Path:
        return self.today / "releases" / self.version

    def check_out(self, name: str) -> Path:
        """A fresh copy of the release, with its exceptions applied."""
        tree = self.work / name
        shutil.rmtree(tree, ignore_errors=True)
        tree.mkdir(parents=True)
        archive = self.work / f"{name}.tar"
        run("git", "archive", "--output", archive, self.commit)
        run("tar", "--extract", "--touch", "--file", archive, cwd=tree)
        for exception in self.exceptions:
            file = tree / exception["file"]
            text = file.read_text(encoding="utf-8")
            if text.count(exception["was"]) != 1 or not exception["reason"]:
                raise Broken(f"an exception needs a reason, and must match once in {file.name}: {exception['was']}")
            file.write_text(text.replace(exception["was"], exception["now"]), encoding="utf-8")
        return tree

    def record(self) -> None:
        tree = self.check_out("library")
        run("cargo", "rustc", *CARGO_FLAGS, "--lib", "--crate-type", "cdylib", "--features", "client", cwd=tree)
        shutil.copy(CARGO_TARGET / "debug/liblbstream.so", tree)
        forget_crate_builds(tree)
        stored.record(self.version, tree, stored_program(tree / "include", tree))

    def functions(self) -> list[str]:
        record = run("git", "show", f"{self.commit}:tests/abi/record.inc")
        return re.findall(r"^FUNCTION\([^,]+, (\w+),", record, re.MULTILINE)

    def exports(self) -> str:
        functions = self.functions()
        exported = run("nm", "--dynamic", "--defined-only", self.today / "lib/liblbstream.so").split()
        if missing := [name for name in functions if name not in exported]:
            raise Broken(f"no longer exported: {', '.join(missing)}")
        return f"{len(functions)} functions"

    def old_headers(self) -> str:
        return self.run_ctest(self.check_out("old-headers"), f"-DPRECOMPILED={ROOT / 'tests/Precompiled.cmake'}")

    def with_new_headers(self, name: str) -> Path:
        tree = self.check_out(name)
        shutil.rmtree(tree / "include")
        shutil.copytree(ROOT / "include", tree / "include")
        return tree

    def new_headers(self) -> str:
        return self.run_ctest(self.with_new_headers("new-headers"))

    def compiles(self) -> str:
        tree = self.with_new_headers("compiles")
        self.configure(tree, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        commands = json.loads((tree / "build/compile_commands.json").read_text(encoding="utf-8"))
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda it: run(*shlex.split(it["command"]), "-fsyntax-only", cwd=it["directory"]), commands))
        return f"{len(commands)} sources"

    def configure(self, tree: Path, *more: str) -> None:
        shutil.copy(HERE / "Cargo.cmake", tree / "cmake")
        options = ["-DLBSTREAM_BUILD_TESTS=ON", "-DLBSTREAM_INSTALL=OFF", "-DBUILD_SHARED_LIBS=ON", *more]
        run("cmake", "-B", "build", *options, f"-DTODAY={self.today}", cwd=tree)

    def run_ctest(self, tree: Path, *options: str) -> str:
        self.configure(tree, *options)
        run("cmake", "--build", "build", "--parallel", "2", cwd=tree)
        # That pair refuses additions too. The build has checked the record itself, in layout.c.
        ctest = ["ctest", "--parallel", "4", "--output-on-failure", "--exclude-regex", "^abi_gate"]
        output = run("env", f"SSL_CERT_FILE={os.devnull}", "SSL_CERT_DIR=", *ctest, cwd=tree / "build")
        return f"{output.count(' Passed ')} tests"

    def rust(self) -> str:
        """The release's package keeps its tests and dependencies, but its library and server become today's."""
        tree = self.check_out("rust")
        # That test is of the release's own header generator.
        for unused in ["build.rs", "tests/header.rs"]:
            (tree / unused).unlink()
        for folder in ["src", "benches"]:
            shutil.rmtree(tree / folder)
        manifest = (tree / "Cargo.toml").read_text(encoding="utf-8")
        manifest = manifest.replace('name = "lbstream"', 'name = "released-tests"')
        manifest = re.sub(
            r'^(\[lib\]|\[\[bin\]\]|\[\[bench\]\]|\[\[test\]\]\nname = "header")\n(.+\n)+',
            "",
            manifest,
            flags=re.MULTILINE,
        )
        manifest += f"\n[dependencies.lbstream]\npath = '{ROOT}'\nfeatures = ['client', 'replay-server']\n[workspace]\n"
        (tree / "Cargo.toml").write_text(manifest, encoding="utf-8")
        shutil.copy(ROOT / "Cargo.lock", tree)
        server = f"CARGO_BIN_EXE_lbstream-replay={self.today / 'bin/lbstream-replay'}"
        try:
            output = run("env", server, "cargo", "test", *CARGO_FLAGS, "--all-features", "--no-fail-fast", cwd=tree)
        finally:
            forget_crate_builds(ROOT)
        passed = re.findall(r"(\d+) passed", output)
        return f"{sum(map(int, passed))} tests"

    def compile(self, compiler: list[str], source: Path) -> Path:
        """Builds a program with today's headers and library."""
        program = self.work / source.stem
        folders = [f"-I{ROOT / 'include'}", f"-I{self.today / 'include'}", f"-L{self.today / 'lib'}"]
        run(*compiler, source, "-o", program, *folders, "-llbstream")
        return program

    def bindings(self) -> str:
        if self.version == "0.1.0":
            return "not promised for this release"
        source, count = bindings.program(self.check_out("headers") / "include")
        (self.work / "bindings.cpp").write_text(source, encoding="utf-8")
        program = self.compile(["c++", "-std=c++17"], self.work / "bindings.cpp")
        run("env", f"LD_LIBRARY_PATH={self.today / 'lib'}", program)
        return f"{count} structs"

    def stored(self) -> str:
        faults, tried = stored.check(
            self.version, stored_program(ROOT / "include", self.today / "lib"), self.corrections
        )
        if faults:
            raise Broken("\n".join(faults))
        return tried

    def old_library(self) -> str:
        # Versions that differ only in their last number have the same structs.
        major_minor = "_".join(self.version.split(".")[:2])
        if f"LB_STREAM_VERSION_NAMESPACE lbstream_v{major_minor}\n" in (ROOT / "include/lbstream.h").read_text("utf-8"):
            return "today's headers are this release's"
        # The loader goes by names alone, so the functions need no bodies.
        self.work.mkdir(parents=True, exist_ok=True)
        (self.work / "old.c").write_text("".join(f"void {name}(void) {{}}\n" for name in self.functions()))
        run("cc", "-shared", "old.c", "-o", "liblbstream.so.0", cwd=self.work)
        for compiler, source in [
            (["cc", "-O2"], ROOT / "tests/consumers/main.c"),
            (["cc", "-O2"], HERE / "only_signs_in.c"),
            (["c++", "-std=c++17"], ROOT / "tests/consumers/main.cpp"),
        ]:
            program = self.compile(compiler, source)
            env = {"LD_LIBRARY_PATH": str(self.work)}
            done = subprocess.run([program], env=env, input="", capture_output=True, text=True, check=False)
            if done.returncode != 127 or "undefined symbol: lb_stream_version_" not in done.stderr:
                raise Broken(f"{source.name} was not refused, but ended with {done.returncode}: {done.stderr}")
        return "refused in C and C++"


PARTS: dict[str, Callable[[Release], str]] = {
    "exports": Release.exports,
    "old-headers": Release.old_headers,
    "new-headers": Release.new_headers,
    "compiles": Release.compiles,
    "bindings": Release.bindings,
    "rust": Release.rust,
    "stored": Release.stored,
    "old-library": Release.old_library,
}


def releases(today: Path) -> dict[str, Release]:
    listed = tomllib.loads((HERE / "releases.toml").read_text(encoding="utf-8"))
    found = {}
    for version, commit in listed["releases"].items():
        exceptions = [exception for exception in listed["exceptions"] if exception["release"] == version]
        corrections = [correction for correction in listed["corrections"] if correction["release"] == version]
        found[version] = Release(version, commit, exceptions, corrections, today)
    return found


def check(today: Path, parts: list[str]) -> str | None:
    broken = []
    for version, release in releases(today).items():
        for part in parts:
            try:
                print(f"{version} {part}: ok, {PARTS[part](release)}", flush=True)
            except (Broken, subprocess.SubprocessError) as cause:
                print(f"{version} {part}: BROKEN: {cause}", flush=True)
                broken.append(f"{version} {part}")
    return f"broken: {', '.join(broken)}" if broken else None


def main(arguments: list[str]) -> str | None:
    match arguments:
        case ["record", version]:
            releases(ROOT / "build")[version].record()
            return None
        case [build, *parts] if set(parts) <= PARTS.keys():
            return check(Path(build).resolve(), parts or list(PARTS))
        case _:
            return __doc__


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
