#!/usr/bin/env bats
load ../helpers
load ../findings

@test "one missing library under many files is one entry, with the search and the rule" {
    library gone/libgone.so 'int gone;'
    library tree/libmid.so '' -Lgone -lgone
    program tree/app000 'int main(void) {}' -Ltree -lmid "-Wl,-rpath,$PWD/tree" -Wl,-rpath-link,gone
    for n in {001..199}; do cp tree/app000 "tree/app$n"; done
    run -1 asneeded check tree
    equal "$(grep -c '^asneeded: error' <<<"$output")" 1
    has 'tree/app000 -> libmid.so -> libgone.so' 'looked in /etc/ld.so.cache' 'the same in 200 more files' default.rules: \
        '201 files checked: 201 errors'
    equal "$(asneeded check tree)" "$output"
    equal "$(asneeded check --format json tree | jq -c '[.version, .checked, (.findings | length), (.findings[0] | keys_unsorted)]')" \
        '[1,201,201,["file","fault","severity","library","chain","symbols","rule","message","package"]]'
    asneeded check --rule 'system libgone' tree
    asneeded check --rule 'tolerate missing' tree
}

@test "a test program whose run path prefers an older installed library is caught" {
    library installed/libfoo.so "$(says foo old)"
    library build/.libs/libfoo.so "$(says foo new)"
    rules 'within build libfoo'
    program build/test "$(calls foo)" -Lbuild/.libs -lfoo "-Wl,-rpath,$PWD/installed:$PWD/build/.libs"
    equal "$(build/test)" old
    run -1 asneeded check build
    has "$PWD/installed/libfoo.so" '[outside'
    asneeded check --rule 'within installed' --rule 'include glibc' build
    program build/test "$(calls foo)" -Lbuild/.libs -lfoo "-Wl,-rpath,$PWD/build/.libs:$PWD/installed"
    equal "$(build/test)" new
    asneeded check build
}

# shellcheck disable=SC2016
@test "the conda preset wants libraries from the prefix, and no run path into the build" {
    export PREFIX=$PWD/env
    rules 'include conda'
    library env/lib/libfoo.so "$(says foo)" -lm
    flags=(-Lenv/lib -lfoo '-Wl,-rpath,$ORIGIN/../lib')
    program env/bin/app "$(calls foo)" "${flags[@]}"
    asneeded check env
    program env/bin/app "$(calls foo)" "${flags[@]}" -lz
    equal "$(findings env)" outside:libz.so.1
    for dir in /b/conda-bld/x_1/work/lib /b/x/_build_env/lib /o/bld/rattler-build_x_1/build_env/lib /my/src/.libs; do
        program env/bin/app "$(calls foo)" "${flags[@]}" -Wl,-rpath,$dir
        equal "$(SRC_DIR=/my/src findings env)" rpath:null
    done
    run -2 env -u PREFIX -u CONDA_PREFIX asneeded check env
}

# shellcheck disable=SC2016
@test "rpath only and rpath deny see through spelling" {
    program app 'int main(void) {}' '-Wl,-rpath,${ORIGIN}/../lib:/opt/ok/:/opt/ok/../../tmp'
    run -1 asneeded check --rule 'rpath only $ORIGIN/* /opt/ok /opt/ok/*' app
    has '"/opt/ok/../../tmp"' '1 error'
    run -1 asneeded check --rule 'rpath deny /tmp' app
}

# bats test_tags=tools
@test "unused spares what the loader needs, and what keep names" {
    library libidle.so 'int nobody_names_this;'
    library libB.so "$(says b)"
    library libA.so 'void b(void); void a(void) { b(); }'
    program app "$(calls a)" -lA -lB -lidle -ljemalloc "-Wl,-rpath,$PWD"
    rules 'forbid unused'
    equal "$(findings app)" unused:libidle.so
    patchelf --remove-needed libidle.so app --output lean
    equal "$(./lean)" b
    equal "$(findings --rule 'keep idle' app)" ''
}

