#!/usr/bin/env bats
# Presets as data. tests/slow/presets.bats has them with the real libraries.
load ../helpers

@test "a preset that does not exist is an error that names its place and lists the presets" {
    rules '' 'include optional-metal'
    run -2 asneeded check /bin/true
    has 'asneeded.rules:2:9: "optional-metal" is neither a preset nor a file'
    local file
    for file in "$ROOT"/rules/*.rules; do has " $(basename "$file" .rules)"; done
    run -2 asneeded check --rules /dev/null --rule 'include optional-cdua' /bin/true
    has 'did you mean "optional-cuda"?'
}

@test "a stand-in that does not compile is an error that names the rule and the line" {
    mkdir tree
    library tree/libkit.so 'int kit(void) { return 0; }'
    object main.o "$(calls kit)"
    printf '\nint kit(void) { return undeclared; }\n' >broken.c
    rules '' 'defer libkit else broken.c'
    run -1 asneeded clang main.o -Ltree -lkit -o app
    has asneeded.rules:2 broken.c:2:
    # shellcheck disable=SC2016
    clang main.o -Ltree -lkit -Wl,-rpath,'$ORIGIN' -o tree/app
    cp tree/app before
    run -2 asneeded trim --defer tree
    has asneeded.rules:2 broken.c:2:
    cmp before tree/app
}

@test "a preset that is put beside the installed ones works with no change to the program" {
    mkdir -p usr/bin usr/share/asneeded/rules/optional-kit
    cp "$BUILD/bin/asneeded" usr/bin
    echo 'defer libkit else optional-kit/kit.c' >usr/share/asneeded/rules/optional-kit.rules
    says kit 'no kit' >usr/share/asneeded/rules/optional-kit/kit.c
    library away/libkit.so "$(says kit)"
    object main.o "$(calls kit)"
    rules 'include optional-kit'
    run -2 asneeded clang main.o -Laway -lkit -o app
    usr/bin/asneeded clang main.o -Laway -lkit -o app
    equal "$(./app)" 'no kit'
    equal "$(LD_LIBRARY_PATH=away ./app)" kit
}

@test "a rule can name a preset's stand-in, and the user's own file of that name comes first" {
    library away/libhsa-mock.so 'int hsa_init(void) { return 0; }'
    object main.o 'int hsa_init(void), printf(const char *, ...); int main(void) { printf("%d", hsa_init()); }'
    rules 'defer libhsa-mock at call else optional-rocm/hsa.c'
    asneeded clang main.o -Laway -lhsa-mock -o app
    equal "$(./app)" 4104
    mkdir optional-rocm
    echo 'int hsa_init(void) { return 7; }' >optional-rocm/hsa.c
    asneeded clang main.o -Laway -lhsa-mock -o app
    equal "$(./app)" 7
}

# bats test_tags=long
@test "a stand-in is told the version in the name of the library's real file" {
    object main.o "$(calls kit)"
    echo 'int printf(const char *, ...);
void kit(void) { printf("%d %d %d", ASNEEDED_MAJOR, ASNEEDED_MINOR, ASNEEDED_PATCH); }' >kit.c
    rules 'defer libkit else kit.c'
    local file soname version
    while read -r file soname version; do
        rm -rf away
        library "away/$file" "$(says kit)" "-Wl,-soname,$soname"
        ln -s "$file" away/libdevelopment.so
        asneeded clang main.o -Laway -ldevelopment -o app
        equal "$(./app)" "$version"
    done <<'END'
libkit.so.6.08.42134-9a63ab0 libkit.so.6 6 8 42134
libkit.so.12.9.1.4 libkit.so.12 12 9 1
libkit.so.3 libkit.so.3 3 0 0
libkit.so libkit.so.5 5 0 0
libkit.so libkit.so 0 0 0
END
}

@test "optional-cuda defers every library that no-cuda denies" {
    local name names=(cuda nvidia-encode nvcuvid cudart cublasLt cudnn_graph cufftw cuinj64 cutensorMg nppial nvblas
        nvrtc-builtins nvshmem_host nvToolsExt) libraries=() functions=()
    for name in "${names[@]}"; do
        library "away/lib$name.so.1" "$(says "in_${name//-/_}")"
        libraries+=("away/lib$name.so.1") functions+=("in_${name//-/_}")
    done
    object main.o "$(calls "${functions[@]}")"
    rules 'include no-cuda'
    run -1 asneeded clang main.o "${libraries[@]}" -o app
    equal "$(grep -c '\[denied' <<<"$output")" "${#names[@]}"
    rules 'include no-cuda' 'include optional-cuda'
    asneeded clang main.o "${libraries[@]}" -o app
    equal "$(needed app)" libc.so.6
}

@test "a vendor's list stands for its libraries in any directive, once it has been defined" {
    ordinary
    clang "${ORDINARY[@]}" -o app
    rules 'vendor kit libused for use*' 'vendor kit libidle' 'vendor all @kit libm' 'deny @all'
    run -1 asneeded check app
    has 'needs libused.so' 'needs libidle.so'
    rules 'deny @kit' 'vendor kit libused'
    run -2 asneeded check app
    has 'asneeded.rules:1:6: there is no list @kit'
    local line
    for line in vendor 'vendor kit' 'vendor kit for f' 'vendor kit libused else 1'; do
        run -2 asneeded check --rules /dev/null --rule "$line" app
        has 'write vendor NAME LIB... [for FUNCTION...]'
    done
}

@test "lists that stand for more than a million names are refused" {
    { echo "vendor kit $(seq -f 'lib%g' -s ' ' 2000)" && yes 'deny @kit' | head -n 100000; } >asneeded.rules
    run -2 capped 1024 asneeded check /bin/true
    has 'limit of 1000000'
}

@test "trim leaves a vendor's files unedited and says so, unless a section names one" {
    library tree/libidle.so ''
    library tree/libkit.so.1 "$(says kit)"
    library tree/libkitmaths.so.1 'void kit(void); void maths(void) { kit(); }' tree/libkit.so.1 tree/libidle.so
    program tree/app "$(calls maths)" tree/libkitmaths.so.1 -Wl,-rpath-link,tree
    cp -a tree original
    trim() { asneeded trim --defer --library-path "$1" "$1"; }
    rules 'defer libkit*'
    cp -a tree control
    trim control
    lacks control/libkitmaths.so.1 libkit

    rules 'vendor kit libkit*' 'defer @kit' '[lib*]' 'keep libc'
    run -0 trim tree
    has 'tree/libkit.so.1 and 1 more are not trimmed, because a "vendor" line'
    cmp {original,tree}/libkitmaths.so.1
    lacks tree/app libkitmaths
    equal "$(LD_LIBRARY_PATH=tree tree/app)" kit

    echo '[libkitmaths]' >>asneeded.rules
    trim tree
    lacks tree/libkitmaths.so.1 libkit
}

@test "trim defers two absent libraries at once if vendor lines say which functions are whose" {
    library away/libone.so "$(says one_call)"
    library away/libtwo.so "$(says two_call)"
    program tree/app "$(calls one_call two_call)" -Laway -lone -ltwo
    rules 'vendor kit libone libtwo' 'defer @kit else 0 for *_call'
    run -1 asneeded trim --defer tree
    rules 'vendor kit libone for one_*' 'vendor kit libtwo for two_*' 'defer @kit else 0 for *_call'
    asneeded trim --defer tree
    equal "$(tree/app)" ''
    rm away/libone.so
    equal "$(LD_LIBRARY_PATH=away tree/app)" two_call
}

@test "a vendor's libraries may rebind among themselves once deferred, but not away from another's" {
    library kit/libcommon.so "$(says helper common)"
    library kit/libcore.so "$(says helper core) $(says core)"
    library kit/libsimple.so 'void helper(void); void simple(void) { helper(); }' -Lkit -lcommon "-Wl,-rpath,$PWD/kit"
    object main.o "$(calls simple core)"
    local line=(clang main.o -Lkit -lsimple -lcore "-Wl,-rpath,$PWD/kit" -o app)
    rules 'vendor kit libsimple libcommon' 'defer libsimple libcore'
    run -1 asneeded "${line[@]}"
    has 'helper from libcore.so'
    rules 'vendor kit libsimple libcommon libcore' 'defer libsimple libcore'
    asneeded "${line[@]}"
    equal "$(needed app)" libc.so.6
    ./app
}
