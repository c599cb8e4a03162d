"""The Conan 2 recipe. It drives the CMake build, which needs cargo on PATH."""

# Conan has no type annotations.
# mypy: disable-error-code="import-not-found,import-untyped", allow-subclassing-any

import re
from pathlib import Path
from typing import Any, ClassVar

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy, rm, rmdir


class Lbstream(ConanFile):
    name = "lbstream"
    description = "An AI agent's event stream as typed events for C and C++"
    license = "MIT OR Apache-2.0"
    package_type = "library"
    # Conan puts objects of its own in the place of these two.
    settings: Any = ("os", "arch", "compiler", "build_type")
    options: ClassVar[Any] = {name: [True, False] for name in ["shared", "client", "mcp", "namespaced"]}
    default_options: ClassVar[dict[str, bool]] = {"shared": False, "client": True, "mcp": True, "namespaced": False}
    exports_sources = (
        *("CMakeLists.txt", "cmake/*", "include/*", "LICENSE-*", "README.md"),
        *("Cargo.toml", "Cargo.lock", "build.rs", "cbindgen.toml", "codegen/*", "src/*"),
        # Cargo.toml names these, so cargo must find them.
        *("benches/*.rs", "tests/*.rs"),
    )
    test_package_folder = "tests/conan"

    def set_version(self) -> None:
        manifest = Path(self.recipe_folder, "Cargo.toml").read_text(encoding="utf-8")
        self.version = re.findall(r'^version = "(.+)"', manifest, re.MULTILINE)[0]

    def configure(self) -> None:
        # The library has no C++ in it.
        self.settings.rm_safe("compiler.cppstd")
        self.settings.rm_safe("compiler.libcxx")

    def package_id(self) -> None:
        # It changes only how a consumer compiles.
        del self.info.options.namespaced

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["LBSTREAM_CLIENT"] = bool(self.options.client)
        toolchain.cache_variables["LBSTREAM_MCP"] = bool(self.options.mcp)
        toolchain.cache_variables["LBSTREAM_BUILD_EXAMPLES"] = False
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()
        package = Path(self.package_folder)
        copy(self, "LICENSE-*", self.source_folder, str(package / "licenses"))
        # Conan writes its own CMake files, and a package holds one of the two libraries.
        for folder in ["share", "lib/cmake"]:
            rmdir(self, str(package / folder))
        static = ["liblbstream.a", "lbstream.lib"]
        shared = ["*.so*", "*.dylib", "*.dll", "*.dll.*"]
        for pattern in static if self.options.shared else shared:
            rm(self, pattern, str(package), recursive=True)

    def package_info(self) -> None:
        info = self.cpp_info
        info.libs = ["lbstream.dll" if self.options.shared and self.settings.compiler == "msvc" else "lbstream"]
        if self.options.client:
            info.defines.append("LB_STREAM_HAS_CLIENT")
        if self.options.client and self.options.mcp:
            info.defines.append("LB_STREAM_HAS_MCP")
        if self.options.namespaced:
            info.defines.append("LB_STREAM_NAMESPACED")
        else:
            info.includedirs.append("include/lbstream")
        if not self.options.shared:
            pkg_config = Path(self.package_folder, "lib/pkgconfig/lbstream.pc").read_text(encoding="utf-8")
            needed = pkg_config.partition("Libs.private:")[2]
            info.system_libs = re.findall(r" -l(\S+)", needed)
            info.exelinkflags = re.findall(r"-Wl,\S+", needed)
            info.frameworks = re.findall(r" -framework (\S+)", needed)
