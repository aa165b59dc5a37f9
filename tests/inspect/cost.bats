#!/usr/bin/env bats
# asneeded cost, and through it the loader model's answer to "can this entry be deferred?".

load ../helpers

HERE="-Wl,-rpath,\$ORIGIN"

# edge USER LIBRARY FILTER: of `asneeded cost app`, with any more options after those.
edge() {
    asneeded cost --format json app "${@:4}" >cost.json
    jq -cer --arg user "$1" --arg name "$2" \
        ".edges[] | select(.needed_by == \$user and .name == \$name) | $3" cost.json
}

# stays USER LIBRARY REASON
stays() { equal "$(edge "$1" "$2" '"\(.remedy): \(.reason)"')" "null: $3"; }

# only_at_start USER LIBRARY REASON
only_at_start() { equal "$(edge "$1" "$2" '"\(.at): \(.reason)"')" "start: not at call: $3"; }
ONLY_FUNCTIONS='and only functions can be bound at their first call'

# app calls libtop, which calls libmid, which calls libbig.
chain() {
    library libbig.so "$(says big) const char table[3000000] = {1};"
    library libmid.so 'void big(); void mid(void) { big(); } void mid2(void) {}' -lbig "$HERE"
    library libtop.so 'void mid(), mid2(); void top(void) { mid(); mid2(); }' -lmid "$HERE"
    program app "$(calls top)" -ltop "$HERE" "$@"
    equal "$(./app)" big
}

@test "each entry is charged with what would leave with it, the heaviest first" {
    chain
    equal "$(edge libtop.so libmid.so '[.symbols, .libraries, .bytes, .remedy]')" \
        "[2,[\"libmid.so\",\"libbig.so\"],$(cat libmid.so libbig.so | wc -c),\"defer\"]"
    equal "$(jq -c '[.version, .file, .edges[:3][].name]' cost.json)" '[1,"app","libtop.so","libmid.so","libbig.so"]'
    run -0 asneeded cost app
    has 'libtop.so imports 2 functions from libmid.so, which brings 2 libraries and 3.0 MB: it can be deferred'
}

@test "a library that two entries lead to is charged to neither, and is still shown" {
    chain
    program app "$(calls top big)" -ltop -lbig "$HERE"
    equal "$(edge app libbig.so '[.libraries, .bytes, .remedy]')" '[[],0,null]'
    equal "$(edge libtop.so libmid.so .libraries)" '["libmid.so"]'
    run -0 asneeded cost app
    has $'every file that needs them drops or defers them:\n  libbig.so (3.0 MB): defer it in app, defer it in libmid.so'
    equal "$(jq -c .sets cost.json)" '[{"name":"libbig.so","needed_by":["app","libmid.so"]}]'
    # Each entry could go while the other stays, but libleans needs one of them.
    library libleans.so 'void big(); void leans(void) { big(); }'
    program app "$(calls top big leans)" -ltop -lbig -lleans "$HERE"
    run -0 asneeded cost app
    has 'libbig.so (3.0 MB): app, libmid.so'
    has_no 'drops or defers them'
}

@test "an unused entry can be dropped, unless a rule keeps it" {
    library libidle.so "$(says idle)"
    chain -lidle
    equal "$(edge app libidle.so '[.symbols, .libraries, .remedy]')" '[0,["libidle.so"],"drop"]'
    equal "$(edge app libidle.so '[.remedy]' --rule 'keep libidle')" '[null]'
}

@test "an entry that a rule requires has no remedy, since either would fail the link" {
    library libidle.so "$(says idle)"
    chain -lidle
    rules '[app]' 'require libidle libtop'
    stays app libidle.so '"require" at asneeded.rules:2 names it'
    equal "$(edge app libtop.so '[.remedy]')" '[null]'
    equal "$(edge libtop.so libmid.so .remedy)" defer
}

@test "what only discarded code refers to stays, until drop names it" {
    library libidle.so "$(says idle)"
    program app 'void idle(); void dead(void) { idle(); } int main(void) { return 0; }' -lidle "$HERE" \
        -ffunction-sections -Wl,--gc-sections -fuse-ld=gold
    readelf --dyn-syms -W app | grep -w idle
    equal "$(edge app libidle.so .remedy)" drop
    library app 'void idle(); static void dead(void) { idle(); } void f(void) { dead; }
__attribute__((visibility("hidden"))) void gone(void) { idle(); }' -lidle "$HERE" \
        -ffunction-sections -Wl,--gc-sections -fuse-ld=gold
    stays app libidle.so 'only discarded code refers to idle'
    equal "$(edge app libidle.so .remedy --rule 'drop libidle')" drop
}

