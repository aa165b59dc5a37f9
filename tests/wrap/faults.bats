#!/usr/bin/env bats
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
}

# A link that uses the cache, for its LTO flag, and must come out right.
link_works() {
    "$@" asneeded clang "${ORDINARY[@]}" -flto=4 "$AS_NEEDED" -o out
    lacks out libidle
    equal "$(./out)" used
    rm out
}

# bats test_tags=long
@test "32 links at once share one log and a cold cache" {
    export ASNEEDED_LOG=$PWD/log
    seq 32 | xargs -P32 -I N asneeded clang "${ORDINARY[@]}" -flto=4 "$AS_NEEDED" -o outN
    equal "$(jq -r .output log | sort -u | wc -l) $(wc -l <log)" '32 32'
    for n in {1..32}; do lacks "out$n" libidle; done
}

@test "a cache that is missing, unwritable, full or damaged costs time only" {
    touch file
    link_works env -u HOME -u XDG_CACHE_HOME
    link_works env XDG_CACHE_HOME="$PWD/file"
    link_works traced -o /dev/null -e inject=symlink,mkdir:error=ENOSPC
    link_works
    entries=("$XDG_CACHE_HOME"/asneeded/answers/*)
    [[ -L ${entries[0]} ]]
    ln -sf "$(readlink "${entries[0]}" | sed 's/ 2 / 1 /')" "${entries[0]}"
    link_works
    rm "${entries[0]}"
    mkdir "${entries[0]}"
    link_works
}

@test "a log that cannot be written is a warning, and an unfinished line is not made worse" {
    mkfifo pipe
    for log in /dev/full "$PWD/absent/log" "$PWD"; do
        run -0 link_works env ASNEEDED_LOG="$log"
        has warning "$log"
    done
    link_works env ASNEEDED_LOG=pipe timeout 20
    printf '{"cut' >log
    link_works env ASNEEDED_LOG=log
    equal "$(tail -1 log | jq -r .output)" out
    yes '{}' | head -c 102399 >log
    link_works prlimit --fsize=102500 env ASNEEDED_LOG=log
    equal "$(stat -c %s log)" 102399
}

@test "a file that shrinks while it is read is never passed as checked" {
    cp libused.so libwhole.so
    traced -o trace -P "$PWD/libwhole.so" -e trace=pread64 asneeded check --rule 'forbid unused' libwhole.so
    reads=$(grep -c ^pread64 trace)
    ((reads > 0))
    for ((n = 1; n <= reads; n++)); do
        run -2 traced -o /dev/null -P "$PWD/libwhole.so" -e "inject=pread64:retval=0:when=$n+" \
            asneeded check --rule 'forbid unused' libwhole.so
    done
}

@test "an output that cannot be judged is deleted" {
    rules 'deny libcuda'
    script cutter 'clang "$@" && truncate -s 900 out'
    run -2 asneeded ./cutter "${ORDINARY[@]}" -o out
    has damaged
    [[ ! -e out ]]
}

@test "a link that cannot be watched runs with all its libraries, unless a rule could fail it" {
    unwatchable=(traced -o /dev/null -e inject=signalfd4:error=ENOSYS)
    run -0 "${unwatchable[@]}" asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    has warning 'cannot be watched'
    equal "$(./out)" used
    needs out libidle
    rm out
    rules 'deny libcuda'
    run -2 "${unwatchable[@]}" asneeded clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    has error 'cannot be watched'
    [[ ! -e out ]]
}

@test "SIGINT and SIGTERM in any attempt stop the linker, and leave no file" {
    # The compiler adds an object that uses libidle, so the hoist is in doubt and a second link follows.
    object runtime.o '__attribute__((weak)) void idle(void); void *runtime = idle;'
    script driver 'exec clang "$@" runtime.o'
    # The spy hangs in the attempt that `when` names, once the linker has written the output.
    # shellcheck disable=SC2016
    spy_on_linkers 'if (($(wc -l <links) == $(<when))); then /usr/bin/ld "$@" --noinhibit-exec; echo $$ >pid; sleep 60; fi'
    for signal in INT TERM; do
        for attempt in 1 2; do
            echo $attempt >when
            rm -f pid links
            env --default-signal asneeded ./driver -Bspy "${ORDINARY[@]}" "$AS_NEEDED" -o out 2>/dev/null 3>&- &
            wait_for pid
            [[ -e out ]]
            kill -$signal $!
            status=0
            wait $! || status=$?
            equal "$(kill -l $status) $(links)" "$signal $attempt"
            run ! kill -0 "$(<pid)"
            [[ ! -e out ]]
            equal "$(ls -A "$TMPDIR")" ''
        done
    done
}

@test "a compiler that is killed takes the wrapper with it, by the same signal" {
    rules 'deny libcuda'
    # shellcheck disable=SC2016
    script dies 'touch out; kill -$SIGNAL $$'
    for SIGNAL in 9 11 15; do
        export SIGNAL
        equal "$(python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
            asneeded ./dies "${ORDINARY[@]}" "$AS_NEEDED" -o out)" "-$SIGNAL"
        [[ ! -e out ]]
    done
}

@test "closed standard streams do not disturb a link, and fail a report" {
    ASNEEDED_LOG=log ASNEEDED_VERBOSE=1 asneeded clang "${ORDINARY[@]}" -flto=4 "$AS_NEEDED" -o out <&- >&- 2>&-
    lacks out libidle
    equal "$(jq .links log)" 1
    run -2 bash -c 'asneeded check out >&-'
    run -2 bash -c 'asneeded check out >/dev/full'
}

@test "in a deleted working directory, links work and the rules above it still apply" {
    top=$PWD
    rules 'deny libidle'
    mkdir gone
    cd gone
    rmdir ../gone
    asneeded clang "$top/main.o" -L"$top" -lused -lidle "$AS_NEEDED" -o "$top/out"
    lacks "$top/out" libidle
    run -1 asneeded clang "$top/main.o" -L"$top" -lused -lidle -o "$top/out"
    has '[denied'
}
