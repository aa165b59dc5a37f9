#!/usr/bin/env bats
# The choice between hoisting and pruning, and what pruning does to a file.
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    ordinary
    calls used >main.c
}

# way ARGS...: how the log says that the line was linked, and how often.
way() {
    rm -f log
    ASNEEDED_LOG=$PWD/log asneeded clang "$@" -o out
    jq -er '"\(.way) \(.links)"' log
}

# Whether the two files differ in their .dynamic section, and nowhere else.
differ_in_dynamic_only() {
    local start size
    read -r start size < <(readelf -SW "$1" | sed -n 's/.* DYNAMIC *[0-9a-f]* \([0-9a-f]*\) \([0-9a-f]*\).*/\1 \2/p')
    equal "$(stat -c %s "$2")" "$(stat -c %s "$1")"
    cmp -l "$1" "$2" | awk -v from=$((16#$start)) -v to=$((16#$start + 16#$size)) \
        '$1 <= from || $1 > to { outside = 1 } END { exit outside || !NR }'
}

# bats test_tags=long
@test "a plain line is hoisted, and any other is pruned, each with one link" {
    ar rcs libmain.a main.o
    clang -flto -c main.c -o lto.o
    spy_on_linkers
    for linker in "${LINKERS[@]}"; do
        common=(-Bspy -fuse-ld="$linker" -L. "-Wl,-rpath,$PWD")
        equal "$(way "${common[@]}" main.o -lused -lidle "$AS_NEEDED") $(links)" 'hoist 1 1'
        for rest in 'main.c -lused' 'main.c -lused -s' 'main.c -lused -no-pie' '-lused main.o' 'libmain.a -lused' \
            '-flto lto.o -lused' 'main.o -lused -Wl,--wrap=other' 'main.o -lused -nolibc -lc'; do
            read -ra words <<<"$rest"
            equal "$rest: $(way "${common[@]}" "${words[@]}" -lidle "$AS_NEEDED") $(links)" "$rest: prune 1 1"
            equal "$(needed out) $(./out)" 'libused.so libc.so.6 used'
        done
    done
}

@test "explain and the verbose lines say which way is taken, and why" {
    run -0 asneeded explain clang "${ORDINARY[@]}" "$AS_NEEDED"
    has '# hoist' 'nothing on the line makes that unsafe'
    run -0 asneeded explain clang main.c "${ORDINARY[@]:1}" "$AS_NEEDED"
    equal "${lines[0]}" "clang main.c ${ORDINARY[*]:1} $AS_NEEDED"
    has 'prune the unused DT_NEEDED entries: the line compiles main.c'
    # shellcheck disable=SC2016
    script newer/ld 'exec /usr/bin/ld "${@/--no-such-flag/-O1}"'
    ASNEEDED_VERBOSE=1 run -0 asneeded clang -Bnewer "${ORDINARY[@]}" -Wl,--no-such-flag "$AS_NEEDED"
    has '--no-such-flag is not understood' 'dropped libidle.so: nothing uses it'
}

@test "every line runs once under as-needed always, and a failing compile runs once" {
    spy_on_linkers
    rules 'as-needed always'
    for linker in "${LINKERS[@]}"; do
        equal "$(way -Bspy -fuse-ld="$linker" "${ORDINARY[@]}" -lm) $(links)" 'prune 1 1'
        equal "$(needed out) $(./out)" 'libused.so libc.so.6 used'
    done
    echo 'int x = ;' >bad.c
    script counting 'echo "$*" >>calls; exec clang "$@"'
    run -1 asneeded ./counting bad.c "${ORDINARY[@]}" "$AS_NEEDED" -o out
    equal "$(grep -c bad.c calls)" 1
}

@test "two hundred libraries take one link" {
    object empty.o ''
    for n in {1..200}; do
        ld -shared empty.o -soname "libx$n.so" -o "libx$n.so"
        many+=("-lx$n")
    done
    spy_on_linkers
    for linker in "${LINKERS[@]}"; do
        asneeded clang -Bspy -fuse-ld="$linker" "${many[@]}" main.c "${ORDINARY[@]:1}" "$AS_NEEDED" -o out
        equal "$(links) $(needed out)" '1 libused.so libc.so.6'
    done
}

@test "a doubt that shows only after a hoist costs one more link, whose messages alone are shown" {
    library libopt.so "$(says opt)"
    object runtime.o '__attribute__((weak)) void opt(void); __attribute__((constructor)) static void f(void) { if (opt) opt(); }'
    script driver 'echo linking >&2; exec clang "$@" runtime.o'
    ASNEEDED_LOG=$PWD/log run -0 asneeded ./driver "${ORDINARY[@]}" -lopt "$AS_NEEDED" -o out
    equal "$output $(jq -r '"\(.way) \(.links)"' log)" 'linking prune 2'
    equal "$(./out | xargs)" 'opt used'
    lacks out libidle
}

@test "a pruned file differs from the line as written in its dynamic array alone" {
    for linker in "${LINKERS[@]}"; do
        line=(-fuse-ld="$linker" -g -grecord-gcc-switches "-Wl,--build-id" -lm main.c "${ORDINARY[@]:1}" "$AS_NEEDED" -o out)
        clang "${line[@]}"
        mv out written
        asneeded clang "${line[@]}"
        differ_in_dynamic_only written out
        mv out first
        asneeded clang "${line[@]}"
        cmp first out
        equal "$(needed out) $(./out)" 'libused.so libc.so.6 used'
    done
}

# bats test_tags=tools
@test "files of each class and byte order are pruned" {
    for target in i386:'ld -m elf_i386':'as --32' powerpc-linux-gnu s390x-linux-gnu mipsel-linux-gnu aarch64-linux-gnu; do
        IFS=: read -r name linker assembler <<<"$target"
        read -ra ld <<<"${linker:-$name-ld}"
        read -ra as <<<"${assembler:-$name-as}"
        for lib in used idle; do
            "${as[@]}" -o lib.o <<<".data; .globl $lib; .type $lib, %object; .size $lib, 4; $lib: .long 1"
            echo "V_$lib { $lib; };" >lib.map
            "${ld[@]}" -shared lib.o -soname lib$lib.so --version-script lib.map -o lib$lib.so
        done
        "${as[@]}" -o main.o <<<'.data; .globl __start, _start; __start: _start: .dc.a used'
        line=(-pie -z notext -L. -lidle main.o -lused --as-needed)
        "${ld[@]}" "${line[@]}" -o written
        asneeded "${ld[@]}" "${line[@]}" -o out
        equal "$name: $(needed written), $(needed out)" "$name: libidle.so libused.so, libused.so"
        differ_in_dynamic_only written out
        diff <(readelf -d written | grep -v 'libidle\|contains\|RLD_MAP_REL') <(readelf -d out | grep -v 'contains\|RLD_MAP_REL')
        [[ $name == mips* ]] || continue
        # This entry is a distance from itself, and has moved up by one.
        distance() { readelf -d "$1" | awk '/RLD_MAP_REL/ { print $3 }'; }
        equal $(($(distance out) - $(distance written))) 8
    done
}

# bats test_tags=long
@test "drop takes an import of discarded code away with its version, and the file can be linked against" {
    echo 'GPU_1 { gpu; };' >gpu.map
    library libgpu.so "$(says gpu)" -Wl,--version-script=gpu.map
    local dead='void gpu(void); __attribute__((visibility("hidden"))) void dead(void) { gpu(); }'
    object with-libc.o "$dead $(says live)" -ffunction-sections
    object alone.o "$dead void live(void) {}" -ffunction-sections
    object user.o "$(calls live)"
    for linker in "${LINKERS[@]}"; do
        for code in 'with-libc.o' 'alone.o -nostdlib'; do
            read -ra line <<<"-fuse-ld=$linker -shared -L. -lgpu $code -Wl,--gc-sections $AS_NEEDED -o libout.so"
            if [[ $linker == gold || $linker == mold ]]; then
                rules ''
                ASNEEDED_VERBOSE=1 run -0 asneeded clang "${line[@]}"
                has 'kept libgpu.so: only discarded code' '"drop" removes it'
            fi
            rules 'drop libgpu'
            asneeded clang "${line[@]}"
            lacks libout.so libgpu
            run -0 readelf -W --dyn-syms --version-info libout.so
            has_no libgpu GPU_1 Warning Error
            [[ ! $output =~ (GLOBAL|WEAK)\ +DEFAULT\ +UND\ *$'\n' && ! $output =~ GLOBAL\ +DEFAULT\ +UND\ gpu ]]
            for consumer in "${LINKERS[@]}"; do
                clang -fuse-ld="$consumer" user.o ./libout.so -o user
                LD_BIND_NOW=1 ./user
            done
        done
    done
}

@test "no link reads what an earlier one wrote" {
    object member.o "$(says member)"
    ar rcs libfoo.a member.o
    echo 'int own;' >own.c
    clang -c -fPIC own.c
    object runtime.o '__attribute__((weak)) void idle(void); void *runtime = idle;'
    script doubtful 'exec clang "$@" runtime.o'
    # GNU ld creates its output before it looks for libraries, so this line fails as written.
    for linker in gold lld mold; do
        for call in 'clang own.c' './doubtful own.o'; do
            read -ra words <<<"$call"
            rm -f libfoo.so
            asneeded "${words[@]}" -fuse-ld="$linker" -s -fPIC -shared -L. -Wl,--whole-archive -lfoo \
                -Wl,--no-whole-archive -lidle -lz "$AS_NEEDED" -o libfoo.so
            nm -D libfoo.so | grep -q ' T member'
            lacks libfoo.so libz
        done
    done
}

@test "standard input is pruned too" {
    asneeded clang -x c - -x none "${ORDINARY[@]:1}" "$AS_NEEDED" -o out <main.c
    equal "$(needed out) $(./out)" 'libused.so libc.so.6 used'
}

@test "an output that cannot be edited keeps its libraries, and one that is half edited is deleted" {
    line=(main.c "${ORDINARY[@]:1}" "$AS_NEEDED" -o out)
    run -2 traced -o /dev/null -e trace=pwrite64 -e inject=pwrite64:error=ENOSPC:when=1 asneeded clang "${line[@]}"
    has error 'No space left'
    [[ ! -e out ]]
    # A running program cannot be opened for writing.
    echo 'int pause(void); int main(void) { return pause(); }' >waits.c
    script starting '[[ $* == *" -o out" ]] || exec clang "$@"
clang "$@" || exit; ./out &>/dev/null 3>&- & echo $! >pid; until [[ /proc/$!/exe -ef out ]]; do sleep 0.01; done'
    run -0 asneeded ./starting waits.c "${line[@]:1}"
    kill "$(<pid)"
    has 'warning: out: no library is dropped' busy
    needs out libidle
}

@test "archives are not opened before or after a link that has succeeded" {
    object member.o "$(says member)"
    ar rcs libstatic.a member.o
    object user.o "$(calls member)"
    rules 'deny libcuda'
    for flag in -O2 "$AS_NEEDED"; do
        traced -o trace -e trace=pread64 -P libstatic.a asneeded clang user.o -L. "-Wl,-rpath,$PWD" -lidle -lstatic -lc "$flag" -o out
        equal "$(./out)" member
        # Its first bytes tell that it is an archive.
        equal "$(grep pread64 trace | grep -vc '"!<arch>')" 0
        grep -q pread64 trace
    done
}

@test "an underlinked library that is not on the line costs no second link" {
    library libucs.so "$(says ucs)"
    library libucm.so 'void ucs(void); void ucm(void) { ucs(); }'
    library libmpi.so 'void ucm(void); void mpi(void) { ucm(); }' -lucm -lucs "-Wl,-rpath,$PWD"
    library libfort.so 'void ucs(void), mpi(void); void fort(void) { mpi(); ucs(); }' -lmpi "-Wl,-rpath,$PWD"
    library libidle.so "$(says idle)"
    spy_on_linkers
    for name in mpi fort; do
        object main.o "$(calls $name)"
        asneeded clang -Bspy main.o -L. "-Wl,-rpath,$PWD" -l$name -lidle "$AS_NEEDED" -o out
        equal "$(links)" 1
        lacks out libidle
        ./out
    done
}

@test "a run path from LD_RUN_PATH costs no second link" {
    library libuser.so 'void used(void); void user(void) { used(); }' -lused
    object main.o "$(calls user)"
    equal "$(LD_RUN_PATH=$PWD way main.o -L. -luser -lused "$AS_NEEDED")" 'prune 1'
    equal "$(./out)" used
}

@test "a library that exports _init, as musl's do, costs no second link" {
    COMPILER=musl-gcc ordinary
    ASNEEDED_LOG=$PWD/log asneeded musl-gcc "${ORDINARY[@]}" "$AS_NEEDED" -o out
    equal "$(jq .links log)" 1
    lacks out libidle
    equal "$(./out)" used
}