@test "a library that needs no libc of its own can defer the one that brings it" {
    library libf.so "$(says f)"
    library app 'void f(); void g(void) { f(); }' -lf "$HERE" -Wl,--as-needed -nodefaultlibs
    equal "$(needed app)" libf.so
    equal "$(edge app libf.so '[.libraries, .remedy]')" '[["libf.so"],"defer"]'
}

@test "a library's unused entry stays if the program leans on it" {
    library libbase.so "$(says base)"
    library libtop.so "$(says top)" -lbase "$HERE"
    program app "$(calls top)" -ltop "$HERE"
    equal "$(edge libtop.so libbase.so .remedy)" drop
    program app "$(calls top base)" -ltop "$HERE" -Wl,--unresolved-symbols=ignore-all -fuse-ld=lld
    lacks app libbase
    ./app
    stays libtop.so libbase.so 'app imports base from libbase.so without listing it in DT_NEEDED'
}

@test "a variable cannot be lazy, and a thread-local one cannot be deferred" {
    library libdata.so "$(says f) int plain; __thread int local;"
    program app "$(calls f)" -ldata "$HERE"
    equal "$(edge app libdata.so .remedy)" defer
    program app 'extern int plain; int main(void) { return plain; }' -ldata "$HERE" -fno-pic -no-pie
    readelf -r app | grep -q COPY
    only_at_start app libdata.so "app has a reference to the variable plain in libdata.so, $ONLY_FUNCTIONS"
    program app 'extern __thread int local; int main(void) { return local; }' -ldata "$HERE"
    stays app libdata.so 'app imports the thread-local variable local from libdata.so'
}

@test "a symbol of no type may be data, and cannot be lazy" {
    library libblob.so '__asm__(".data; .globl blob; blob: .byte 7");'
    library app 'extern char blob[]; int get(void) { return *blob; }' -lblob "$HERE"
    only_at_start app libblob.so "app has a reference to the variable blob in libblob.so, $ONLY_FUNCTIONS"
}

# opens LIBRARY: whether the real dlopen of $COMPILER's C library takes it.
opens() {
    program opener 'void *dlopen(const char *, int); int main(int n, char **v) { return !dlopen(v[1], 2); }'
    ./opener "$PWD/$1"
}

@test "a library that dlopen refuses cannot be deferred" {
    local tls='__thread int n __attribute__((tls_model("initial-exec"))); void f(void) { n++; }'
    library libf.so "$tls"
    program app "$(calls f)" -lf "$HERE"
    opens libf.so
    equal "$(edge app libf.so .remedy)" defer
    library libf.so '__thread char n[4096] __attribute__((tls_model("initial-exec"))); void f(void) { n[0]++; }'
    ./app
    run -1 opens libf.so
    [[ $(edge app libf.so .reason) == 'libf.so has more static thread-local storage'* ]]
    library libf.so "$(says f)" -Wl,-z,nodlopen
    run -1 opens libf.so
    stays app libf.so 'libf.so was linked with -z nodlopen, so it can be loaded only at start-up'
    COMPILER=musl-gcc library libf.so "$tls"
    COMPILER=musl-gcc program app "$(calls f)" -lf "$HERE"
    ./app
    COMPILER=musl-gcc run -1 opens libf.so
    [[ $(edge app libf.so '"\(.remedy): \(.reason)"') == 'null: libf.so has more static thread-local storage'* ]]
}

@test "a library that a tracer passes calls on to is not left to load at a call" {
    library libreal.so "$(says traced) void other(void) {}"
    local tracer='void *dlsym(void *, const char *); static void (*real)(void);
        __attribute__((constructor)) static void find(void) { real = dlsym((void *)-1, "traced"); }
        void traced(void) { real(); }'
    library libtracer.so "$tracer"
    program app "$(calls traced other)" -ltracer -lreal "$HERE"
    equal "$(./app)" traced
    stays app libreal.so 'libtracer.so can pass calls of traced on to libreal.so'
    program app "$tracer void other(); int main(void) { traced(); other(); }" -lreal "$HERE"
    equal "$(./app)" traced
    only_at_start app libreal.so 'app can pass calls of traced on to libreal.so'
}

