# Sourced by the scripts, with their arguments: --help prints the comment at the top of the script.
# shellcheck shell=bash
if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    exit 0
fi
