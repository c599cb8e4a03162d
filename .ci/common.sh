# What the lanes share. Each runs from the repository's root.
# shellcheck shell=bash

step() { echo "== $1 (${SECONDS}s)"; }

install_packages() {
  dpkg-query --status "$@" >/dev/null 2>&1 && return
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

put_cmake_on_path() {
  make --silent cmake
  PATH=$PATH:$PWD/build/tools/cmake/data/bin
}
