#!/usr/bin/env bats
load ../helpers

setup() {
    isolate "$BATS_TEST_TMPDIR"
    says part >part.c
    calls part >main.c
}

UBUNTU=(-flto=auto -ffat-lto-objects -flto=auto)

kind_of() {
    if [[ $(head -c2 "$1") == BC ]]; then
        echo bitcode
    elif readelf -SW "$1" | grep -qE '\.(gnu|llvm)\.lto'; then
        echo lto
    else
        echo native
    fi
}

compiles_to() {
    asneeded "${@:2}" -Werror -c part.c
    equal "${*:2}: $(kind_of part.o)" "${*:2}: $1"
}

defines_part() { nm -D --defined-only "$1" | grep -q ' part$'; }

# bats test_tags=tools
@test "a flag is removed exactly where the compiler rejects it or warns" {
    for compiler in gcc clang-14 clang-16 clang-19; do
        for flag in -flto -flto=auto -flto=jobserver -flto=4 -flto=thin -flto=full -flto-partition=none \
            -flto-compression-level=3 -flto-odr-type-merging -fdevirtualize-at-ltrans -f{,no-}fat-lto-objects \
            -f{,no-}use-linker-plugin -flto-jobs=2 -fsplit-lto-unit -fno-lto; do
            run -0 asneeded explain $compiler -Werror "$flag" -c part.c
            if $compiler -Werror "$flag" -c part.c 2>/dev/null; then has 'nothing to repair'; else has "remove $flag"; fi
            asneeded $compiler -Werror "$flag" -c part.c
        done
    done
}

# bats test_tags=tools
@test "where fat objects cannot be made, -flto goes with them" {
    compiles_to native clang-14 "${UBUNTU[@]}"
    compiles_to native clang-16 "${UBUNTU[@]}"
    compiles_to lto clang-19 "${UBUNTU[@]}"
    compiles_to lto gcc "${UBUNTU[@]}"
}

# bats test_tags=tools
@test "LTO that was asked for on purpose stays" {
    compiles_to bitcode clang-14 -flto=thin
    compiles_to bitcode clang-16 -flto=thin "${UBUNTU[@]}"
    compiles_to lto gcc -flto=auto
    # Only LTO can inline across two files.
    for case in 'gcc -fno-lto 1' 'gcc -flto=auto 0' 'clang -fno-lto 1' 'clang -flto=thin 0'; do
        read -r compiler flag count <<<"$case"
        asneeded "$compiler" -O2 "$flag" main.c part.c -o out
        equal "$case: $(./out) $(objdump -d out | grep -c 'call.*<part>')" "$case: part $count"
    done
}

# bats test_tags=tools
@test "-flto stays beside a flag that needs it" {
    compiles_to bitcode clang-14 "${UBUNTU[@]}" -fwhole-program-vtables
    compiles_to bitcode clang-14 -flto=4 -fsanitize=cfi -fno-sanitize-ignorelist -fvisibility=hidden
    rules 'lto off'
    compiles_to bitcode clang-14 -flto -fwhole-program-vtables
    compiles_to native gcc -flto -fwhole-program-vtables
}

# bats test_tags=tools
@test "the modes off, keep and translate" {
    rules 'lto off'
    compiles_to native gcc "${UBUNTU[@]}"
    compiles_to native clang -flto=thin
    rules 'lto keep'
    run -1 asneeded clang -flto=4 -c part.c
    rules 'lto translate'
    compiles_to lto gcc -flto=thin
    compiles_to bitcode clang -flto=4
    compiles_to bitcode clang-14 "${UBUNTU[@]}"
    asneeded clang-14 main.c part.o -o out
    equal "$(./out)" part
}

@test "link lines are repaired too, ThinLTO's linker options included" {
    run -1 gcc main.c part.c -Wl,-O1,--thinlto-jobs=2 -o out
    asneeded gcc main.c part.c -flto=thin -Wl,-O1,--thinlto-jobs=2 -o out
    equal "$(./out)" part
    asneeded clang main.c part.c -flto=thin -fuse-ld=lld -Wl,--thinlto-cache-dir=thin -o out
    [[ -d thin ]]
}

@test "lld's other LTO options go for GNU ld and gold, also in the net, and stay for lld" {
    flags=('-Wl,--lto-O2,--lto-partitions=2' -Xlinker --lto-whole-program-visibility)
    for linker in bfd gold; do
        run -1 gcc -fuse-ld=$linker main.c part.c "${flags[@]}" -o out
        for way in '' run; do
            asneeded ${way:+run} /usr/bin/gcc -fuse-ld=$linker main.c part.c "${flags[@]}" -o out
            equal "$(./out)" part
        done
    done
    run -0 asneeded explain clang -fuse-ld=lld main.c part.c "${flags[@]}" -o out
    has_no '# remove' '# delete'
    [[ ${lines[0]} == *--lto-O2* ]]
}

