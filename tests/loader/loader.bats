#!/usr/bin/env bats
# Each rule of the loaders, with a real run as the judge. Every copy of libx.so prints its directory.
# shellcheck disable=SC2016
load ../helpers

OLD=-Wl,--disable-new-dtags
NEW=-Wl,--enable-new-dtags

copies() {
    local dir
    for dir; do library "$dir/libx.so" "$(says x "$dir")"; done
}

# app needs libx.so, directly or through mid/libmid.so.
direct() { program "${APP:-app}" "$(calls x)" -Wl,--no-as-needed -Lbuilt -lx "$@"; }
middle() { library mid/libmid.so 'void x(void); void mid(void) { x(); }' -Wl,--no-as-needed -Lbuilt -lx "$@"; }
indirect() { program app "$(calls mid)" -Wl,--no-as-needed -Lmid -lmid -Wl,-rpath-link,built "$@"; }

# loads DIR|nothing: the run and asneeded must both say so.
loads() {
    local app=${APP:-./app} options=(--library-path "${LIBRARY_DIRS:-}")
    run env -i ${LIBRARY_DIRS:+"LD_LIBRARY_PATH=$LIBRARY_DIRS"} sh -c '"$0" 2>/dev/null || echo nothing' "$app"
    equal "$COMPILER: $output" "$COMPILER: $1"
    if [[ $1 == nothing ]]; then
        run -1 asneeded check "${options[@]}" "$app"
        has '[missing'
    else
        asneeded check "${options[@]}" --rule 'forbid undefined' "$app"
        run -0 asneeded tree "${options[@]}" --format json "$app"
        [[ $(jq -r '[.files[0].libraries[] | select(.name | endswith("libx.so"))][0].path' <<<"$output") -ef $1/libx.so ]] ||
            fail "$COMPILER: not from $1" "$output"
    fi
}

# Runs the function `scenario` for each C library. It calls `expect GLIBC MUSL`.
on_both() {
    for COMPILER in clang musl-gcc; do
        isolate "$BATS_TEST_TMPDIR/$COMPILER"
        copies built
        scenario
    done
}

expect() { if [[ $COMPILER == clang ]]; then loads "$1"; else loads "${2:-$1}"; fi; }

# Sets the value of the first dynamic entry with tag $2 to the tag $3.
retag() {
    python3 - "$@" <<'END'
import struct, subprocess, sys
path, old, new = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
at = int(subprocess.check_output(["readelf", "-d", path]).split()[4], 16)
data = bytearray(open(path, "rb").read())
while struct.unpack_from("<q", data, at)[0] != old:
    at += 16
struct.pack_into("<q", data, at, new)
open(path, "wb").write(data)
END
}

@test "RPATH, the library path and RUNPATH come in each loader's order" {
    scenario() {
        copies own env
        direct "$OLD,-rpath,$PWD/own"
        LIBRARY_DIRS=$PWD/env expect own env
        direct "$NEW,-rpath,$PWD/own"
        LIBRARY_DIRS=$PWD/env expect env
        expect own
    }
    on_both
}

@test "a helper that loads only with LD_LIBRARY_PATH is missing" {
    scenario() {
        direct
        LIBRARY_DIRS=$PWD/built expect built
        LD_LIBRARY_PATH=$PWD/built expect nothing
    }
    on_both
}

@test "RPATH is inherited; RUNPATH is only by musl, and to glibc it hides every RPATH" {
    scenario() {
        copies top
        middle
        indirect "$OLD,-rpath,$PWD/mid:$PWD/top"
        expect top
        indirect "$NEW,-rpath,$PWD/mid:$PWD/top"
        expect nothing top
        middle "$NEW,-rpath,/nowhere"
        indirect "$OLD,-rpath,$PWD/mid:$PWD/top"
        expect nothing top
    }
    on_both
}

@test "an object with both tags has no RPATH" {
    scenario() {
        copies old
        direct "$NEW,-rpath,/nowhere" "-Wl,-soname,$PWD/old"
        retag app 14 15
        expect nothing
    }
    on_both
}

@test "loading is breadth first, and a loaded name is not searched for again" {
    scenario() {
        copies top own
        middle "$OLD,-rpath,$PWD/own"
        indirect -Lbuilt -lx "$NEW,-rpath,$PWD/mid:$PWD/top"
        expect top
    }
    on_both
}

@test "glibc reuses a library by its SONAME, and musl does not" {
    scenario() {
        copies own
        middle "$OLD,-rpath,$PWD/own"
        library top/libalias.so "$(says x top)"
        indirect -Ltop -lalias "$NEW,-rpath,$PWD/mid:$PWD/top"
        library top/libalias.so "$(says x top)" -Wl,-soname,libx.so
        rm own/libx.so
        if [[ $COMPILER == clang ]]; then
            equal "$(./app)" top
            asneeded check app
        else
            loads nothing
        fi
    }
    on_both
}

