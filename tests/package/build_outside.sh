#!/usr/bin/env bash
# Installs the build in $1, moves the installation, and builds an outside program on it in both supported ways.
# $2 is the installation's library folder. CMake gives CMAKE, CXX and CXXFLAGS.
set -euo pipefail
outside=$(dirname "$(realpath "$0")")/outside
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Naming the only component keeps the manifest of a real installation from being replaced.
"$CMAKE" --install "$1" --prefix "$scratch/first" --component Unspecified
mv first moved

"$CMAKE" -S "$outside" -B with-cmake -DCMAKE_PREFIX_PATH="$scratch/moved"
"$CMAKE" --build with-cmake

flags=$(PKG_CONFIG_PATH="$scratch/moved/$2/pkgconfig:${PKG_CONFIG_PATH:-}" pkg-config --cflags --libs pinion)
# shellcheck disable=SC2086  # The flags are lists of words.
"$CXX" $CXXFLAGS -std=c++20 "$outside/main.cpp" $flags -o with-pkg-config

for program in with-cmake/outside ./with-pkg-config; do
  rm -f run.pinion
  diff <(echo "step 5, total 192") <("$program" || echo "status $?")
  moved/bin/pinion inspect run.pinion | grep -x "step: 3"
done
