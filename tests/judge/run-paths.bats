#!/usr/bin/env bats
# Run paths that depend on the working directory.
load ../helpers
load ../findings

@test "a run path entry that is empty, relative or a directory of stubs is a warning" {
    # shellcheck disable=SC2016
    for entry in '$ORIGIN/../lib' '${ORIGIN}' /opt/stubs/lib; do
        program app 'int main(void) {}' "-Wl,-rpath,$entry"
        equal "$(findings app)" ''
    done
    # shellcheck disable=SC2016
    for entry in /opt: lib . '$LIB' '$ORIGINAL' /cuda/lib64/stubs/ '$ORIGIN/stubs'; do
        program app 'int main(void) {}' "-Wl,-rpath,$entry"
        equal "$entry $(of_findings '"\(.fault):\(.severity)"' app)" "$entry unsafe-rpath:warning"
    done
    run -1 asneeded check --rule 'forbid unsafe-rpath' app
    equal "$(findings --rule 'tolerate unsafe-rpath' app)" ''
}

@test "a library that is found from one working directory only is missing from all" {
    library lib/libx.so "$(says x)"
    program by-run-path "$(calls x)" -Llib -lx -Wl,-rpath,lib
    library lib/liby.so "$(says x)" -Wl,-soname,lib/liby.so
    program by-name "$(calls x)" lib/liby.so
    for app in "$PWD/by-run-path" "$PWD/by-name"; do
        equal "$("$app")" x
        run -127 env -C lib "$app"
        run -1 asneeded check "$app"
        here=$output
        run -1 env -C lib asneeded check "$app"
        equal "$output" "$here"
    done
}
