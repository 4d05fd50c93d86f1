# Shared by the scripts in this folder, which set $root first.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
stamp=$root/target/built
# RocksDB and Netty load native code, and newer JDKs warn unless that is declared.
java_flags=(--enable-native-access=ALL-UNNAMED)

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || fail "$2 is needed, and $1 was not found"
}

# The class path of a module: its classes, then the libraries that the build copied beside them.
class_path() {
  echo "$root/$1/target/classes:$root/$1/target/lib/*"
}

is_built() {
  [ -f "$stamp" ] && [ -d "$root/coordinator/target/lib" ] &&
    [ -z "$(cd "$root" && find . \( -name target -o -name .git \) -prune -o \
      \( -name pom.xml -o -path '*/src/main/*' \) -newer "$stamp" -print -quit)" ]
}

# Runs Maven to a packaging phase, and records what it has built.
package() {
  mkdir -p "$root/target"
  rm -f "$stamp"
  touch "$stamp.new"
  # Otherwise a library's old version would stay on the class path beside its new one.
  rm -rf "$root"/*/target/lib "$root"/*/*/target/lib
  (cd "$root" && mvn --batch-mode --no-transfer-progress "$@") && mv "$stamp.new" "$stamp"
}

# Flags go to Maven.
build_if_needed() {
  need "$java" "A JDK, 17 or later,"
  is_built && return
  need mvn Maven
  mkdir -p "$root/target"
  (
    # Several commands may start at once, and one build serves them all.
    if command -v flock >/dev/null; then flock 9; fi
    is_built && exit
    echo "Building Entente..." >&2
    # The quick compiler alone suits a JVM that lives for a few seconds.
    MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
      package -Dmaven.test.skip "$@" package >"$root/target/build.log" 2>&1 </dev/null || {
      tail -n 30 "$root/target/build.log" >&2
      fail "the build failed; its output is in $root/target/build.log"
    }
  ) 9>"$root/target/build.lock"
}
