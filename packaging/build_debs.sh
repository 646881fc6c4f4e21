#!/usr/bin/env bash
# usage: build_debs.sh NVCC [--cpu]
# Builds the Debian packages into build/packages, and checks them. NVCC is empty if there is none.
set -euo pipefail
if (($# != 1)) && [[ ${*:2} != --cpu ]]; then
  echo "usage: ./dev package [--cpu]" >&2
  exit 2
fi
export ALIDADE_SOURCE ALIDADE_OBJECTS
ALIDADE_SOURCE=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
work=$ALIDADE_SOURCE/build/debian
packages=$ALIDADE_SOURCE/build/packages
ALIDADE_OBJECTS=$work/objects

profiles=()
if [[ -n $1 ]] && (($# == 1)); then
  ALIDADE_OBJECTS+=-cuda
  export CUDACXX=$1
  profiles=(--build-profiles=pkg.alidade.cuda)
else
  echo "These packages are for the CPU only."
fi

# dpkg works in the folder that holds debian/ and writes to the one above, so it gets a copy.
rm -rf "$work/stage" "$packages"
mkdir -p "$work/stage/alidade" "$packages"
cd "$work/stage/alidade"
cp -r "$ALIDADE_SOURCE/packaging/debian" .

version=$(sed -n 's/^project(alidade VERSION \([0-9.]*\).*/\1/p' "$ALIDADE_SOURCE/CMakeLists.txt")
time=${SOURCE_DATE_EPOCH:-$(git -C "$ALIDADE_SOURCE" log -1 --format=%ct 2>/dev/null || date +%s)}
cat >debian/changelog <<TEXT
alidade ($version) unstable; urgency=medium

  * Package Alidade $version.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -uR -d "@$time")
TEXT

dpkg-buildpackage --build=binary --no-sign "${profiles[@]}"
mv ../*.deb "$packages"
lintian --fail-on error "$packages"/*.deb
ls "$packages"/*.deb
