#!/usr/bin/env bash
# Prints the folder of a program from conda-forge, and first fetches it into the user's cache if it must.
# Usage: scripts/conda-program.sh PACKAGE VERSION [MICROMAMBA-FLAGS]
set -euo pipefail
home="${XDG_CACHE_HOME:-$HOME/.cache}/secseq/$1-$2"
if [ ! -e "$home/.complete" ]; then
  command -v micromamba >/dev/null || { echo "Install micromamba: it fetches $1 $2." >&2; exit 1; }
  rm -rf "$home"
  micromamba create -q -y -p "$home" --override-channels -c conda-forge "${@:3}" "$1=$2" >&2
  touch "$home/.complete"
fi
echo "$home"
