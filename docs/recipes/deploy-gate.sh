#!/bin/sh
# Runs a deploy once a senior reviewer has approved the build: deploy-gate.sh BUILD COMMAND...
# If the job is killed or runs out of time, the question stays open, and a rerun collects the answer.
set -eu
# Without a name, every build would share one approval.
build=${1:?the build has no name}
shift

signoff ask "Deploy build $build to production?" --id "deploy-$build" --tier senior --wait 30m
exec "$@"