@test "a name with a slash is opened directly" {
    scenario() {
        copies other
        library built/libx.so "$(says x built)" "-Wl,-soname,$PWD/built/libx.so"
        direct "-Wl,-rpath,$PWD/other"
        expect built
        mv built moved
        expect nothing
    }
    on_both
}

@test "\$ORIGIN is a program's real directory, and the directory a library was found in" {
    scenario() {
        copies real/lib link/lib
        APP=real/app direct '-Wl,-rpath,${ORIGIN}/lib'
        ln -s ../real/app link/app
        APP=link/app expect real/lib
        middle '-Wl,-rpath,$ORIGIN/lib'
        indirect "-Wl,-rpath,$PWD/link"
        mv mid/libmid.so real
        ln -s ../real/libmid.so link
        expect link/lib
    }
    on_both
}

@test "glibc expands \$LIB and \$PLATFORM, and musl discards the whole path" {
    scenario() {
        copies plain lib lib64 lib/x86_64-linux-gnu
        direct "-Wl,-rpath,$PWD/\$LIB:$PWD/plain"
        expect lib/x86_64-linux-gnu nothing
        platform=$(/lib64/ld-linux-x86-64.so.2 --list-diagnostics | sed -n 's/^dl_platform="\(.*\)"/\1/p')
        copies "p/$platform"
        direct "-Wl,-rpath,$PWD/p/\$PLATFORM"
        expect "p/$platform" nothing
    }
    on_both
}

@test "an empty element is the working directory to glibc, but no verdict depends on that" {
    scenario() {
        copies .
        direct -Wl,-rpath,/nowhere
        patchelf --set-rpath /nowhere: app
        equal "$(./app 2>/dev/null || echo nothing)" "$([[ $COMPILER == clang ]] && echo . || echo nothing)"
        here=$(asneeded check "$PWD/app"; echo "status $?")
        [[ $here == *'[missing'*'status 1' ]]
        equal "$(cd built && asneeded check "$OLDPWD/app"; echo "status $?")" "$here"
        patchelf --set-rpath '' app
        expect nothing
    }
    on_both
}

@test "a dangling symlink is passed over, another class only by glibc, and anything else is fatal" {
    scenario() {
        copies good
        mkdir first
        direct "-Wl,-rpath,$PWD/first:$PWD/good"
        ln -s gone first/libx.so
        expect good
        rm first/libx.so
        COMPILER=clang library first/libx.so 'int x;' -m32 -nostdlib
        expect good nothing
        for content in 'INPUT(libx.so.1)' ''; do
            printf %s "$content" >first/libx.so
            expect nothing
        done
        rm first/libx.so
        mkdir first/libx.so
        expect nothing
        has 'gives up at'
    }
    on_both
}

@test "a symlink loop ends one list for glibc, and the whole search for musl" {
    scenario() {
        copies second third
        mkdir -p first/glibc-hwcaps/x86-64-v2
        direct "$OLD" "-Wl,-rpath,$PWD/first:$PWD/second"
        ln -s libx.so first/glibc-hwcaps/x86-64-v2/libx.so
        expect second
        ln -s libx.so first/libx.so
        expect nothing
        has 'first/libx.so, which is a symlink loop'
        direct "$NEW" "-Wl,-rpath,$PWD/third"
        LIBRARY_DIRS=$PWD/first:$PWD/second expect third nothing
        middle "$OLD" "-Wl,-rpath,$PWD/first:$PWD/second"
        indirect "$OLD" "-Wl,-rpath,$PWD/mid:$PWD/third"
        expect third nothing
    }
    on_both
}

@test "glibc tries the hwcaps directories that this processor supports" {
    scenario() {
        copies lib lib/glibc-hwcaps/x86-64-v{2,3,4}
        direct "-Wl,-rpath,$PWD/lib"
        best=$(/lib64/ld-linux-x86-64.so.2 --help | awk '/x86-64-v.*supported/ { print $1; exit }')
        expect "lib/glibc-hwcaps/$best" lib
        rm -r lib/glibc-hwcaps
        copies lib/tls
        loads "$(./app)"
    }
    on_both
}

@test "DF_1_NODEFLIB hides the default directories from glibc" {
    COMPILER=clang
    copies built
    direct "-Wl,-rpath,$PWD/built" -Wl,-z,nodefaultlib
    loads nothing
    direct "-Wl,-rpath,$PWD/built:/lib/x86_64-linux-gnu" -Wl,-z,nodefaultlib
    loads built
}