@test "the compiler is asked once, only for an LTO flag, whatever its name, and again when it changes" {
    script bin/gcc "echo >>'$PWD/links'; exec clang \"\$@\""
    asneeded bin/gcc -c part.c
    equal "$(links)" 1
    compiles_to native bin/gcc -flto=4
    equal "$(links)" 2
    compiles_to native bin/gcc -flto=4
    equal "$(links)" 1
    script bin/gcc 'exec /usr/bin/gcc "$@"'
    compiles_to lto bin/gcc -flto=4
}

@test "strip removes flags with their values, from lists too" {
    rules 'strip -fno-such-* -Xclang -Wl,--no-such-flag'
    flags=(-fno-such-thing -Xclang -foo "-Wl,-z,now,--no-such-flag" main.c part.c -o out)
    run -1 gcc "${flags[@]}"
    asneeded gcc "${flags[@]}"
    equal "$(./out)" part
    readelf -d out | grep -q NOW
}

# bats test_tags=tools
@test "the compiler's own bitcode is linked from objects and archives, thin ones too" {
    clang -flto=thin -c part.c
    clang -c main.c
    llvm-ar rcs libfull.a part.o
    llvm-ar rcsT libthin.a part.o
    for input in part.o -lfull -lthin; do
        run -1 clang main.o -L. $input -o out
        asneeded clang main.o -L. $input -o out
        equal "$(./out)" part
    done
}

@test "gcc's own slim objects are linked in spite of -fno-lto" {
    gcc -flto -fPIC -c part.c
    gcc -fno-lto -shared part.o -o control.so
    run ! defines_part control.so
    asneeded gcc -fno-lto -shared part.o -o out.so
    defines_part out.so
}

# bats test_tags=tools
@test "fat objects of another GCC are linked as machine code" {
    gcc-11 -flto -ffat-lto-objects -c part.c
    gcc -c main.c
    gcc-ar-11 rcs libfull.a part.o
    ar rcsT libthin.a part.o
    for input in part.o libfull.a libthin.a; do
        run -1 gcc main.o $input -o out
        asneeded gcc main.o $input -o out
        equal "$(./out)" part
    done
}

@test "a library that would lack a slim object's code fails, with the object's name" {
    gcc -flto -fPIC -c part.c
    clang -fPIC -c main.c
    gcc-ar rcs libfull.a part.o
    gcc-ar rcsT libthin.a part.o
    for driver in 'clang' 'clang -fuse-ld=lld' 'gcc -fuse-ld=lld'; do
        read -ra words <<<"$driver"
        for input in part.o libfull.a libthin.a; do
            "${words[@]}" -shared main.o $input -o control.so
            run ! defines_part control.so
            run -1 asneeded "${words[@]}" -shared main.o $input -o out.so
            has part.o 'LTO bytecode of GCC'
            [[ ! -e out.so ]]
        done
    done
    run -1 asneeded clang main.o part.o -o out
    has 'note: part.o holds only'
}

@test "bitcode that the archive's index does not list is not lost silently" {
    clang -flto -fPIC -c part.c
    clang -fPIC -c main.c
    object other.o "$(says other)"
    # An empty plugin stands for one that is too old to read this bitcode.
    library plugin.so 'int onload(void *tv) { return 0; }'
    ar --plugin ./plugin.so rcs libold.a part.o other.o
    clang -flto -shared main.o libold.a -o control.so
    run ! defines_part control.so
    run -1 asneeded clang -flto -shared main.o libold.a -o out.so
    has 'libold.a(part.o)' llvm-ranlib
}

@test "an unused foreign member is no error" {
    says spare >spare.c
    gcc -flto -fPIC -c spare.c
    clang -fPIC -c part.c main.c
    gcc-ar rcs libmixed.a spare.o part.o
    for main in main.o main.c; do
        run -0 asneeded clang -fPIC -shared $main libmixed.a -o out.so
        equal "$output" ''
        defines_part out.so
    done
}

@test "an idle library goes from an LTO link with one run of the linker" {
    library libidle.so "$(says idle)"
    spy_on_linkers
    for compiler in gcc clang; do
        $compiler -flto -c main.c part.c
        asneeded $compiler -Bspy -flto main.o part.o -L. -lidle "$AS_NEEDED" -o out
        lacks out libidle
        equal "$(links)" 1
    done
}

@test "LTO code in an archive is looked for once a link fails or leaves a name undefined" {
    gcc -fPIC -c main.c
    gcc -flto -fPIC -c part.c
    gcc-ar rcs libpart.a part.o
    gcc -fno-lto -shared main.o libpart.a -o control.so 2>/dev/null
    run ! defines_part control.so
    run -0 asneeded gcc -fno-lto -shared main.o libpart.a -o out.so
    equal "$output" ''
    defines_part out.so
    # Standard input cannot be linked a second time, so the loss is named.
    run -1 asneeded gcc -fno-lto -shared -fPIC -x c - -x none libpart.a -o out.so <main.c
    has 'would lack the code of libpart.a(part.o)' -fno-lto
}
