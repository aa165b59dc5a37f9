#!/usr/bin/env bats
# An archive that is named is judged as what it would install. The packagers' own tools make them.
# shellcheck disable=SC2016
load ../helpers
load ../findings
load ../archives

setup() {
    isolate "$BATS_TEST_TMPDIR"
    unset PREFIX CONDA_PREFIX
}

teardown() { equal "$(find "$TMPDIR" -name 'asneeded-*')" ''; }

stage() {
    library lib/usr/lib/libown.so.1 "$(says own)"
    program app/usr/bin/app "$(calls own)" lib/usr/lib/libown.so.1
}

# tar_of FILE PYTHON: `add(name, data, **fields)` adds a member.
tar_of() {
    python3 - "$@" <<'END'
import io, sys, tarfile
with tarfile.open(sys.argv[1], "w") as tar:
    def add(name, data=b"", **fields):
        info = tarfile.TarInfo(name)
        info.size = len(data)
        for key, value in fields.items():
            setattr(info, key, value)
        tar.addfile(info, io.BytesIO(data))
    exec(sys.argv[2])
END
}

# bats test_tags=tools
@test "a .deb or .rpm is overlaid on /, with the others that are named, and findings name the member" {
    stage
    for format in deb rpm; do
        $format app
        $format lib
        run -1 asneeded check app.$format
        has "app.$format/usr/bin/app needs libown.so.1"
        run -0 asneeded check app.$format lib.$format
        has '2 files checked'
        run -1 asneeded check --format json --rule 'include glibc' --rule 'within /opt' lib.$format app.$format
        has_no "$TMPDIR"
        equal "$(jq -r '.findings[] | .file, .chain[0]' <<<"$output" | uniq)" app.$format/usr/bin/app
    done
    equal "$(findings app.deb lib.rpm)" missing:libown.so.1
}

@test "each compression of a .deb or a tar file is read, under any name, and tar files stay apart" {
    stage
    cp -a lib/usr app
    for compression in gzip xz zstd none; do
        deb app -Z$compression
        equal "$(findings --rule 'deny libown' app.deb)" denied:libown.so.1
    done
    for name in app.{tar,tar.gz,tar.bz2,tar.xz,tar.zst} '-é $(x) @.tgz'; do
        tar -C app -caf "./$name" usr
        equal "$(of_findings .file --rule 'deny libown' -- "$name")" "$name/usr/bin/app"
    done
    tar -C app -cf bare.tar usr/bin
    equal "$(of_findings .file app.tar bare.tar)" bare.tar/usr/bin/app
}

@test "a conda package of either format is overlaid on the prefix" {
    library env/lib/libdep.so.1 "$(says dep)"
    program app/bin/app "$(calls dep)" env/lib/libdep.so.1 '-Wl,-rpath,$ORIGIN/../lib'
    conda app
    program app/info/test/helper "$(calls dep)" env/lib/libdep.so.1
    echo '{}' >app/info/index.json
    tar -C app -cjf app.tar.bz2 bin info
    for package in app.conda app.tar.bz2; do
        CONDA_PREFIX="env" run -0 asneeded check --rule 'include conda' $package
        has '1 file checked'
        run -1 asneeded check $package
        has 'there is no conda prefix' "$package/bin/app needs libdep.so.1"
    done
    conda env
    equal "$(findings app.conda env.conda)" ''
}

@test "a wheel stands alone, with the libraries that auditwheel vendors, and without its Python" {
    library w/demo.libs/liblow-1a2b3c4d.so.1 "$(says low)"
    library w/demo/lib/libown.so 'void low(void); void own(void) { low(); }' w/demo.libs/liblow*
    library w/demo.libs/libmid-5e6f7a8b.so.1 'void low(void); void mid(void) { low(); }' w/demo.libs/liblow*
    module() {
        library w/demo-1.data/platlib/demo/é.abi3.so "void mid(void), absent(void), PyErr_Clear(void), _Py_Dealloc(void);
            void PyInit_x(void) { mid(); PyErr_Clear(); _Py_Dealloc(); $1 }" \
            w/demo.libs/libmid* w/demo/lib/libown.so \
            '-Wl,--disable-new-dtags,-rpath,$ORIGIN/../demo.libs:$ORIGIN/lib' "${@:2}"
        wheel manylinux_2_28_x86_64
    }
    module '' -lz
    equal "$(findings --rule 'forbid undefined' "$WHEEL")" ''
    module 'absent();'
    equal "$(of_findings '.symbols[]' --rule 'forbid undefined' "$WHEEL")" absent
    module '' -l:libjson-c.so.5
    equal "$(findings "$WHEEL")" outside:libjson-c.so.5
    equal "$(findings --rule 'system libjson-c' "$WHEEL")" ''
    wheel linux_x86_64
    equal "$(findings "$WHEEL")" ''
}