@test "a filter's filtee comes first and must exist, and an auxiliary one need not" {
    COMPILER=clang
    library lib/libfiltee.so "$(says x filtee)"
    for kind in filter auxiliary; do
        library built/libx.so "$(says x built)" "-Wl,--$kind=libfiltee.so,-rpath,$PWD/lib"
        direct "-Wl,-rpath,$PWD/built"
        equal "$(./app)" filtee
        run -0 asneeded why app libfiltee
        has 'app uses x'
        mv lib gone
        if [[ $kind == filter ]]; then loads nothing; else loads built; fi
        mv gone lib
    done
}

@test "to musl, libm and libpthread are libc" {
    COMPILER=musl-gcc
    copies built
    direct "-Wl,-rpath,$PWD/built"
    patchelf --add-needed libm.so.6 --add-needed libpthread.so.0 app
    loads built
    equal "$(asneeded tree --format json app | jq '.files[0].libraries | length')" 2
}

@test "musl reads its path file beside its loader" {
    COMPILER=musl-gcc
    copies built listed
    mkdir -p musl/{lib,etc}
    cp /lib/ld-musl-x86_64.so.1 musl/lib
    direct "-Wl,--dynamic-linker=$PWD/musl/lib/ld-musl-x86_64.so.1"
    loads nothing
    echo "/nowhere:$PWD/listed" >musl/etc/ld-musl-x86_64.path
    loads listed
}

@test "a missing interpreter is missing" {
    scenario() {
        direct "-Wl,-rpath,$PWD/built" -Wl,--dynamic-linker=/lib/ld-gone.so.1
        expect nothing
        has ld-gone
    }
    on_both
}

@test "undefined agrees with the loader on versions, weak symbols and copy relocations" {
    agree() {
        run env LD_BIND_NOW=1 sh -c './app || exit 1'
        equal "$status" "$1"
        run "-$1" asneeded check --rule 'forbid undefined' app
    }
    echo 'V1 { x; data; };' >v1.map
    echo 'V2 { x; data; };' >v2.map
    library libv.so 'int data; void x(void) {}' -Wl,--version-script=v1.map
    program app 'extern int data; void x(void); __attribute__((weak)) void w(void);
int main(void) { x(); if (w) w(); return data; }' -fno-pic -no-pie -lv "-Wl,-rpath,$PWD"
    agree 0
    library libv.so 'int data; void x(void) {}' -Wl,--version-script=v2.map
    agree 1
    has x@V1
    library libv.so 'void x(void) {}' -Wl,--version-script=v1.map
    agree 1
    has data@V1
}

@test "a library for another operating system stops glibc, and not musl" {
    scenario() {
        copies first good
        direct "-Wl,-rpath,$PWD/first:$PWD/good"
        printf '\x03' | dd of=first/libx.so bs=1 seek=7 conv=notrunc status=none
        expect first
        printf '\x09' | dd of=first/libx.so bs=1 seek=7 conv=notrunc status=none
        expect nothing first
        [[ $COMPILER != clang ]] || has 'another operating system'
    }
    on_both
}

@test "an auditor is loaded with all that it needs, lends no symbol, and may be absent" {
    COMPILER=clang
    copies built
    library libaudit_it.so "$(says x auditor)"' long write(int, const void *, unsigned long);
        unsigned la_version(unsigned v) { write(1, "seen\n", 5); return v; }' -lz
    direct "-Wl,-rpath,$PWD/built,--audit,$PWD/libaudit_it.so"
    equal "$(./app | xargs)" 'seen built'
    run -1 asneeded check --rule 'deny libz' app
    has "app -> $PWD/libaudit_it.so -> libz.so.1"
    run -1 asneeded check --rule 'include glibc' --rule 'within built' app
    has 'libaudit_it.so from outside'
    run -0 asneeded tree app
    has 'as an auditor'
    asneeded cost app
    library built/libx.so 'int other;'
    run -127 ./app
    run -1 asneeded check --rule 'forbid undefined' app
    copies built
    rm libaudit_it.so
    loads built
}

@test "for every dynamic program in /usr/bin, tree names the loader's files in the loader's order" {
    python3 - <<'END'
import glob, json, os, re, subprocess
files = sorted({os.path.realpath(p) for p in glob.glob("/usr/bin/*")})
files = [p for p in files if os.path.isfile(p) and os.access(p, os.R_OK) and open(p, "rb").read(4) == b"\x7fELF"]
compared = 0
for entry in json.loads(subprocess.check_output(["asneeded", "tree", "--format", "json", *files]))["files"]:
    listing = subprocess.run(["/lib64/ld-linux-x86-64.so.2", "--list", entry["file"]], capture_output=True, text=True, env={})
    real = re.findall(r"(/\S+) \(0x", listing.stdout)
    ours = [library["path"] for library in entry["libraries"]]
    if listing.returncode:
        assert not ours or None in ours, entry["file"]
    else:
        assert [os.path.realpath(p) for p in ours] == [os.path.realpath(p) for p in real], (entry["file"], ours, real)
        compared += bool(real)
assert compared > 100
END
}
