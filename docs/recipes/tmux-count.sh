#!/bin/sh
# Prints how many approvals wait, for tmux's status line: tmux-count.sh [FLAGS OF signoff list]
# It prints ? if a runtime could not be read, and adds + if there may be more.
if ! listing=$(signoff list "$@" 2>&1); then
  echo "? waiting"
  exit
fi
count=$(printf '%s\n' "$listing" | grep -c "$(printf '\t')")
case $listing in
*"signoff: there may be more"*) echo "$count+ waiting" ;;
*) echo "$count waiting" ;;
esac