@test "a wheel's oldest manylinux tag limits glibc and libstdc++, and a rule can raise the limit" {
    library w/random.so 'long getrandom(void *, long, int); long f(void) { return getrandom(0, 0, 0); }'
    readelf -V w/random.so | grep GLIBC_2.25
    for tag in manylinux_2_24 manylinux2014 manylinux1 manylinux_2_28_x86_64.manylinux_2_17; do
        wheel ${tag}_x86_64
        equal "$(findings "$WHEEL")" too-new:libc.so.6
    done
    equal "$(findings --rule 'max-version GLIBC_2.25' "$WHEEL")" ''
    wheel manylinux_2_25_x86_64
    equal "$(findings "$WHEEL" w)" ''
    library w/cxx.so 'void _ZSt28__throw_bad_array_new_lengthv(void); void f(void) { _ZSt28__throw_bad_array_new_lengthv(); }' -lstdc++
    readelf -V w/cxx.so | grep GLIBCXX_3.4.29
    wheel manylinux_2_28_x86_64
    equal "$(findings "$WHEEL")" too-new:libstdc++.so.6
    wheel manylinux_2_34_x86_64
    equal "$(findings "$WHEEL")" ''
}

# bats test_tags=tools
@test "a wheel for musl, or for another processor, is judged too" {
    for pair in musl-gcc:musllinux_1_2_x86_64 aarch64-linux-gnu-gcc:manylinux_2_17_aarch64; do
        COMPILER=${pair%:*} library built/libgone.so "$(says gone)"
        COMPILER=${pair%:*} library w/x.so "$(says x) void gone(void); void f(void) { gone(); }" -Lbuilt -lgone
        wheel "${pair#*:}"
        equal "$(findings "$WHEEL")" missing:libgone.so
    done
}

@test "a baseline of one version of a package holds for the next" {
    stage
    deb app
    asneeded check --format json app.deb >known.json || true
    mv app.deb app_2.deb
    run -0 asneeded check --baseline known.json app_2.deb
    has '1 more in the baseline'
}

# bats test_tags=tools
@test "a damaged archive is status 2, and the other files are still judged" {
    stage
    deb lib
    rpm lib
    conda lib
    tar -czf lib.tar.gz lib
    for name in lib.{deb,rpm,conda,tar.gz}; do
        head -c $(($(stat -c %s "$name") - 300)) "$name" >"cut-$name"
        run -2 asneeded check "cut-$name" lib
        has "cut-$name cannot be unpacked" '1 file checked' '1 could not be judged'
    done
    : >empty.whl
    echo '<html>Not found</html>' >page.whl
    python3 -m zipfile -c hollow.conda page.whl
    run -2 asneeded check empty.whl page.whl hollow.conda
    has 'empty.whl has no members' 'page.whl cannot be unpacked' 'hollow.conda is damaged'
}

