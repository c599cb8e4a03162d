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

# The command that tests run under, as a CMake list.
valgrind_wrapper() {
  echo 'valgrind;--quiet;--error-exitcode=9;--leak-check=full;--show-leak-kinds=definite,indirect;--errors-for-leak-kinds=definite,indirect'
}

declare -A background_jobs

# usage: in_background NAME COMMAND...    Each runs in a process group of its own, which ends with the lane.
in_background() {
  mkdir -p build
  set -m
  "${@:2}" </dev/null >"build/$1.log" 2>&1 &
  background_jobs[$1]=$!
  set +m
  trap end_background_jobs EXIT
}

end_background_jobs() {
  for job in "${background_jobs[@]}"; do kill -- "-$job" 2>/dev/null || true; done
}

# Shows what the job printed, and fails if it did.
wait_for() {
  local status=0
  wait "${background_jobs[$1]}" || status=$?
  unset "background_jobs[$1]"
  cat "build/$1.log"
  return "$status"
}

# usage: run_black_box_checks BUILD    They are kept beside the repository, with recordings that it may not hold.
run_black_box_checks() {
  if [ ! -d ../shared/conformance ]; then
    step "black-box checks: SKIPPED, since ../shared/conformance is missing"
    return
  fi
  step "black-box checks"
  # Most of their time is spent in waiting.
  printf '%s\n' check_{agents,runs,loop,jobs,safety,context,serving,chat,dialects,reports,providers,faults,history,requests} check |
    xargs -P 3 -I CHECK python3 -B .ci/black_box.py ../shared/conformance CHECK "$1/lib/liblbstream.so"
  LBSTREAM_RECORDINGS=$PWD/../shared/streams cargo test --quiet --locked --all-features --test decoding a_recording -- --ignored
}
