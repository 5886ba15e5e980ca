#!/bin/sh
# Sends a message to a push service for each approval that waits: push.sh URL [FLAGS OF signoff list]
# The service gets the tier, the project and the id. What the agent asks stays on this machine.
set -u
url=$1
shift
for flag; do
  case $flag in --json* | --findings*)
    echo "push.sh reads the plain list: leave out $flag" >&2
    exit 2
    ;;
  esac
done
tab=$(printf '\t')

# The watch prints an approval only once, so its message is sent until the service takes it.
push() {
  until printf '%s' "$1" | curl --silent --show-error --fail --max-time 30 --output /dev/null --data-binary @- "$url"; do
    sleep 5
  done
}

field() { printf '%s\n' "$1" | cut -f "$2"; }

# stderr is read too, since silence would look like a quiet night while the runtime is away.
signoff list --watch "$@" 2>&1 | while IFS= read -r line; do
  printf '%s\n' "$line"
  case $line in
  "signoff: "*) push "$line" ;;
  *"$tab"*) push "An approval waits ($(field "$line" 3), $(field "$line" 5)): signoff $(field "$line" 1)" ;;
  esac
done
push "signoff: the watch has ended."
exit 1
