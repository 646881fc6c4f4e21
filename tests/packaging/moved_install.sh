#!/usr/bin/env bash
# usage: moved_install.sh BUILD [NVCC]
# Installs a build, moves the prefix, and uses it by the snippets of docs/installing.md.
set -euo pipefail
sources=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$(realpath "$1")
nvcc=${2:-}
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"
unset ALIDADE_PLUGIN_PATH DESTDIR PKG_CONFIG_PATH

fail() { echo "$1" >&2 && exit 1; }
expect() {
  local output
  output=$("${@:2}")
  grep -qE -e "$1" <<<"$output" || fail "'${*:2}' does not print '$1', but: $output"
}

# That folder has every rule, and installing from it leaves the build's install_manifest.txt alone.
cmake --install "$build/packaging" --prefix "$work/first" >/dev/null
prefix=$work/moved
mv first "$prefix"
PATH=$prefix/bin:$PATH
solved='^cost [1-9][0-9.]* -> 0\.000000$'

for plugin in "$build"/lib/alidade/plugins-*/*.so; do
  expect " $prefix/.*/${plugin##*/}\$" alidade plugins --device cpu
done
[[ -z $nvcc || -n $(find "$prefix" -path '*/alidade/cuda.so') ]] || fail "cuda.so is not installed"
if grep -rlF --include=*.cmake --include=*.pc \
  -e "$build/" -e "$sources/abi" -e "$sources/sdk" -e "$work/first" "$prefix"; then
  fail "those files name the build, the sources or the first prefix"
fi

manual=$prefix/share/doc/alidade/docs/installing.md
cp "$prefix"/share/doc/alidade/examples/{solve.c,range_plugin.cpp} .
cat >CMakeLists.txt <<TEXT
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX ${nvcc:+CUDA})
$(sed -n '/^...cmake$/,/^...$/p' "$manual" | sed '1d;$d')
TEXT
CUDACXX=$nvcc cmake -B consumer -G Ninja "-DCMAKE_PREFIX_PATH=$prefix"
cmake --build consumer
expect "$solved" consumer/solve
expect "acme.range on cpu${nvcc:+, cuda}\$" alidade plugins --device cpu --plugin consumer/acme.so
[[ $(nm -Dj --defined-only consumer/acme.so) == alidade_plugin_entry ]] ||
  fail "the plugin exports more than its entry"

alidade plugins new my-radio
for taken in my-radio slam My_Radio; do
  if alidade plugins new $taken 2>/dev/null; then fail "a project was made with the name $taken"; fi
done
(cd my-radio && grep -E '^(cmake|ctest) ' README.md | CUDACXX=$nvcc CMAKE_PREFIX_PATH=$prefix bash -e)
expect "$prefix/.*/plugins-[0-9]+/my-radio.so\$" dpkg-deb -c my-radio/build/alidade-plugin-my-radio_1.0.0_*.deb

PKG_CONFIG_LIBDIR=$(find "$prefix" -name pkgconfig)
export PKG_CONFIG_LIBDIR
grep '^cc ' "$manual" | bash -e
expect "$solved" ./a.out
[[ -f $(pkg-config --variable=plugindir alidade)/bal.so ]] || fail "plugindir holds no plugins"

# shellcheck source=packaging/completion.bash
source "$prefix/share/bash-completion/completions/alidade"
completions() {
  COMP_WORDS=(alidade "$@") COMP_CWORD=$#
  _alidade alidade
  echo "${COMPREPLY[*]}"
}
expect '^solve$' completions so
expect '^voxel-grid$' completions filter vox
expect '^--leaf$' completions filter voxel-grid scan.pcd --lea
expect '^gauss_newton gradient_descent$' completions solve --algorithm g
expect '^$' completions solve ''

for command in $(completions ''); do
  expect "^\.BI? $command( |\$)" cat "$prefix/share/man/man1/alidade.1"
done
