# shellcheck shell=bash
# What demo, test and lint share. Sourcing it moves to the root of the repository.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build ccache pkg-config libboost-graph-dev libcereal-dev libfmt-dev libcli11-dev
  nlohmann-json3-dev libxxhash-dev libpng-dev opencl-clhpp-headers ocl-icd-opencl-dev libclblast-dev libvkfft-dev)
test_packages=(libgtest-dev libgmock-dev librandom123-dev python3-numpy python3-scipy oclgrind pocl-opencl-icd
  libfftw3-dev)

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here; going on as if the counterparts of these were installed: $*" >&2
    return
  fi
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$package" 2>/dev/null) == *'i '* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  # One unreachable source fails the update, though it may hold none of our packages.
  "${sudo[@]}" apt-get update || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}

# Configures build/ with the given CMake options. The generator and the launcher apply to a new folder only.
configure() {
  CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=ccache cmake -S . -B build "$@"
}

# Enough for the pinion command.
set_up_to_run() {
  local driver=() options=()
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || driver=(pocl-opencl-icd)
  install_packages "${build_packages[@]}" "${driver[@]}"
  [[ -f build/CMakeCache.txt ]] || options=(-DPINION_BUILD_TESTS=OFF -DPINION_BUILD_BENCHMARKS=OFF)
  configure -DPINION_BUILD_APPS=ON "${options[@]}"
}

# Enough for every target.
set_up_to_develop() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  configure -DPINION_BUILD_APPS=ON -DPINION_BUILD_TESTS=ON -DPINION_BUILD_BENCHMARKS=ON \
    ${PINION_WERROR:+"-DPINION_WERROR=$PINION_WERROR"}
}
