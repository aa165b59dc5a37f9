#!/usr/bin/env bats
# A plugin takes symbols from the process that loads it. Each host here really loads its plugin.
# shellcheck disable=SC2016
load ../helpers
load ../findings

setup() {
    isolate "$BATS_TEST_TMPDIR"
    rules 'forbid undefined'
}

# host FILE [FLAGS...]: exports `service`, loads each argument, and calls the last one's `run`.
host() {
    program "$1" "#include <dlfcn.h>
$(says service)
int main(int n, char **paths) {
    void *plugin = 0;
    for (int i = 1; i < n; i++)
        if (!(plugin = dlopen(paths[i], RTLD_NOW | RTLD_GLOBAL))) return 1;
    ((void (*)(void))dlsym(plugin, \"run\"))();
}" -rdynamic "${@:2}"
}

# plugin FILE FUNCTION...
plugin() { library "$1" "$(calls "${@:2}" | sed 's/int main/int run/')"; }

@test "a program in the tree that exports all that a plugin lacks is its host, and why says so" {
    host tree/bin/editor
    plugin tree/lib/editor/spell.so service
    equal "$(tree/bin/editor tree/lib/editor/spell.so)" service
    equal "$(findings tree)" ''
    equal "$(findings tree/lib)" undefined:null
    run -0 asneeded why tree/lib/editor/spell.so tree/bin/editor
    has 'tree/bin/editor is its host' 'lacks: service'
    plugin tree/lib/editor/spell.so service absent
    run -1 tree/bin/editor tree/lib/editor/spell.so
    equal "$(findings tree)" undefined:null
    run -0 asneeded why tree/lib/editor/spell.so tree/bin/editor
    has_no host
}

@test "a plugin may also lean on a fellow plugin of the same host" {
    host tree/bin/shell
    library tree/modules/zle.so 'void service(void); void edit(void) { service(); }'
    plugin tree/modules/complist.so service edit
    run -1 tree/bin/shell tree/modules/complist.so
    tree/bin/shell tree/modules/{zle,complist}.so
    equal "$(findings tree)" ''
    library tree/modules/zle.so "$(says edit)"
    equal "$(of_findings .file tree)" tree/modules/complist.so
}

@test "an underlinked library has no host" {
    host tree/bin/editor
    plugin tree/lib/libpublic.so.1 service
    equal "$(of_findings .file tree)" tree/lib/libpublic.so.1
    rm tree/lib/libpublic.so.1
    library tree/lib/libmaths.so "$(says cosine)"
    plugin tree/lib/editor/forgot-maths.so cosine
    equal "$(of_findings .file tree)" tree/lib/editor/forgot-maths.so
}

@test "a private library may call into the program that needs it, and an ordinary one may not" {
    for dir in private lib; do
        plugin $dir/$dir/libpart.so service
        program $dir/bin/editor "$(says service) $(calls run)" $dir/$dir/libpart.so "-Wl,-rpath,$PWD/$dir/$dir"
        equal "$($dir/bin/editor)" service
    done
    equal "$(of_findings .file private lib)" lib/lib/libpart.so
}

@test "in a build directory, a library that forgot a -l is no plugin of a library that calls dlopen" {
    library build/core/libcore.so "#include <dlfcn.h>
$(says service) void *load(const char *path) { return dlopen(path, RTLD_NOW); }"
    for dir in core other; do
        plugin build/$dir/libforgot.so.1 service
        run -1 program app "$(calls run)" build/$dir/libforgot.so.1
        equal "$(of_findings .file build)" build/$dir/libforgot.so.1
        rm build/$dir/libforgot.so.1
    done
    plugin build/core/modules/libmodule.so.0 service
    plugin build/other/module.so service
    equal "$(findings build)" ''
}

@test "a library that a module needs and cannot find is missing, and is not its host" {
    host tree/bin/editor
    library tree/lib/libdb.so "#include <dlfcn.h>
$(says query) void *load(const char *path) { return dlopen(path, RTLD_NOW); }"
    library tree/lib/editor/db.so 'void query(void); void run(void) { query(); }' -Ltree/lib -ldb
    run -1 tree/bin/editor tree/lib/editor/db.so
    equal "$(findings tree)" missing:libdb.so
    equal "$(findings --rule '[db.so]' --rule 'host libdb.so' tree)" ''
}

@test "a Python module is judged inside its prefix's Python, with that one's run path" {
    host env/bin/python3.13 '-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib'
    library env/lib/libhelper.so "$(says helper)"
    site=env/lib/python3.13/site-packages
    library $site/m/fast.cpython-313-x86_64-linux-gnu.so \
        'void service(void), helper(void); void run(void) { service(); helper(); }' -Lenv/lib -lhelper
    plugin $site/m/untagged.so service
    equal "$(env/bin/python3.13 $site/m/fast.*.so | xargs)" 'service helper'
    equal "$(findings $site)" ''
    run -0 asneeded why $site/m/untagged.so libc
    has 'env/bin/python3.13 is its host'
    plugin $site/m/broken.abi3.so service absent
    equal "$(of_findings '.symbols[]' $site)" absent
    rm env/bin/python3.13 $site/m/{broken,untagged}*
    equal "$(findings $site)" missing:libhelper.so
}

# python FILE: opens each argument as Python does, and calls the last one's `run`.
python() {
    program "$1" "#include <dlfcn.h>
$(says service)
int main(int n, char **paths) {
    void *module = 0;
    for (int i = 1; i < n; i++)
        if (!(module = dlopen(paths[i], RTLD_NOW | RTLD_LOCAL))) return 1;
    return ((int (*)(void))dlsym(module, \"run\"))();
}" -rdynamic
}

@test "a plugin does not see a host library that came with a Python module, until it is linked with it" {
    python env/bin/python3.13
    library env/lib/libcomm.so "#include <dlfcn.h>
$(says comm) int load(void) { return !dlopen(\"$PWD/env/lib/comm/shm.so\", RTLD_NOW); }"
    plugin env/lib/comm/shm.so comm
    equal "$(findings env)" ''
    module=env/lib/python3.13/comm.abi3.so
    library $module 'int load(void); int run(void) { return load(); }' -Lenv/lib -lcomm "-Wl,-rpath,$PWD/env/lib"
    run -1 env/bin/python3.13 $module
    for rule in '' 'host libcomm.so'; do
        run -1 asneeded check --rule '[shm]' --rule "$rule" env
        has 'shm.so refers to comm' "opened $module with RTLD_LOCAL" 'link it with libcomm.so'
    done
    program env/bin/tool 'int load(void); int main(void) { return load(); }' -Lenv/lib -lcomm "-Wl,-rpath,$PWD/env/lib"
    env/bin/tool
    run -0 asneeded check env
    has warning 'it works in env/bin/tool'
    rm env/bin/tool

    library $module "#include <dlfcn.h>
int load(void); int run(void) { dlopen(\"libcomm.so\", RTLD_NOW | RTLD_GLOBAL); return load(); }" -Lenv/lib -lcomm "-Wl,-rpath,$PWD/env/lib"
    env/bin/python3.13 $module
    equal "$(of_findings .severity env)" warning

    library $module 'int load(void); int run(void) { return load(); }' -Lenv/lib -lcomm "-Wl,-rpath,$PWD/env/lib"
    library env/lib/comm/shm.so 'void comm(void); void run(void) { comm(); }' -Lenv/lib -lcomm "-Wl,-rpath,$PWD/env/lib"
    env/bin/python3.13 $module
    equal "$(findings env)$(findings --rule '[shm]' --rule 'host libcomm.so' env)" ''
}

@test "a Python module may not lean on another" {
    python env/bin/python3.13
    site=env/lib/python3.13
    library $site/base.so 'void service(void); void base(void) { service(); }'
    plugin $site/leaning.so service base
    run -1 env/bin/python3.13 $site/{base,leaning}.so
    equal "$(of_findings .file env)" $site/leaning.so
}

# bats test_tags=tools
@test "Debian's plugins of Perl, zsh and Python are clean once their hosts are among the paths" {
    lib=/usr/lib/$(gcc -print-multiarch)
    for pair in "$lib/perl-base:/usr/bin/perl" "$lib/zsh:/usr/bin/zsh"; do
        run -1 asneeded check "${pair%:*}"
        equal "$(findings --rule 'tolerate missing' "${pair%:*}" "${pair#*:}")" ''
    done
    equal "$(findings /usr/lib/python3.*/lib-dynload)" ''
}

@test "host follows symlinks, to the host and from the plugin" {
    host tree/bin/editor-9.1
    ln -s editor-9.1 tree/bin/editor
    plugin tree/a/b/c/d/spell.so service
    equal "$(findings --rule '[spell]' --rule 'host editor' tree)" ''
    plugin tree/bin/plugins/spell.so service
    mkdir -p far/a/b/c
    ln -s "$PWD/tree/bin/plugins/spell.so" far/a/b/c
    equal "$(findings --rule 'host editor' far)" ''
    rm tree/bin/editor
    run -2 asneeded check --rule '[spell]' --rule 'host editor' tree
}

@test "include conda takes PREFIX, else CONDA_PREFIX, and a relative one from the working directory" {
    unset PREFIX CONDA_PREFIX
    library env/lib/libfoo.so "$(says foo)"
    program env/bin/app "$(calls foo)" -Lenv/lib -lfoo '-Wl,-rpath,$ORIGIN/../lib'
    mkdir other
    rules 'include conda'
    equal "$(CONDA_PREFIX=$PWD/env findings env)$(PREFIX=env/ findings env)$(CONDA_PREFIX=./env findings env)" ''
    equal "$(PREFIX=other CONDA_PREFIX=$PWD/env findings env)" outside:libfoo.so
    run -2 asneeded check env
    has 'PREFIX is not set, and nor is CONDA_PREFIX'
}
