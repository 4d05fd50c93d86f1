# shellcheck shell=bash
# Throwaway database servers for the other scripts: on free loopback ports, in a temporary folder.
# Each start_ function exports the URL that the tests look for.

skipped=
server_pids=()
PATH=$PATH:/usr/sbin

install_package() {
  local as_root=()
  command -v apt-get >/dev/null || return 1
  if [ "$(id -u)" != 0 ]; then
    sudo -n true 2>/dev/null || return 1
    as_root=(sudo -n)
  fi
  echo "Installing $1..."
  # shellcheck disable=SC2016 # The inner shell expands $0.
  ${as_root[@]+"${as_root[@]}"} sh -c \
    'apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$0"' "$1" \
    >"$servers/install.log" 2>&1 || { tail -n 5 "$servers/install.log" >&2; return 1; }
}

# Installs a package from conda-forge into a folder of its own.
install_from_conda() {
  local home=$1 package=$2
  command -v micromamba >/dev/null || return 1
  echo "Installing $package..."
  micromamba create -y -p "$home" -c conda-forge "$package" >"$servers/install.log" 2>&1 ||
    { tail -n 5 "$servers/install.log" >&2; return 1; }
}

skip_server() {
  [ "${CI:-}" != true ] || fail "cannot install $1, and CI=true forbids skipping its tests"
  echo "SKIPPING the tests on $1: it is not installed, and cannot be installed here." >&2
  skipped="$skipped $1"
}

# skip_for_machine TESTS NEEDS. Nothing can be installed for these, so CI may skip them too.
skip_for_machine() {
  echo "SKIPPING the tests on $1: they need $2." >&2
  skipped="$skipped $1"
}

# Whether bin/chaos can mount an ext4 image on a loop device.
can_cut_power() {
  local folder status=0
  folder=$(mktemp -d)
  { mkfs.ext4 -q "$folder/image" 4M && unshare --mount mount -o loop "$folder/image" "$folder"; } >/dev/null 2>&1 || status=1
  rm -rf "$folder"
  return "$status"
}

