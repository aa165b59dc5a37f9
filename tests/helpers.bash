# Shared by all suites. Outputs are judged by readelf and by running them, never by asneeded.
# shellcheck disable=SC2034,SC2154  # variables are shared with bats and with the tests

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${ASNEEDED_BUILD:-$ROOT/build}
FIXTURES=$ROOT/tests/fixtures
LINKERS=(bfd gold lld mold)
AS_NEEDED=-Wl,--as-needed

# Moves to an empty directory, with none of the caller's build settings.
isolate() {
    mkdir -p "$1/work" "$1/tmp"
    cd "$1/work" || return
    unset ASNEEDED_{RULES,ADDED_RULES_1,LOG,VERBOSE,DISABLE,CC,CXX,FC,LD} CC CXX FC {C,CXX,CPP,LD}FLAGS LIBS \
        LD_LIBRARY_PATH LIBRARY_PATH LD_RUN_PATH CONDA_TOOLCHAIN_HOST NO_COLOR MAKEFLAGS MAKELEVEL MFLAGS
    export PATH="$BUILD/bin:$PATH" XDG_CACHE_HOME=$1/cache TMPDIR=$1/tmp LC_ALL=C TERM=xterm
}

setup() { isolate "$BATS_TEST_TMPDIR"; }

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# Libraries are built with clang, because Debian's gcc adds --as-needed by itself.
# library FILE CODE [FLAGS...]
library() {
    mkdir -p "$(dirname "$1")"
    "${COMPILER:-clang}" -w -shared -fPIC -x c - -x none -o "$1" -Wl,-soname,"${1##*/}" -L. "${@:3}" <<<"$2"
}

# program FILE CODE [FLAGS...]
program() {
    mkdir -p "$(dirname "$1")"
    "${COMPILER:-clang}" -w -x c - -x none -o "$1" -L. "${@:3}" <<<"$2"
}

# object FILE CODE [FLAGS...]
object() { "${COMPILER:-clang}" -w -c -fPIC -x c - -o "$1" "${@:3}" <<<"$2"; }

# C for a function $1 that prints $2, and for a main that calls each of its arguments.
says() { echo "int puts(const char *); void $1(void) { puts(\"${2:-$1}\"); }"; }
calls() {
    local name
    for name; do echo "void $name(void);"; done
    echo "int main(void) { $(for name; do echo "$name();"; done) return 0; }"
}

# lacking FILE SYMBOL...: a library that refers to symbols that nothing defines.
lacking() { library "$1" "$(calls "${@:2}" | sed s/main/f/)"; }

# main.o uses libused.so. Nothing uses libidle.so. ORDINARY links them.
ordinary() {
    library libused.so "$(says used)"
    library libidle.so "$(says idle)"
    object main.o "$(calls used)"
    ORDINARY=(main.o -L. "-Wl,-rpath,$PWD" -lused -lidle)
}

rules() { printf '%s\n' "$@" >asneeded.rules; }

needed() { readelf -dW "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | xargs; }
run_path() { readelf -dW "$1" | sed -n 's/.*(R[UN]*PATH).*\[\(.*\)\]/\1/p'; }
needs() { [[ " $(needed "$1")" == *" $2"[.-]* ]] || fail "$1 should need $2; it needs: $(needed "$1")"; }
lacks() { [[ -f $1 && " $(needed "$1")" != *" $2"[.-]* ]] || fail "$1 should not need $2: $(needed "$1")"; }

equal() { [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"; }

# The output of the last `run` holds each argument, or none of them.
has() {
    local text
    for text; do [[ $output == *"$text"* ]] || fail "missing: $text" "from: $output" || return; done
}
has_no() {
    local text
    for text; do [[ $output != *"$text"* ]] || fail "unwanted: $text" "in: $output" || return; done
}

# script FILE BODY
script() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/bash\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# With -Bspy, each link adds a line to the file `links`. A question for the version is no link.
spy_on_linkers() {
    local name
    for name in ld ld.bfd ld.gold ld.lld ld.mold; do
        script "spy/$name" "[[ \$* != *--version* || \$* == *--version-script* ]] || exec /usr/bin/$name --version
echo \"\$*\" >>'$PWD/links'; ${1:-}
exec /usr/bin/$name \"\$@\""
    done
}

# Prints how many links there have been since the last call.
links() {
    wc -l <links
    : >links
}

# Runs a command on a pseudo-terminal, and prints what appears there.
on_terminal() { python3 -c 'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)' "$@" </dev/null; }

# LeakSanitizer does not work under ptrace.
traced() { ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace "$@"; }

# capped MIB COMMAND...: with that much address space and 20 seconds of processor time.
capped() (
    [[ ${ASNEEDED_SANITIZED:-} ]] || ulimit -v $(($1 * 1024))
    ulimit -t 20
    "${@:2}"
)

wait_for() {
    local try
    for ((try = 0; try < 600; try++)); do
        [[ -s $1 ]] && return
        sleep 0.05
    done
    fail "$1 did not appear"
}

# The demo must do its job with the tree that is installed at $1, also once that has moved.
works_here_and_moved() {
    "$ROOT/scripts/demo" "$1/bin"
    mv "$1" 'moved to here'
    "$ROOT/scripts/demo" 'moved to here/bin'
    run -1 'moved to here/bin/asneeded' check --rule 'include glibc' --rule 'within /nowhere' /usr/bin/readelf
    has '[outside'
    has_no 'loads libc.so.6'
}
