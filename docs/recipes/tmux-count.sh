#!/bin/sh
# Prints how many approvals wait, for tmux's status line: tmux-count.sh [FLAGS OF signoff list]
# It prints ? if a runtime could not be read, and adds + if there may be more.
for flag; do
  case $flag in --json* | --findings* | --csv*)
    echo "? leave out $flag"
    exit 2
    ;;
  esac
done
if ! listing=$(signoff list "$@" 2>&1); then
  echo "? waiting"
  exit
fi
count=$(printf '%s\n' "$listing" | grep -c "$(printf '\t')")
if printf '%s\n' "$listing" | grep -Eq '^signoff: .*(there may be more|Not shown|may be waiting)'; then
  echo "$count+ waiting"
else
  echo "$count waiting"
fi