# Below the range that the kernel gives to outgoing connections and to the tests' own servers.
free_port() {
  local port
  while port=$((15000 + RANDOM % 15000)); (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

# Runs a server in the background, and waits until a probe of it succeeds.
launch() {
  local name=$1 probe=$2 pid
  shift 2
  # The script lets bin/chaos start it again.
  { printf 'cd %q && exec' "$servers"; printf ' %q' "$@"; } >"$servers/$name.sh"
  (cd "$servers" && exec "$@") >>"$servers/$name.log" 2>&1 </dev/null &
  pid=$!
  server_pids+=("$pid")
  await "$name" "$probe" "$pid"
}

await() {
  local name=$1 probe=$2 pid=$3
  for _ in $(seq 600); do
    "$probe" >/dev/null 2>&1 && return
    kill -0 "$pid" 2>/dev/null || break
    sleep 0.1
  done
  broken "$name"
}

broken() {
  tail -n 20 "$servers/$1.log" >&2
  fail "$1 did not start"
}

find_postgresql() {
  local folder
  for folder in "$(pg_config --bindir 2>/dev/null)" "$(dirname "$(command -v initdb)")" /usr/lib/postgresql/*/bin; do
    if [ -x "$folder/initdb" ]; then
      pg_bin=$folder
      return
    fi
  done
  return 1
}

postgresql_is_up() {
  "$pg_bin/pg_isready" -h 127.0.0.1 -p "$pg_port" -U postgres
}

start_postgresql() {
  find_postgresql || { install_package postgresql && find_postgresql; } || { skip_server PostgreSQL; return; }
  local as_owner=(env) data=$servers/postgresql
  mkdir -m 700 "$data"
  if [ "$(id -u)" = 0 ]; then # PostgreSQL refuses to run as root.
    chown postgres "$data"
    as_owner=(setpriv --reuid postgres --regid postgres --init-groups)
  fi
  (cd "$servers" && "${as_owner[@]}" "$pg_bin/initdb" -D "$data" -U postgres -A trust -E UTF8 --locale C --no-sync) \
    >"$servers/PostgreSQL.log" 2>&1 || broken PostgreSQL
  pg_port=$(free_port)
  launch PostgreSQL postgresql_is_up "${as_owner[@]}" "$pg_bin/postgres" -D "$data" -p "$pg_port" \
    -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200
  export TEST_POSTGRESQL_URL="jdbc:postgresql://127.0.0.1:$pg_port/postgres?user=postgres"
}

mariadb_is_up() {
  mariadb --no-defaults -S "$servers/mariadb.sock" -u root -e 'CREATE DATABASE IF NOT EXISTS entente'
}

start_mariadb() {
  command -v mariadbd >/dev/null || install_package mariadb-server || { skip_server MariaDB; return; }
  local port flags=(--no-defaults --datadir="$servers/mariadb" --user="$(id -un)" --innodb-log-file-size=16M)
  mariadb-install-db "${flags[@]}" --auth-root-authentication-method=normal --skip-test-db \
    >"$servers/MariaDB.log" 2>&1 || broken MariaDB
  port=$(free_port)
  launch MariaDB mariadb_is_up mariadbd "${flags[@]}" --bind-address=127.0.0.1 --port="$port" \
    --socket="$servers/mariadb.sock" --pid-file="$servers/mariadb.pid" --max-connections=200
  export TEST_MARIADB_URL="jdbc:mariadb://127.0.0.1:$port/entente?user=root&sslMode=disable"
}

mysql_is_up() {
  grep -q 'ready for connections' "$servers/MySQL.log"
}

# Debian's mysqld is MariaDB, so MySQL comes from conda-forge, unless TEST_MYSQL_SERVER names another mysqld.
find_mysql() {
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/entente/mysql
  if [ -n "${TEST_MYSQL_SERVER:-}" ]; then
    TEST_MYSQL_SERVER=$(realpath -e "$(command -v "$TEST_MYSQL_SERVER")" 2>/dev/null) || fail "TEST_MYSQL_SERVER names no program"
    return
  fi
  [ -x "$home/bin/mysqld" ] || install_from_conda "$home" mysql-server=9.6 || return
  export TEST_MYSQL_SERVER=$home/bin/mysqld
}

# It syncs as it does by default, except while it makes its folder.
start_mysql() {
  find_mysql || { skip_server MySQL; return; }
  local port flags=(--no-defaults --datadir="$servers/mysql" --user="$(id -un)" --mysqlx=OFF --innodb-redo-log-capacity=32M)
  echo 'CREATE DATABASE entente;' >"$servers/mysql.sql"
  "$TEST_MYSQL_SERVER" "${flags[@]}" --initialize-insecure --init-file="$servers/mysql.sql" \
    --innodb-flush-method=nosync --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=OFF \
    >"$servers/MySQL.log" 2>&1 || broken MySQL
  port=$(free_port)
  launch MySQL mysql_is_up "$TEST_MYSQL_SERVER" "${flags[@]}" --bind-address=127.0.0.1 --port="$port" \
    --socket="$servers/mysql.sock" --pid-file="$servers/mysql.pid" --max-connections=200
  export TEST_MYSQL_URL="jdbc:mysql://127.0.0.1:$port/entente?user=root&sslMode=DISABLED&allowPublicKeyRetrieval=true"
}

redis_is_up() {
  [ "$(redis-cli -h 127.0.0.1 -p "$redis_port" ping)" = PONG ]
}

redis_cluster_is_up() {
  redis-cli -h 127.0.0.1 -p "$redis_port" cluster info | grep -q cluster_state:ok
}

launch_redis() {
  redis_port=$(free_port)
  mkdir "$servers/redis-$redis_port"
  launch Redis redis_is_up redis-server --bind 127.0.0.1 --port "$redis_port" --dir "$servers/redis-$redis_port" \
    --save '' --appendonly yes --appendfsync always "$@"
}

# A hash's field can expire from Redis 7.4 on. Debian 12 has 7.0, so the test of that starts one from conda-forge.
find_recent_redis() {
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/entente/redis
  if ! redis-server --version | grep -qE ' v=([0-6]\.|7\.[0-3]\.)'; then
    export TEST_RECENT_REDIS_SERVER=redis-server
    return
  elif [ ! -x "$home/bin/redis-server" ]; then
    install_from_conda "$home" 'redis-server>=7.4' || return
  fi
  export TEST_RECENT_REDIS_SERVER=$home/bin/redis-server
}

# One plain server, and a cluster of two.
start_redis() {
  command -v redis-server >/dev/null || install_package redis-server || { skip_server Redis; return; }
  find_recent_redis || skip_server Redis-7.4
  launch_redis
  export TEST_REDIS_URL="redis://127.0.0.1:$redis_port"
  local first bus
  bus=$(free_port)
  launch_redis --cluster-enabled yes --cluster-port "$bus"
  first=$redis_port
  launch_redis --cluster-enabled yes --cluster-port "$(free_port)"
  {
    redis-cli -h 127.0.0.1 -p "$first" cluster addslotsrange 0 8191
    redis-cli -h 127.0.0.1 -p "$redis_port" cluster addslotsrange 8192 16383
    redis-cli -h 127.0.0.1 -p "$redis_port" cluster meet 127.0.0.1 "$first" "$bus"
  } >>"$servers/Redis.log"
  for redis_port in "$redis_port" "$first"; do
    await Redis redis_cluster_is_up "$!"
  done
  export TEST_REDIS_CLUSTER_URL="redis://127.0.0.1:$first"
}

mongodb_is_up() {
  grep -q 'Waiting for connections' "$servers/MongoDB.log"
}

# Debian has no MongoDB, so it comes from conda-forge, into the user's cache.
find_mongodb() {
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/entente/mongodb
  mongod=$(command -v mongod) && return
  mongod=$home/bin/mongod
  [ -x "$mongod" ] || install_from_conda "$home" mongodb
}

# Its package has no shell, so its first client makes it a replica set.
start_mongodb() {
  find_mongodb || { skip_server MongoDB; return; }
  local port
  port=$(free_port)
  mkdir "$servers/mongodb"
  launch MongoDB mongodb_is_up "$mongod" --dbpath "$servers/mongodb" --bind_ip 127.0.0.1 --port "$port" \
    --replSet entente --nounixsocket --wiredTigerCacheSizeGB 0.25 --setParameter shutdownTimeoutMillisForSignaledShutdown=0 \
    --setParameter ttlMonitorSleepSecs=1
  export TEST_MONGODB_URL="mongodb://127.0.0.1:$port/?directConnection=true"
}

# A negative id is a process group.
end_servers() {
  local pid
  for pid in ${server_pids[@]+"${server_pids[@]}"}; do
    kill -- "$pid" 2>/dev/null || true
    wait "${pid#-}" 2>/dev/null || true
  done
  server_pids=()
}

stop_servers() {
  end_servers
  rm -rf "$servers"
}

# Starts the named servers, or all.
start_servers() {
  unset TEST_POSTGRESQL_URL TEST_MARIADB_URL TEST_MYSQL_URL TEST_REDIS_URL TEST_REDIS_CLUSTER_URL TEST_MONGODB_URL TEST_RECENT_REDIS_SERVER
  servers=$(mktemp -d)
  chmod 755 "$servers"
  trap stop_servers EXIT
  [ $# -gt 0 ] || set -- postgresql mariadb mysql redis mongodb
  for server; do "start_$server"; done
}
