#!/usr/bin/env bats
# Past each stated limit the answer is quick and clear. `capped` bounds memory and time.
load ../helpers

@test "response files past their limits are passed on unread, with a warning" {
    script show 'echo "got $*"'
    truncate -s 10G huge
    echo '@loop @loop' >loop
    yes '@leaf' | head -3000 >many
    touch leaf
    yes a.o | head -2100000 >wordy
    for case in 'huge:64 MiB' 'loop:64 levels' 'many:2000 files' 'wordy:2000000 words'; do
        run -0 capped 256 asneeded ./show "@${case%:*}" -flto=4 -c x.c
        has "limit of ${case#*:}" "got @${case%:*} -flto=4 -c x.c"
    done
}
