#!/usr/bin/env bats
# tree and why name the files that the loader opens.
# shellcheck disable=SC2016
load ../helpers

@test "a plugin is shown inside its host, which has loaded another copy of its library" {
    library env/lib/librt2.so.6 "$(says runtime prefix)"
    library system/librt2.so.6 "$(says runtime system)"
    library env/lib/libhostonly.so ''
    program env/bin/python3.11 'void *dlopen(const char *, int); int main(int count, char **words) { return !dlopen(words[1], 2); }' \
        env/lib/libhostonly.so '-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib'
    module=env/lib/python3.11/site-packages/ext.cpython-311-x86_64-linux-gnu.so
    library $module 'void runtime(void); __attribute__((constructor)) void up(void) { runtime(); }' system/librt2.so.6
    cp $module plugin.so
    equal "$(LD_LIBRARY_PATH=system env/bin/python3.11 $module)" prefix

    # loads FILE ARGUMENT...
    loads() {
        [[ $(asneeded tree --format json --library-path system "${@:2}" | jq -r '.files[0].libraries[] | select(.name == "librt2.so.6").path') -ef $1 ]]
        [[ $(asneeded why --format json --library-path system "${@:2}" librt2 | jq -r '.libraries[0].path') -ef $1 ]]
    }
    loads env/lib/librt2.so.6 $module
    loads system/librt2.so.6 plugin.so
    loads env/lib/librt2.so.6 --rule 'host env/bin/python3.11' plugin.so
    for format in text dot list; do
        run -0 asneeded tree --format $format $module
        has librt2.so.6
        has_no libhostonly
    done
    run -0 asneeded why $module libhostonly
    has 'does not load' 'python3.11 is its host'
}

@test "the list has each library that ldd has, once, and warns of one that is not found" {
    equal "$(asneeded tree --format list /usr/bin/readelf /usr/bin/readelf | sort)" "$(ldd /usr/bin/readelf | grep -oP '/\S+' | sort)"
    library gone/libgone.so ''
    program app 'int main(void) {}' gone/libgone.so
    run -0 --separate-stderr asneeded tree --format list app
    has_no libgone
    # shellcheck disable=SC2154
    [[ $stderr == *'libgone.so is not found'* ]]
}

@test "a rules file that cannot be read stops tree only if it was named" {
    rules 'nonsense'
    run -0 asneeded tree /bin/true
    has 'warning: ' libc.so.6
    run -2 asneeded tree --rules asneeded.rules /bin/true
}
