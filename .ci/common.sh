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

use_quick_cargo_settings() {
  export CARGO_TARGET_DIR=$PWD/build/cargo CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0 RUST_BACKTRACE=0
}

# usage: check_size BUILD KIB
check_size() {
  strip -o build/stripped.so "$1/lib/liblbstream.so"
  local size
  size=$(wc -c <build/stripped.so)
  echo "$1: $size bytes, of at most $2 KiB"
  [ "$size" -lt $(($2 * 1024)) ]
}
