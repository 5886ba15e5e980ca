#!/bin/sh
# Runs a deploy once a senior reviewer has approved the build: deploy-gate.sh BUILD COMMAND...
# If the job is killed or runs out of time, the question stays open, and a rerun collects the answer.
set -eu
build=$1
shift

signoff ask "Deploy build $build to production?" --id "deploy-$build" --tier senior --wait 30m
exec "$@"