@test "what a deferred library needs is found by the program's RPATH, but not by a library's" {
    local inherited=("$HERE/private,--disable-new-dtags")
    library private/libbase.so "$(says base)"
    library private/libmid.so 'void base(); void mid(void) { base(); }' -Lprivate -lbase
    library libopens.so 'void *dlopen(const char *, int); int try(void) { return !dlopen("libmid.so", 2); }' \
        "${inherited[@]}"
    program opener 'int try(); int main(void) { return try(); }' -lopens "$HERE"
    run -1 ./opener
    library libtop.so 'void mid(); void top(void) { mid(); }' -Lprivate -lmid "${inherited[@]}"
    program app "$(calls top)" -ltop "$HERE" -Wl,-rpath-link,private
    ./app
    stays libtop.so libmid.so 'libmid.so finds libbase.so only because libtop.so needs libmid.so'
    program opener 'int try(); int main(void) { return try(); }' -lopens "$HERE" "${inherited[@]}"
    ./opener
    program app "$(calls top)" -ltop "$HERE" "${inherited[@]}"
    equal "$(edge libtop.so libmid.so .remedy)" defer
}

@test "a weak reference cannot be lazy" {
    library libopt.so "$(says f) void g(void) {}"
    program app 'void f(), g() __attribute__((weak)); int main(void) { f(); return !g; }' -lopt "$HERE"
    ./app
    only_at_start app libopt.so "app has a weak reference to g in libopt.so, $ONLY_FUNCTIONS"
}

@test "a library that another one leans on, or whose definition another one gets, cannot be deferred" {
    library libbase.so "$(says base) void shared(void) {}"
    library libleans.so 'void base(); void leans(void) { base(); }'
    library libown.so 'void shared(void) {} void own(void) { shared(); }'
    program app "$(calls base leans)" -lbase -lleans "$HERE"
    stays app libbase.so 'libleans.so imports base from libbase.so without listing it in DT_NEEDED'
    program app "$(calls base own)" -lbase -lown "$HERE"
    stays app libbase.so 'libown.so imports shared from libbase.so, and would get it from libown.so'
    program app "$(calls base own)" -lown -lbase "$HERE"
    equal "$(edge app libbase.so .remedy)" defer
}

@test "a library through whose RPATH another one is found cannot be deferred" {
    library private/libbase.so "$(says base)"
    library libfirst.so 'void base(); void first(void) { base(); }' -Lprivate -lbase "$HERE/private"
    library libsecond.so 'void base(); void second(void) { base(); }' -Lprivate -lbase
    program app "$(calls second)" -lsecond "$HERE" -Wl,-rpath-link,private
    run -127 ./app
    program app "$(calls first second)" -lfirst -lsecond "$HERE"
    ./app
    stays app libfirst.so 'libsecond.so finds libbase.so only because app needs libfirst.so'
    equal "$(edge app libsecond.so .remedy)" defer
}

@test "the C library cannot be deferred, nor anything on a machine that has no stubs" {
    program app "$(calls)"
    stays app libc.so.6 'loading another library requires libc.so.6 itself'
    local cross=(--target=riscv64-linux-gnu -nostdlib -fuse-ld=lld -mno-relax)
    library libf.so 'void f(void) {}' "${cross[@]}"
    library libidle.so '' "${cross[@]}"
    library app 'void f(); void g(void) { f(); }' -lf -lidle "$HERE" "${cross[@]}"
    stays app libf.so 'a library can be deferred only on x86-64, aarch64 and ppc64le'
    equal "$(edge app libidle.so .remedy)" drop
}

@test "a missing library has no remedy, until --library-path finds it" {
    chain
    mkdir away
    mv libbig.so away
    stays libmid.so libbig.so 'libbig.so is not found, so its symbols are unknown'
    equal "$(edge libmid.so libbig.so .remedy --library-path away)" defer
    run -0 asneeded cost app
    has 'libbig.so (not found)'
}

@test "the packages are named as dpkg names them" {
    local xml
    xml=$(clang -print-file-name=libxml2.so.2)
    program app "$(calls xmlInitParser)" "$xml"
    equal "$(edge libxml2.so.2 liblzma.so.5 .package)" "$(dpkg -S '*/liblzma.so.5' | cut -d: -f1)"
    run -0 asneeded cost app
    has 'package libxml2)'
}

@test "a static program loads nothing, and what is no ELF file is an error" {
    program app "$(calls)" -static
    run -0 asneeded cost app
    equal "$output" 'app loads nothing'
    echo text >notes
    run -2 asneeded cost notes
    has_no 'loads nothing'
    run -2 asneeded cost absent
    has 'absent does not exist'
}
