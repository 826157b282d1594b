# What the scripts share that have real engines feed a running job. They work in the current folder.
started=()
trap 'kill "${started[@]}" 2>/dev/null; wait' EXIT

jar() { tr : '\n' <"$bench/../cli/target/classpath" | grep "/$1-[0-9]"; }

await() {
  for _ in $(seq 300); do
    if "${@:2}" 2>/dev/null; then return; fi
    sleep 1
  done
  echo "gave up waiting for $1; see the logs in $PWD" >&2
  exit 1
}

# Sets kafka, bridge (a port that takes events by HTTP) and spare (a free port).
start_kafka() {
  "${experiments[@]:0:3}" -Xmx1g "${experiments[@]:3}" stage "$PWD" >stage.log 2>&1 &
  started+=($!)
  await Kafka test -s stage.env
  source stage.env
}

# Takes the catalog's options.
start_job() {
  "$bench/../icepilot" run --json -D "kafka.bootstrap.servers=$kafka" -D catalog.name=lake "$@" -D "catalog.warehouse=$warehouse" \
    -D sink.tables=false -D "state.dir=$PWD/state" -D advisor.interval=10s -D workload.lateness=1s -D workload.idle-timeout=5s \
    -D advisor.min-scans=20 -D layout.objective=rows >job.jsonl 2>job.log &
  started+=($!)
}

# Runs a statement through the protocol of Trino or Presto, whichever is named first.
submit() {
  local page next
  page=$(curl -sS --noproxy '*' -H "X-$1-User: bench" -H "X-$1-Catalog: analytics" -H "X-$1-Schema: tpch" "${@:3}" \
    -d "$2" "http://127.0.0.1:$spare/v1/statement")
  while next=$(field nextUri <<<"$page" | tr -d '"'); do page=$(curl -sS --noproxy '*' "$next"); done
  grep -q '"state":"FINISHED"' <<<"$page"
}

# Runs a script on Spark, with our listener.
on_spark() {
  JUDGE_JARS="$bench/../spark-listener/target/icepilot-spark-listener.jar:$(jar kafka-clients)" judge sql "$@" \
    --conf spark.extraListeners=dev.icepilot.spark.ScanListener --conf "spark.icepilot.kafka.bootstrap.servers=$kafka" >spark.log 2>&1
}

advice() { grep '"type":"recommendation"' job.jsonl | grep "\"table\":\"tpch.$1\"" | tail -n 1; }

has_seen() { [ "$(advice "$1" | grep -o '"workload":{[^,]*' | field scans)" = "$2" ]; }

report() {
  await "advice on $2" has_seen "$2" "$3"
  echo "$1: $(advice "$2" | field action) tpch.$2 as $(advice "$2" | field description)"
  echo "  $(advice "$2" | grep -o '"current":{[^,]*'), $(advice "$2" | grep -o '"predicted":{[^,]*' | sed -n 1p)"
  echo "  $(advice "$2" | grep -oE '"workload":.*"pairs"' | grep -oE '"column":[^}]*}' | tr '\n' ' ')"
}

report_dead_letters() { echo "dead letters: $(grep -c '"type":"dead_letter"' job.jsonl || true)"; }
