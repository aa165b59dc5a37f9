#!/usr/bin/env bats
# Past each stated limit the answer is quick and clear. `capped` bounds memory and time.
load ../helpers

@test "a closure past its size is not judged" {
    library libwide.so 'int x;'
    mapfile -t options < <(seq -f '--add-needed'$'\n''lib%.0f.so' 10100)
    patchelf "${options[@]}" libwide.so
    run -2 capped 256 asneeded check libwide.so
    has 'limit of 10000'
}

@test "files that are not ELF take no memory, however many there are" {
    mkdir tree
    (cd tree && seq -f 'a-file-of-text-with-a-long-name-%0100.0f.txt' 60000 | xargs touch)
    cp /bin/true tree
    run -0 capped 16 asneeded check tree
    has '1 file checked'
}

@test "a tree whose symbols do not fit in memory together is judged whole" {
    mkdir tree
    seq -f 'int a_variable_%0200.0f;' 10000 >many.c
    library libmany.so 'void lacking(void); void f(void) { lacking(); }' many.c -s
    for n in {1..80}; do cp libmany.so "tree/lib$n.so"; done
    run -1 capped 160 env MALLOC_ARENA_MAX=1 asneeded check --rule 'forbid undefined' tree
    has '80 files checked: 80 errors'
}
