#!/usr/bin/env bats
# What may be loaded later: notes that another producer wrote, and the advice to defer.
load ../helpers
load ../findings

# note JSON [SIZE]: C for a dlopen note, as systemd's macros write it.
note() {
    echo "__attribute__((used, section(\".note.dlopen\"), aligned(4))) static const struct {
    unsigned owner_size, size, type; char owner[4], json[$((${#1} / 4 * 4 + 4))];
} note$RANDOM = {4, ${2:-$((${#1} + 1))}, 0x407c0c0a, \"FDO\", \"${1//\"/\\\"}\"};"
}

# bats test_tags=tools
@test "tree and why show dlopen notes, which never count as needed" {
    library libmid.so "$(note '[{"soname":["libz.so.0","libz.so.1"],"feature":"gzip","priority":"suggested"}]')"
    program app "$(note '[{"soname":["libcudart.so.99"],"description":"GPU support"}]') int main(void) {}" \
        -lmid "-Wl,-rpath,$PWD"
    ./app
    run -0 asneeded tree app
    has '  libcudart.so.99 => not found, deferred' '    libz.so.1 => /'
    run -0 asneeded tree --format json app
    equal "$(jq -c '.files[0].deferred[] | [.name, .needed_by, .path != null, .feature]' <<<"$output" | xargs)" \
        '[libcudart.so.99,app,false,null] [libz.so.1,libmid.so,true,gzip]'
    asneeded tree --format dot app | dot -Tplain | grep -q '^edge .*libcudart.so.99.* dotted'
    run -0 asneeded why app cudart
    has 'does not load cudart at start-up' 'app may load libcudart.so.99 later' 'GPU support'
    run -0 asneeded why --format json app libz
    equal "$(jq -c '[.libraries, .deferred[].sonames]' <<<"$output")" '[[],["libz.so.0","libz.so.1"]]'
    equal "$(findings --rule 'deny libcuda* libz' app)" ''
}

@test "a damaged note is ignored with a warning, and the others are still shown" {
    good=$(note '[{"soname":["libgood.so"]}]')
    for bad in "$(note '[{"soname":')" "$(note '{"soname":["libx.so"]}')" "$(note '[{"soname":"libx.so"}]')" \
        "$(note '[{"soname":[1]}]')" "$(note '[null]')" "$(note '[{"soname":["libx.so"]}]' 99999)"; do
        library libnoted.so "$good $bad"
        run -0 asneeded tree libnoted.so
        has 'warning: a dlopen note of libnoted.so is ignored' libgood.so
        has_no libx.so
    done
    library libnoted.so "$good"
    run -0 asneeded tree libnoted.so
    has_no warning
}

@test "tree and why name the package that owns a library" {
    library libown.so 'int x;'
    program app 'int main(void) {}' -lz -lown "-Wl,-rpath,$PWD"
    package=$(dpkg-query -S '*/libz.so.1' | sed -n '1s/[:,].*//p')
    run -0 asneeded tree app
    has "(cache) [$package]" $'libown.so (runpath)\n'
    run -0 asneeded tree --format json app
    equal "$(jq -c '[.files[0].libraries[0:2][].package]' <<<"$output")" "[\"$package\",null]"
    run -0 asneeded why app libz
    has "from the package $package"
}

@test "deny advises defer only if the library can be deferred" {
    library libgpu.so.1 "$(says query) __thread int count;"
    library libmid.so 'void query(void); void mid(void) { query(); }' libgpu.so.1 "-Wl,-rpath,$PWD"
    program direct "$(calls query)" libgpu.so.1 "-Wl,-rpath,$PWD"
    program indirect "$(calls mid)" -lmid "-Wl,-rpath,$PWD"
    program data 'extern __thread int count; void query(void); int main(void) { query(); return count; }' \
        libgpu.so.1 "-Wl,-rpath,$PWD"
    rules 'deny libgpu'
    run -1 asneeded check direct
    has 'link the file with "defer libgpu"'
    run -1 asneeded check indirect
    has 'link libmid.so with "defer libgpu"'
    run -1 asneeded check data
    has_no defer
}
