#!/usr/bin/env bats
# Files that change, and signals that come, while trim is at work.
load ../helpers

# shellcheck disable=SC2016
HERE='-Wl,-rpath,$ORIGIN'

setup() {
    isolate "$BATS_TEST_TMPDIR"
    library bin/libused.so "$(says used)"
    library bin/libidle.so "$(says idle)"
    program bin/app "$(calls used)" -Lbin -lused -lidle "$HERE"
    program rebuilt "$(calls used idle)" -Lbin -lused -lidle "$HERE"
}

teardown() { [[ -z ${PAUSED:-} ]] || kill -KILL "$PAUSED" 2>/dev/null || true; }

# pause CALL ARGS...: starts trim, and returns when it has stopped after its first such system call.
pause() {
    rm -f trace
    traced -f -o trace -e "trace=$1" -e "inject=$1:signal=STOP:when=1" asneeded trim "${@:2}" >said 2>&1 &
    TRACER=$!
    local try
    for ((try = 0; try < 600; try++)); do
        PAUSED=$(sed -n 's/ .*stopped by SIGSTOP.*//p' trace 2>/dev/null) && [[ $PAUSED ]] && return
        sleep 0.05
    done
    fail "trim did not call $1"
}

# resume STATUS
resume() {
    local status=0
    kill -CONT "$PAUSED"
    wait "$TRACER" || status=$?
    PAUSED=
    output=$(cat said)
    equal "$status" "$1"
}

@test "a file that is rebuilt in place, or replaced, is neither cut by the old plan nor overwritten" {
    cp -p bin/app old
    local call way
    for call in signalfd4 fsync; do
        for way in cp 'cp --remove-destination'; do
            cp -p old bin/app
            pause $call bin
            $way rebuilt bin/app
            touch -r old bin/app
            resume 2
            has 'bin/app is not trimmed: it has changed meanwhile'
            cmp rebuilt bin/app
            equal "$(cd bin && echo *)" 'app libidle.so libused.so'
        done
    done
}

@test "a file is not cut once a library that its plan rests on has changed" {
    local call
    for call in fsync renameat2; do
        library bin/libused.so "$(says used)"
        pause $call bin/app
        library bin/libused.so 'void idle(); void used(void) { idle(); }'
        resume 2
        has 'bin/app is not trimmed: ' 'libused.so has changed meanwhile'
        equal "$(bin/app)" idle
    done
}

@test "of two runs that each rely on the entry that the other removes, one gives way" {
    library bin/libleans.so 'void idle(); void leans(void) { idle(); }'
    library bin/libused.so "$(says used)" -Lbin -lidle "$HERE"
    program bin/app "$(calls used leans)" -Lbin -lused -lleans -lidle "$HERE"
    pause fsync bin/app
    asneeded trim bin/app bin/*.so
    lacks bin/libused.so libidle
    resume 2
    equal "$(bin/app | xargs)" 'used idle'
}

@test "after a file could not be replaced, the later ones are planned without that edit" {
    library bin/libleans.so 'void idle(); void leans(void) { idle(); }'
    library bin/libused.so "$(says used)" -Lbin -lidle "$HERE"
    program bin/app "$(calls used leans)" -Lbin -lused -lleans -lidle "$HERE"
    run -2 traced -o trace -e inject=fsync:error=ENOSPC:when=1 asneeded trim bin
    has 'bin/libused.so is not trimmed' 'bin/app: dropped libidle.so'
    equal "$(bin/app | xargs)" 'used idle'
}

@test "an interrupted run says what it has changed, and ends by the signal" {
    cp bin/app bin/later
    pause renameat2 bin
    kill -TERM "$PAUSED"
    resume 143
    has 'bin/app: dropped libidle.so' interrupted
    has_no bin/later
    lacks bin/app libidle
    needs bin/later libidle
}

@test "a second run in the same tree, above it or below it, is refused at once" {
    local path
    mkdir other
    pause fsync bin
    for path in bin . bin/app; do
        run -2 asneeded trim $path
        has "another run of trim is at work in $(pwd -P)" 'nothing has been changed'
    done
    asneeded trim --dry-run bin
    cp rebuilt other
    asneeded trim other
    resume 0
    lacks bin/app libidle
}

@test "a run that gives way leaves the stubs that the other run's file needs" {
    rules 'defer libused'
    pause fsync --defer bin/app
    asneeded trim --defer bin/app
    resume 2
    has 'it has changed meanwhile'
    lacks bin/app libused
    equal "$(bin/app)" used
}

@test "a new hard link to the file or to its library is no change" {
    local call
    cp -p bin/app old
    for call in signalfd4 fsync; do
        cp -p old bin/app
        pause $call bin
        mkdir $call
        ln bin/app bin/libused.so $call
        resume 0
        lacks bin/app libidle
        needs $call/app libidle
    done
}
