#!/bin/sh
# Runs a cmocka test. Older cmockas report a skip as "not ok", which TAP counts as a failure.
exec 3>&1
status=$({ { "$@" 4>&-; echo $? >&4; } | sed 's/^not ok \([0-9]* # SKIP\)/ok \1/' >&3; } 4>&1)
exit "$status"
