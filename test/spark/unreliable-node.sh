#!/bin/sh
# Stands in for `node`. It runs every task twice, and kills the executor under the first task that has numbered keys.
# It leaves a mark in $MARKS for each executor that it ran under, and one for the kill.
[ "$2" = work ] || exec node "$@"

executor=$$
until ps -o args= -p "$executor" | grep -q CoarseGrainedExecutorBackend; do
  executor=$(ps -o ppid= -p "$executor" | tr -d ' ')
  [ "$executor" -gt 1 ] || exit 1
done
touch "$MARKS/executor-$executor"

tasks=$(cat)
printf %s "$tasks" | node "$@" >/dev/null || exit
if printf %s "$tasks" | head -n 1 | base64 -d | grep -aq slices && mkdir "$MARKS/killed" 2>/dev/null; then
  kill -9 "$executor"
  exit 1
fi
printf %s "$tasks" | node "$@"
