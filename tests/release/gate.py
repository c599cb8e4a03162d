"""Holds today's library to what each release in releases.toml offered and stored.

usage: gate.py BUILD [PART...]

BUILD is a CMake build of today's source, with the client and the tests. Each PART is one of:
  exports        every function of the release is still exported
  old-headers    the release's C and C++ tests, examples and doc programs, as a program built then would run
  new-headers    the same, built again with today's headers
  rust           the release's Rust tests, on today's crate
  stored         events, transcripts and a token file that the release's library wrote
  old-library    a program built with today's headers is refused the release's library
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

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
        run("git", "archive", "--output", self.work / "source.tar", self.commit)
        run("tar", "--extract", "--touch", "--file", self.work / "source.tar", cwd=tree)
        for exception in self.exceptions:
            file = tree / exception["file"]
            text = file.read_text(encoding="utf-8")
            if text.count(exception["was"]) != 1 or not exception["reason"]:
                raise Broken(f"an exception needs a reason, and must match once in {file.name}: {exception['was']}")
            file.write_text(text.replace(exception["was"], exception["now"]), encoding="utf-8")
        return tree

    @cached_property
    def built(self) -> Path:
        """A copy of the release, with its own library in it under today's soname."""
        tree = self.check_out("library")
        shutil.copy(ROOT / "Cargo.lock", tree)
        # With the server's feature, the dependencies are those that today's tests have built already.
        features = ["--features", "client,replay-server"]
        try:
            run("cargo", "rustc", *CARGO_FLAGS, "--lib", "--crate-type", "cdylib", *features, cwd=tree)
            shutil.copy(CARGO_TARGET / "debug/liblbstream.so", tree / "liblbstream.so.0")
        finally:
            forget_crate_builds(tree)
        return tree

    def exports(self) -> str:
        record = run("git", "show", f"{self.commit}:tests/abi/record.inc")
        functions = re.findall(r"^FUNCTION\([^,]+, (\w+),", record, re.MULTILINE)
        exported = run("nm", "--dynamic", "--defined-only", self.today / "lib/liblbstream.so").split()
        if missing := [name for name in functions if name not in exported]:
            raise Broken(f"no longer exported: {', '.join(missing)}")
        return f"{len(functions)} functions"

    def old_headers(self) -> str:
        return self.run_ctest(self.check_out("old-headers"))

    def new_headers(self) -> str:
        tree = self.check_out("new-headers")
        shutil.rmtree(tree / "include")
        shutil.copytree(ROOT / "include", tree / "include")
        return self.run_ctest(tree)

    def run_ctest(self, tree: Path) -> str:
        shutil.copy(HERE / "Cargo.cmake", tree / "cmake")
        options = ["-DLBSTREAM_BUILD_TESTS=ON", "-DLBSTREAM_INSTALL=OFF", "-DBUILD_SHARED_LIBS=ON"]
        run("cmake", "-B", "build", *options, f"-DTODAY={self.today}", cwd=tree)
        run("cmake", "--build", "build", "--parallel", "2", cwd=tree)
        # That pair refuses additions too. The build has checked the record itself, in layout.c.
        output = run(
            "ctest", "--parallel", "2", "--output-on-failure", "--exclude-regex", "^abi_gate", cwd=tree / "build"
        )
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

    def compile(self, compiler: list[str], source: Path, headers: Path) -> Path:
        program = self.work / source.stem
        run(*compiler, source, "-o", program, f"-I{headers}", f"-L{self.today / 'lib'}", "-llbstream")
        return program

    def stored(self) -> str:
        program = self.compile(["c++", "-std=c++17"], HERE / "stored.cpp", self.built / "include")
        then, now = stored.Program(program, self.built), stored.Program(program, self.today / "lib")
        if faults := stored.faults_of_streams(self.built, then, now, self.corrections) + stored.faults_of_token_file(
            then, now
        ):
            raise Broken("\n".join(faults))
        return "events, transcripts and the token file"

    def old_library(self) -> str:
        # Versions that differ only in their last number have the same structs.
        major_minor = "_".join(self.version.split(".")[:2])
        if f"LB_STREAM_VERSION_NAMESPACE lbstream_v{major_minor}\n" in (ROOT / "include/lbstream.h").read_text("utf-8"):
            return "today's headers are this release's"
        for compiler, source in [
            (["cc", "-O2"], "main.c"),
            (["c++", "-std=c++17", f"-I{self.today / 'include'}"], "main.cpp"),
        ]:
            program = self.compile(compiler, ROOT / "tests/consumers" / source, ROOT / "include")
            env = {"LD_LIBRARY_PATH": str(self.built)}
            done = subprocess.run([program], env=env, input="", capture_output=True, text=True, check=False)
            if done.returncode != 127 or "undefined symbol: lb_stream_version_" not in done.stderr:
                raise Broken(f"{source} was not refused, but ended with {done.returncode}: {done.stderr}")
        return "refused in C and C++"


PARTS: dict[str, Callable[[Release], str]] = {
    "exports": Release.exports,
    "old-headers": Release.old_headers,
    "new-headers": Release.new_headers,
    "rust": Release.rust,
    "stored": Release.stored,
    "old-library": Release.old_library,
}


def main(arguments: list[str]) -> str | None:
    if not arguments or not set(arguments[1:]) <= PARTS.keys():
        return __doc__
    listed = tomllib.loads((HERE / "releases.toml").read_text(encoding="utf-8"))
    broken = []
    for version, commit in listed["releases"].items():
        exceptions = [exception for exception in listed["exceptions"] if exception["release"] == version]
        corrections = [correction for correction in listed["corrections"] if correction["release"] == version]
        release = Release(version, commit, exceptions, corrections, Path(arguments[0]).resolve())
        for part in arguments[1:] or PARTS:
            try:
                print(f"{version} {part}: ok, {PARTS[part](release)}", flush=True)
            except (Broken, subprocess.SubprocessError) as cause:
                print(f"{version} {part}: BROKEN: {cause}", flush=True)
                broken.append(f"{version} {part}")
    return f"broken: {', '.join(broken)}" if broken else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
