#!/usr/bin/env bash
# Moves money in a Node service with nothing but curl. Run it with: bin/demo http
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
. "$root/bin/common.sh"
need node "Node.js, 18 or later,"
need curl curl
build_if_needed coordinator

mkdir -p "$root/target/demo"
folder=$(mktemp -d "$root/target/demo/http-XXXXXX")
for variable in "${!ENTENTE_@}"; do unset "$variable"; done
SIGNING_KEY=$(node -p 'crypto.randomUUID()')
export SIGNING_KEY
coordinator_pid='' service_pid=''
trap 'kill $coordinator_pid $service_pid 2>/dev/null; wait' EXIT

# Waits for the address at the end of a process's first line.
address() {
  for _ in $(seq 600); do
    grep -o 'http://[0-9.:]*$' "$folder/$1.out" && return
    kill -0 "$2" 2>/dev/null || break
    sleep 0.1
  done
  fail "the $1 did not start; see $folder"
}

start_service() {
  : >"$folder/service.out"
  node "$root/examples/http/participant.js" "$folder/bank.json" "$1" >"$folder/service.out" 2>"$folder/service.log" &
  service_pid=$!
  service=$(address service "$service_pid")
}

get() { curl -sS --noproxy '*' "$@"; }
post() { get -H 'Content-Type: application/json' -d "$2" "$entente/v1/$1"; }

# Shows where the transaction on standard input stands, and fails unless that is as expected.
expect() {
  node -e 'const t = JSON.parse(fs.readFileSync(0, "utf8"));
    console.log("  ", t.xid, t.status, t.reason?.detail ?? t.detail ?? "");
    process.exitCode = t.status === process.argv[1] ? 0 : 1' "$1" || fail "expected $1"
}

branch() {
  cat <<JSON
{"name": "$1", "input": {"account": "$2", "amount": $3},
 "urls": {"try": "$service/$1/try", "confirm": "$service/$1/confirm", "cancel": "$service/$1/cancel"}}
JSON
}

transfer() {
  post 'transactions?wait=30s' \
    "{\"xid\": \"$1\", \"mode\": \"tcc\", \"branches\": [$(branch debit A-1 "$2"), $(branch credit B-7 "$2")]}"
}

echo "Starting a coordinator, and a Node service in which A-1 has 500."
: >"$folder/coordinator.out"
ENTENTE_SIGNING_KEY=$SIGNING_KEY "$root/bin/entente" serve --data "$folder/coordinator" --port 0 --http-port 0 \
  >"$folder/coordinator.out" 2>"$folder/coordinator.log" &
coordinator_pid=$!
start_service 0
entente=$(address coordinator "$coordinator_pid")

echo $'\n1. One POST moves 100, and the same POST again moves nothing more'
transfer transfer-1 100 | expect COMMITTED
transfer transfer-1 100 | expect COMMITTED

echo $'\n2. 900 is too much: the service answers 409, and the credit is cancelled'
transfer transfer-2 900 | expect ROLLED_BACK

echo $'\n3. 50 is held, the service is killed, and the commit waits for it to return'
post transactions '{"xid": "transfer-3", "mode": "tcc", "open": true}' | expect ACTIVE
post transactions/transfer-3/branches "$(branch debit A-1 50)" >/dev/null
post transactions/transfer-3/branches "$(branch credit B-7 50)" >/dev/null
kill -9 "$service_pid"
wait "$service_pid" 2>/dev/null || true
post 'transactions/transfer-3/commit?wait=1s' '{}' | expect COMMITTING
start_service "${service##*:}"
get "$entente/v1/transactions/transfer-3?wait=30s" | expect COMMITTED

echo $'\n4. A call that the coordinator has not signed'
status=$(get -o /dev/null -w '%{http_code}' -d '{"input": {"account": "A-1", "amount": 1}}' "$service/debit/try")
echo "   is answered with $status"

echo $'\n5. The audit'
accounts=$(get "$service/accounts")
echo "   $accounts"
[ "$status $accounts" = '401 {"A-1":{"free":350,"held":0},"B-7":{"free":150,"held":0}}' ] || fail "the audit has failed"
echo "   150 has moved once, and nothing is held."
printf '\nThe log is still there. Try:\n   bin/entente tx show transfer-3 --data %q\n' "${folder#"$PWD"/}/coordinator"