@test "a plugin is judged inside its host" {
    library lib/libpal.so.80 'int pal;'
    library lib/libpal.so.40 'int pal;'
    library lib/libhost.so 'void service(void) {}' lib/libpal.so.80 "-Wl,-rpath,$PWD/lib"
    library lib/plugins/good.so 'void service(void); void f(void) { service(); }' lib/libpal.so.80
    library lib/plugins/stale.so '' lib/libpal.so.40 "-Wl,-rpath,$PWD/lib"
    rules 'forbid undefined conflict'
    equal "$(findings lib/plugins)" 'missing:libpal.so.80'
    for host in libhost.so lib/libhost.so; do
        equal "$(findings --rule "host $host" lib/plugins)" 'conflict:libpal.so.40'
    done
    run -2 asneeded check --rule 'host libabsent.so' lib/plugins
}

@test "undefined also reports a library that one program completes and another does not" {
    library libA.so 'void b(void); void a(void) { b(); }'
    library libB.so "$(says b)"
    program 1-whole "$(calls a)" -lA -lB "-Wl,-rpath,$PWD"
    program 2-broken "$(calls a)" -lA "-Wl,-rpath,$PWD,--allow-shlib-undefined"
    run -127 ./2-broken
    run -1 asneeded check --rule 'forbid undefined' 1-whole 2-broken
    has '2-broken loads libA.so' 'symbols: b' '1 error'
}

@test "a walk skips what is not ELF, and opens no pipe and follows no loop" {
    program tree/bin/app 'int main(void) {}'
    echo text >tree/readme
    touch tree/empty
    mkfifo tree/pipe
    ln -s .. tree/bin/up
    ln -s self tree/self
    ln -s /dev/zero tree/zero
    ln -s app tree/bin/alias
    run -0 timeout 20 asneeded check tree
    has '1 file checked'
    for named in tree/pipe tree/readme tree/absent; do
        run -2 timeout 20 asneeded check $named
        has $named
    done
}

@test "a damaged file is exit 2, and the rest is still judged" {
    library tree/libgood.so 'int x;' -lz
    for size in 5 40 100 700 5000 $(($(stat -c %s tree/libgood.so) - 1)); do
        head -c "$size" tree/libgood.so >tree/libcut.so
        run -2 asneeded check --rule 'deny libz' tree
        has 'libcut.so is damaged' 'libgood.so needs libz' '1 file checked'
    done
    program app 'int main(void) {}' -Ltree -lgood "-Wl,-rpath,$PWD/tree"
    mv tree/libcut.so tree/libgood.so
    run -2 asneeded check app
}

# bats test_tags=tools
@test "files without section headers are read, and debug files load nothing" {
    program app 'void *zlibVersion(void); int main(void) { return !zlibVersion(); }' -g -lz -lm
    llvm-objcopy --strip-sections app bare
    ./bare
    equal "$(findings --rule 'deny libz' --rule 'forbid unused' bare)" 'denied:libz.so.1 unused:libm.so.6'
    objcopy --only-keep-debug app app.debug
    asneeded check --rule 'deny libz' app.debug
}

@test "each file is opened once, however many need it" {
    ordinary
    mkdir tree
    for n in {1..5}; do clang "${ORDINARY[@]}" -o "tree/app$n"; done
    traced -f -e trace=openat -o trace asneeded check --rule 'forbid undefined' tree libused.so
    equal "$(grep -c 'libused.so"' trace) $(grep -c 'libidle.so"' trace)" '1 1'
}

# bats test_tags=tools
@test "odd bytes in names stay text in every format" {
    name=$'lib\e[31m"\\\xff\n\xc2\x9b.so'
    library "gone/$name" 'int x;'
    library "tree/$name.1" '' "gone/$name"
    for command in 'check tree' 'tree' 'snapshot tree'; do
        read -ra words <<<"$command"
        [[ $command == tree ]] && words+=("tree/$name.1")
        run asneeded "${words[@]}"
        has '\x1b'
        has_no $'\e' $'\xff' $'\x9b'
    done
    (asneeded check --format json tree || true) | python3 -c 'import json, sys
assert json.loads(sys.stdin.buffer.read())["findings"][0]["library"] == "lib\x1b[31m\"\\\\xff\n\x9b.so"'
    asneeded tree --format dot "tree/$name.1" | dot -Tsvg | python3 -c 'import sys, xml.dom.minidom as m; m.parse(sys.stdin)'
    asneeded snapshot tree >asneeded.rules
    asneeded check --rule 'tolerate missing' tree
    patchelf --add-needed libz.so.1 "tree/$name.1"
    run -1 asneeded check --rule 'tolerate missing' tree
}

