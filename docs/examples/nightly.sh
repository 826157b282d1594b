#!/bin/sh
# Advises, rewrites and maintains the included tables, with no Kafka and no cluster.
# usage: nightly.sh CONFIG QUERY_LOG OUTPUT_FOLDER [--notify]
set -u
config=$1 log=$2 out=$3 status=0
shift 3
mkdir -p "$out"

# A step goes on past a table that fails, and so does this script.
icepilot advise --config "$config" --workload "$log" "$@" --html "$out/report.html" --json >"$out/advice.json" || status=1
icepilot apply --config "$config" "$@" "$out/advice.json" || status=1
icepilot maintain --config "$config" "$@" || status=1
icepilot inspect --config "$config" || status=1
exit $status
