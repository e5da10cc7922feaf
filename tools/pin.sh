#!/usr/bin/env bash
# Compile requirements.txt from pyproject.toml, for every platform. Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."
echo '-e .[test]' | uv pip compile - --universal --python-version 3.11 --no-annotate --quiet \
  --custom-compile-command 'bash tools/pin.sh' --output-file requirements.txt "$@"
