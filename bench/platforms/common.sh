# What the scripts share that try icepilot's output on other systems. Line 3 of each is its usage.
set -Eeuo pipefail
[ $# -ge 1 ] || { sed -n '3s/^# //p' "$0" >&2; exit 2; }
platforms=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
checkout=$(cd "$platforms/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/icepilot
mkdir -p "$cache" "$1"
folder=$(mktemp -d "$(realpath "$1")/${0##*/}.XXXX")
cd "$folder"

# The runs are short, so the optimizing compiler would cost more than it saves.
jvm=(-Xmx2g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.timezone=UTC)
export ICEPILOT_JAVA_OPTS=${jvm[*]} AWS_EC2_METADATA_DISABLED=true

started=()

# Last first, since a server may need an earlier one to shut down.
stop_servers() {
  while [ ${#started[@]} -gt 0 ]; do
    kill "${started[-1]}" 2>/dev/null || true
    wait "${started[-1]}" || true
    unset 'started[-1]'
  done
}
trap stop_servers EXIT
trap 'echo "FAILED: $BASH_COMMAND; the logs are in $PWD" >&2' ERR

fail() {
  echo "FAILED: $1; the logs are in $PWD" >&2
  exit 1
}

# expect WHAT ACTUAL EXPECTED
expect() {
  [ -n "$2" ] && [ "$2" = "$3" ] || fail "$1: got \"$2\", expected \"$3\""
  echo "ok: $1"
}

# start NAME COMMAND...
start() {
  "${@:2}" >"$1.log" 2>&1 &
  started+=($!)
}

# Repeats a command until it succeeds, while the last server lives.
await() {
  for _ in $(seq 300); do
    if "$@" >/dev/null 2>&1; then return; fi
    kill -0 "${started[-1]}" 2>/dev/null || fail "a server ended before \"$*\" succeeded"
    sleep 1
  done
  fail "gave up waiting for \"$*\""
}

free_port() { perl -MIO::Socket::INET -e 'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport'; }

# Installs packages from conda-forge once, and prints their folder.
conda_packages() {
  local prefix
  prefix=$cache/conda-$(cksum <<<"$*" | cut -d' ' -f1)
  if [ ! -f "$prefix/installed" ]; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2 || fail "cannot install $*"
    touch "$prefix/installed"
  fi
  echo "$prefix"
}

maven() { mvn -B -q -f "$platforms/jars.xml" "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:$1" "${@:2}" >&2; }

# Fetches GROUP:ARTIFACT:VERSION once, and prints its path.
maven_jar() {
  local jar
  jar=$cache/jars/$(cut -d: -f2,3 <<<"$1" | tr : -).jar
  [ -f "$jar" ] || maven copy "-Dartifact=$1" "-DoutputDirectory=$cache/jars" || fail "cannot fetch $1"
  echo "$jar"
}

# Prints the class path of a profile in jars.xml.
maven_classpath() {
  local file
  file=$cache/jars/$1-$(cksum <"$platforms/jars.xml" | cut -d' ' -f1).classpath
  [ -f "$file" ] || maven build-classpath "-P$1" "-Dmdep.outputFile=$file" || fail "cannot fetch the jars of $1"
  cat "$file"
}

# These two take the catalog from icepilot.yaml.
icepilot() { "$checkout/icepilot" "$@" --config icepilot.yaml 2>>icepilot.log; }

orders() {
  java "${jvm[@]}" -cp "$checkout/cli/target/icepilot-cli.jar:$(cat "$checkout/cli/target/classpath")${ICEPILOT_CLASSPATH:+:$ICEPILOT_CLASSPATH}" \
    "$platforms/Orders.java" icepilot.yaml "$@" 2>>orders.log
}