# bats test_tags=tools
@test "a package with no files is not damaged, but a stump or a run of zeros is" {
    bsdtar --zstd -cf pkg-meta.tar.zst -T /dev/null
    python3 -m zipfile -c meta.conda pkg-meta.tar.zst
    printf '%s\n' 'Name: meta' 'Version: 1' 'Release: 1' 'Summary: none' 'License: none' '%description' '%files' >meta.spec
    rpmbuild --quiet -bb -D "_topdir $PWD/top" meta.spec
    mv top/RPMS/*/meta-*.rpm meta.rpm
    for name in meta.{conda,rpm}; do
        run -0 asneeded check "$name"
        has "$name holds no program or shared library"
    done
    head -c 1000 meta.rpm >stump.rpm
    head -c 10240 /dev/zero >zeros.whl
    run -2 asneeded check stump.rpm zeros.whl
    has 'stump.rpm has no members' 'zeros.whl has no members'
}

@test "no member is written outside the scratch directory" {
    mkdir outside
    tar_of up.tar 'add("../../../work/outside/up", b"x")'
    tar_of through.tar "add('link', type=tarfile.SYMTYPE, linkname='$PWD/outside'); add('link/through', b'x')"
    tar_of absolute.tar "add('$PWD/outside/absolute', open('/bin/true', 'rb').read())"
    run -2 asneeded check up.tar
    run -2 asneeded check through.tar
    run -0 asneeded check absolute.tar
    has '1 file checked'
    [[ -d outside ]]
    equal "$(ls outside)" ''
}

@test "members that their owner may not read, and devices, stop neither the check nor the removal" {
    tar_of modes.tar 'add("dev/null", type=tarfile.CHRTYPE, devmajor=1, devminor=3)
add("shut", type=tarfile.DIRTYPE, mode=0)
add("shut/app", open("/bin/true", "rb").read(), mode=0o111)'
    unprivileged=()
    ((EUID)) || unprivileged=(setpriv '--bounding-set=-dac_override,-dac_read_search,-mknod')
    run -0 "${unprivileged[@]}" asneeded check modes.tar
    has '1 file checked'
}

@test "an archive past a limit is refused before anything is written" {
    python3 - <<'END'
import gzip, tarfile
huge = tarfile.TarInfo("huge")
huge.size = 33 << 30
open("huge.tar", "wb").write(huge.tobuf() + bytes(1024))
open("many.tar.gz", "wb").write(gzip.compress(tarfile.TarInfo("x").tobuf() * 1000) * 501)
END
    tar_of long.tar 'add("d/" * 2000 + "x")'
    script spy/bsdtar "echo \"\$1\" >>calls; exec $(command -v bsdtar) \"\$@\""
    PATH=$PWD/spy:$PATH run -2 asneeded check huge.tar many.tar.gz long.tar
    has 'huge.tar holds more than the limit of 32 GiB' 'limit of 500000' 'long.tar has a member whose name'
    equal "$(sort -u calls)" -t
}

@test "a signal ends the unpacking, removes the scratch directory, and is the cause of death" {
    tar -cf app.tar -C /bin true
    script slow/bsdtar "$(command -v bsdtar) \"\$@\"; [[ \$1 == -t ]] || { echo \$\$ >started; exec sleep 30; }"
    for signal in TERM HUP; do
        PATH=$PWD/slow:$PATH asneeded check app.tar 3>&- &
        wait_for started
        [[ $(find "$TMPDIR" -name true) ]]
        kill -$signal $!
        status=0
        wait $! || status=$?
        equal "$(kill -l $status)" $signal
        equal "$(ls "$TMPDIR")" ''
        rm started
    done
}

@test "without bsdtar or a scratch directory, check says which it lacks" {
    tar -cf app.tar -C /bin true
    run -2 env PATH="$BUILD/bin" asneeded check app.tar
    has 'without bsdtar; install libarchive-tools'
    run -2 env TMPDIR="$PWD/absent" asneeded check app.tar
    has "cannot make a scratch directory in $PWD/absent"
}

@test "an archive that its installer refuses is not passed, though bsdtar would unpack it" {
    stage
    cp /bin/true good
    tar -cf header.tar good app/usr/bin/app
    printf X | dd of=header.tar bs=1 seek=$((512 + ($(stat -c %s good) + 511) / 512 * 512)) conv=notrunc status=none
    run -2 tar -tf header.tar
    tar -czf checksum.tar.gz good
    printf XXXX | dd of=checksum.tar.gz bs=1 seek=$(($(stat -c %s checksum.tar.gz) - 8)) conv=notrunc status=none
    run -2 tar -tzf checksum.tar.gz
    mkdir w && cp good w
    wheel linux_x86_64
    run -0 asneeded check "$WHEEL"
    truncate -s -30 "$WHEEL"
    run ! unzip -tq "$WHEEL"
    for name in header.tar checksum.tar.gz "$WHEEL"; do
        bsdtar -tf "$name"
        run -2 asneeded check "$name"
        has "$name cannot be unpacked"
    done
}

# format_6 FILE: gives an rpm the lead and the payload of format 6, whose entries have only a number.
format_6() {
    python3 - "$1" <<'END'
import gzip, struct, sys
data = bytearray(open(sys.argv[1], "rb").read())
def after_header(at): return at + 16 + 16 * struct.unpack_from(">I", data, at + 8)[0] + struct.unpack_from(">I", data, at + 12)[0]
start = after_header((after_header(96) + 7) // 8 * 8)
cpio, stripped, at, index = gzip.decompress(data[start:]), b"", 0, 0
while True:
    size, name = int(cpio[at + 54:at + 62], 16), int(cpio[at + 94:at + 102], 16)
    if cpio[at + 110:].startswith(b"TRAILER!!!"):
        break
    body = (at + 110 + name + 3) // 4 * 4
    at = (body + size + 3) // 4 * 4
    stripped += b"07070X%08x\0\0" % index + cpio[body:at]
    index += 1
data[4] = 4
open(sys.argv[1], "wb").write(data[:start] + gzip.compress(stripped + cpio[at:]))
END
}

# bats test_tags=tools
@test "rpm's format 6 is read through rpm2archive, and is named as the cause without it" {
    stage
    rpm app
    format_6 app.rpm
    run ! bsdtar -tf app.rpm
    equal "$(of_findings '.file, .library' app.rpm)" 'app.rpm/usr/bin/app libown.so.1'
    mkdir few && ln -s "$(command -v bsdtar)" few
    run -2 env PATH="$BUILD/bin:$PWD/few" asneeded check app.rpm
    has "rpm's format 6" rpm2archive
}

@test "a conda package's placeholder becomes the prefix, by paths.json or by has_prefix" {
    hold=/build/_h_env$(printf '_placehold%.0s' {1..24})
    library app/lib/libown.so.1 "$(says own)"
    library env/lib/deep/libdep.so.1 "$(says dep)"
    program app/bin/app "$(calls own dep)" app/lib/libown.so.1 env/lib/deep/libdep.so.1 "-Wl,-rpath,$hold/lib:$hold/lib/deep"
    mkdir app/info
    echo '{}' >app/info/index.json
    export PREFIX=$PWD/env
    conda app
    equal "$(findings app.conda)" 'missing:libown.so.1 missing:libdep.so.1'
    echo "$hold binary bin/app" >app/info/has_prefix
    tar -C app -cjf app.tar.bz2 info bin lib
    equal "$(findings --rule 'include conda' app.tar.bz2)" ''

    # A path that leads out of the package is not edited.
    cp app/bin/app outside
    jq -n --arg hold "$hold" --arg out "../../../work/outside" \
        '{paths: [("bin/app", $out) | {_path: ., file_mode: "binary", prefix_placeholder: $hold}]}' >app/info/paths.json
    rm app/info/has_prefix
    conda app
    equal "$(findings --rule 'include conda' app.conda)" ''
    cmp app/bin/app outside
    PREFIX='' run -1 asneeded check app.conda
    has 'needs libdep.so.1' '$PREFIX/lib/deep'
    has_no libown "$TMPDIR"
}

@test "a conda package is held to its __glibc bound, and may need NVIDIA's driver" {
    library driver/libcuda.so.1 ''
    library app/lib/libx.so 'long getrandom(void *, long, int); long f(void) { return getrandom(0, 0, 0); }' driver/libcuda.so.1
    mkdir app/info
    for pair in 2.17:too-new:libc.so.6 2.28:; do
        echo "{\"depends\": [\"__glibc >=${pair%%:*},<3.0.a0\"]}" >app/info/index.json
        conda app
        equal "$(findings app.conda)" "${pair#*:}"
    done
}

@test "tree, why and diff look into an archive, or at one member" {
    program old/bin/app 'int main(void) {}'
    library new/lib/libown.so.1 'char *zlibVersion(void); void own(void) { zlibVersion(); }' -lz
    program new/bin/app "$(calls own)" new/lib/libown.so.1 '-Wl,-rpath,$ORIGIN/../lib'
    new='a "new".tar.gz'
    tar -C old -czf old.tar.gz bin
    tar -C new -czf "$new" bin lib
    for format in text json dot list; do
        run -0 asneeded tree --format $format "$new"
        has .tar.gz/lib/libown.so.1 libz.so.1
        has_no "$TMPDIR"
    done
    equal "$(asneeded tree --format json "$new" | jq -r '.files[].file')" "$new/bin/app"$'\n'"$new/lib/libown.so.1"
    equal "$(asneeded tree --format json "$new/bin/app" | jq -r '.files[].file')" "$new/bin/app"
    run -0 asneeded why "$new" libz
    has "$new/bin/app -> libown.so.1 -> libz.so.1" "$new/lib/libown.so.1 -> libz.so.1" 'uses zlibVersion'
    run -1 asneeded diff old.tar.gz "$new"
    has '+ libown.so.1' 'lib/libown.so.1 (added)'
    run -0 asneeded diff new "$new"
    run -2 asneeded tree "$new/bin/absent"
    has "$new/bin/absent cannot be read"
}
