#!/usr/bin/env bats
# What this glibc defines, and the one that max-version promises does not.
load ../helpers
load ../findings

# as_if_old FUNCTION [FLAGS...]: libuser.so calls it, and is linked with a libc that lacks it.
as_if_old() {
    library old/libc.so.6 '' -nostdlib
    library libuser.so "void $1(void); void f(void) { $1(); }" -nostdlib old/libc.so.6 "${@:2}"
    rules 'forbid undefined' 'max-version GLIBC_2.17'
}

@test "a function that has moved into libc needs its old library, and that ends the finding" {
    for pair in dlopen:dl.so.2 pthread_create:pthread.so.0 pthread_sigmask:pthread.so.0 sem_wait:pthread.so.0 \
        shm_open:rt.so.1 openpty:util.so.1; do
        function=${pair%:*} home=${pair#*:}
        as_if_old "$function"
        run -1 asneeded check libuser.so
        has "refers to $function, which nothing defines under GLIBC_2.17" "link it with -l${home%%.*}"
        equal "$(findings --rule 'max-version GLIBC_2.34' libuser.so)" ''
        as_if_old "$function" "-l:lib$home"
        equal "$(findings libuser.so)" ''
    done
}

@test "what libc has always had needs nothing, and what is newer than the floor cannot be mended" {
    for function in pthread_mutex_lock pthread_self clock_gettime memcpy glob dl_iterate_phdr; do
        as_if_old $function
        equal "$function $(findings libuser.so)" "$function "
    done
    for function in getrandom pthread_cond_clockwait; do
        as_if_old $function -l:libpthread.so.0
        run -1 asneeded check libuser.so
        has "refers to $function" 'raise the limit'
        equal "$(findings --rule 'max-version GLIBC_2.30' libuser.so)" ''
    done
}

@test "a weak reference may stay undefined" {
    as_if_old dlopen
    library libuser.so '__attribute__((weak)) void dlopen(void); void f(void) { dlopen(); }' -nostdlib old/libc.so.6
    equal "$(findings libuser.so)" ''
}
