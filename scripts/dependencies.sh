# shellcheck shell=bash
# What dev.sh installs. Downloads that are no system package go to a cache outside the checkout.

cache=${CONFORMANCE_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/conformance}

# The release of clang-format and clang-tidy that defines the project's style. Older ones format a little differently,
# and take several times as long, since they also check the system's headers.
llvm_release=22

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == *installed* &&
    $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) != *not-installed* ]]
}

update_package_lists() {
  [[ -n ${lists_are_fresh:-} ]] || as_root apt-get update -qq || echo "dev.sh: going on with the old package lists" >&2
  lists_are_fresh=yes
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "dev.sh: this system has no apt-get, so these or their like must be installed already: $*" >&2
    return
  fi
  local missing=() package
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  echo "dev.sh: installing ${missing[*]}" >&2
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_build_dependencies() {
  install_packages g++ cmake ninja-build pkg-config libboost-dev libboost-filesystem-dev libcli11-dev libdnnl-dev \
    libeigen3-dev libfmt-dev libre2-dev libtinyxml2-dev libyaml-cpp-dev nlohmann-json3-dev
}

# fetch_wheels FOLDER REQUIREMENT...: unpacks wheels into the cache, whole or not at all.
fetch_wheels() {
  local folder=$cache/$1
  shift
  [[ ! -d $folder ]] || return 0
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
  rm -rf "$folder.part"
  python3 -m pip install --quiet --no-deps --only-binary :all: --target "$folder.part" "$@" && mv "$folder.part" "$folder"
}

install_test_dependencies() {
  install_build_dependencies
  install_packages binutils libgmock-dev libgtest-dev libxml2-utils
  # The simulated stack needs nvml.h, which a toolkit installed from wheels lacks.
  if command -v nvcc >/dev/null || [[ -d /usr/local/cuda ]]; then
    fetch_wheels nvml-header 'nvidia-nvml-dev==13.0.*' || echo "dev.sh: without nvml.h the simulated stack is left out" >&2
  fi
}

llvm_tool() {
  command -v "$1-$llvm_release" || command -v "$1"
}

install_lint_dependencies() {
  install_test_dependencies
  local suffix=-$llvm_release
  if ! command -v "clang-tidy$suffix" >/dev/null && command -v apt-get >/dev/null; then
    update_package_lists
    apt-cache show "clang-tidy$suffix" >/dev/null 2>&1 || suffix=
  fi
  install_packages shellcheck "clang-format$suffix" "clang-tidy$suffix"
}