@test "colour and progress appear on a terminal only, and NO_COLOR is honoured" {
    program tree/app 'int main(void) {}'
    for n in {1..600}; do ln tree/app "tree/$n"; done
    rules 'deny libc'
    run -1 on_terminal asneeded check tree
    has $'\e[1;31merror' 'checking 0 of 601'
    NO_COLOR=1 run -1 on_terminal asneeded check tree
    has_no $'\e[1;'
    run -1 asneeded check tree
    has_no $'\e' checking
}

# bats test_tags=tools
@test "tree says where each library comes from, and why says who uses it" {
    ordinary
    library libmid.so 'void used(void); void mid(void) { used(); }' -lused "-Wl,-rpath,$PWD"
    program app "$(calls mid)" -lmid -lidle "-Wl,--disable-new-dtags,-rpath,$PWD"
    run -0 asneeded tree app
    has "  libmid.so => $PWD/libmid.so (rpath)" "    libused.so => $PWD/libused.so (runpath)"
    equal "$(asneeded tree --format json app | jq -r '.files[0].libraries[] | select(.name == "libused.so").needed_by')" libmid.so
    asneeded tree --format dot app | dot -Tplain | grep -q "^edge \"$PWD/libmid.so\" \"$PWD/libused.so\""
    run -0 asneeded why app -lused
    has 'app -> libmid.so -> libused.so' 'libmid.so uses used'
    run -0 asneeded why app idle
    has 'nothing uses it'
    run -0 asneeded why app libz
    has 'does not load'
    equal "$(asneeded why --format json app used | jq -c '.libraries[0].users')" '[{"name":"libmid.so","symbols":["used"]}]'
    run -2 asneeded tree absent
}

@test "a snapshot passes after a move, and fails on a new library" {
    library one/lib/libfoo.so 'int x;'
    library one/old/lib/libfoo.so 'int x;' -lz
    library one/libbare.so 'int x;' -nostdlib
    program one/foo 'int main(void) {}' -lm
    asneeded snapshot one >asneeded.rules
    mv one two
    asneeded check two
    patchelf --add-needed libz.so.1 two/lib/libfoo.so two/libbare.so two/foo
    equal "$(findings two)" 'unlisted:libz.so.1 unlisted:libz.so.1 unlisted:libz.so.1'
}

@test "a string table that runs past its segment reads the same with symbols and without" {
    library libodd.so 'int x;' -nostdlib -lz
    python3 - <<'END'
import re, struct, subprocess
table = int(re.search(r"\(STRTAB\)\s+(\w+)", subprocess.check_output(["readelf", "-d", "libodd.so"], text=True))[1], 16)
with open("libodd.so", "r+b") as file:
    file.seek(64 + 32)  # the first segment's size in the file
    file.write(struct.pack("<Q", table + 1))
END
    equal "$(findings --rule 'deny libz' libodd.so)" denied:libz.so.1
    equal "$(findings --rule 'forbid unused' libodd.so)" unused:libz.so.1
}

@test "a library is used if a symbol is asked of it by version, though another has it here" {
    echo 'V1 { moved; };' >v.map
    library libpart.so "$(says moved)" -Wl,--version-script=v.map
    library libcore.so "$(says core)"
    program app "$(calls moved core)" -lpart -lcore "-Wl,-rpath,$PWD"
    library libpart.so '' -Wl,--version-script=v.map
    library libcore.so "$(says core) $(says moved)" -Wl,--version-script=v.map
    run ldd -u app
    has libpart.so
    asneeded check --rule 'forbid unused' app
}
