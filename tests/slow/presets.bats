#!/usr/bin/env bats
# The optional-* presets with Debian's real libraries and tools, on a machine with no device. A program
# must do the same with the library and without it.
load ../helpers
load ../presets

# same_without 'libA libB' CONTROL OUTPUT ARGUMENT...: CONTROL is the program as it was built. What it
# prints, after $FILTER if that is set, is left in $output.
same_without() {
    run -127 without "$1" "$2" "${@:4}"
    run --separate-stderr "$2" "${@:4}"
    local expected=$output code=$status
    run "-$code" --separate-stderr "$3" "${@:4}"
    equal "$output" "$expected"
    run "-$code" --separate-stderr without "$1" "$3" "${@:4}"
    diff <(sed -E "${FILTER:-}" <<<"$expected") <(sed -E "${FILTER:-}" <<<"$output")
}

# probe_agrees STACK 'libA libB' FLAG...: links tests/fixtures/presets/STACK.c under optional-STACK.
probe_agrees() {
    rules "include optional-$1"
    local line
    read -ra line <<<"gcc -w -O2 ${*:3} $FIXTURES/presets/$1.c $(sed -E 's/\blib/-l/g' <<<"$2")"
    "${line[@]}" -o plain
    run -0 asneeded "${line[@]}" -o probe
    equal "$output" ''
    equal "$(needed probe)" libc.so.6
    same_without "$2" ./plain ./probe
}

# tool_agrees STACK 'libA libB' TOOL ARGUMENT...: edits a copy of an installed program.
tool_agrees() {
    rules "include optional-$1"
    local installed
    installed=$(type -P "$3")
    [[ -e $3 ]] || { cp "$installed" . && asneeded trim --defer "$3"; }
    # Both get the same name, and print their errors where they are compared.
    script "was/$3" "exec -a $3 $installed \"\$@\" 2>&1"
    script "now/$3" "exec -a $3 ./$3 \"\$@\" 2>&1"
    same_without "$2" "was/$3" "now/$3" "${@:4}"
}

@test "optional-opencl: a program and clinfo find no platform" {
    no_device
    probe_agrees opencl libOpenCL
    has '&count) = -1001'
    FILTER='/^$|ICD loader/d' tool_agrees opencl libOpenCL clinfo
    has 'Number of platforms'
}

@test "optional-vulkan: a program and vkcube find no driver" {
    no_device
    probe_agrees vulkan libvulkan
    has 'create(&info, NULL, &instance) = -9'
    # vulkaninfo opens the loader with dlopen, so it has no entry to defer.
    DISPLAY=: tool_agrees vulkan libvulkan vkcube
}

@test "optional-gui: a program, xdpyinfo, wayland-info and vulkaninfo find no display" {
    no_device
    probe_agrees gui 'libX11 libxcb libwayland-client libxkbcommon libGL libEGL'
    has 'XOpenDisplay(NULL) is null'
    tool_agrees gui 'libX11 libxcb libXext libXi' xdpyinfo
    has 'unable to open display'
    tool_agrees gui libwayland-client wayland-info
    has 'failed to create display'
    tool_agrees gui 'libX11 libxcb libwayland-client' vulkaninfo
}

@test "optional-gui: with a display, glxinfo works as before, and without libGL it hears that there is no GLX" {
    rules 'include optional-gui'
    cp "$(type -P glxinfo)" .
    asneeded trim --defer glxinfo
    lacks glxinfo libGL
    xvfb-run -a bash -c "$(declare -f without)"'
        glxinfo >real; ./glxinfo >ours; without libGL ./glxinfo >absent 2>&1; echo $? >>absent'
    grep 'OpenGL version string' real
    diff real ours
    xvfb-run -a -s '-extension GLX' bash -c 'glxinfo >no-glx 2>&1; echo $? >>no-glx'
    grep "couldn't find RGB GLX visual" absent
    diff <(grep -v '^name of display' no-glx) <(grep -v '^name of display' absent)
}

@test "optional-audio: a program and aplay find no sound card and no server" {
    no_device /dev/snd
    probe_agrees audio 'libasound libpulse-simple libpulse'
    has 'the connection has failed'
    tool_agrees audio libasound aplay -l
    has 'no soundcards found'
    FILTER='/^ALSA lib/d' tool_agrees audio libasound aplay -f S16_LE /dev/null
    has 'audio open error: No such file'
}

@test "optional-rdma: a program, ibv_devices and rping find no adapter" {
    no_device /sys/class/infiniband_verbs /dev/hfi1_0
    probe_agrees rdma 'libibverbs librdmacm libpsm2'
    has 'count = 0'
    tool_agrees rdma libibverbs ibv_devices
    has 'Failed to get IB devices list'
    tool_agrees rdma 'libibverbs librdmacm' rping -s
    has 'No RDMA devices'
}

# HIP 5 says "invalid device" where HIP 6 and the stand-in say "no device".
HIP_5='s/= 101$/= 100/'

@test "optional-rocm: a program and rocminfo find no GPU" {
    no_device /dev/kfd
    FILTER=$HIP_5 probe_agrees rocm 'libamdhip64 libhsa-runtime64 librocm_smi64' -Wl,-z,execstack
    has 'hipGetDeviceCount(&count) = 100'
    tool_agrees rocm libhsa-runtime64 rocminfo
}

@test "optional-rocm: a HIP program registers its kernels, launches one, and falls back" {
    no_device /dev/kfd
    clang++ -x hip -O2 -nogpulib --offload-arch=gfx900 --rocm-path=/usr -c "$FIXTURES/presets/kernel.hip"
    rules 'include optional-rocm'
    g++ kernel.o -lamdhip64 -o plain
    # Debian 12's HIP asks for an executable stack.
    local advice=()
    if readelf -lW "$(gcc -print-file-name=libamdhip64.so)" | grep 'GNU_STACK.* RWE'; then
        run -1 asneeded g++ kernel.o -lamdhip64 -o app
        has 'needs an executable stack'
        advice=("$(grep -oP 'link the program with \K-Wl[\w,-]+' <<<"$output")")
    fi
    asneeded g++ kernel.o -lamdhip64 "${advice[@]}" -o app
    nm -u kernel.o | grep __hipRegisterFatBinary
    same_without libamdhip64 ./plain ./app
    has 'evaluated 0, failed 1'
}

@test "the preset that the manual shows how to write works with the real libnuma" {
    local name
    for name in optional-numa.rules numa.c; do
        sed -n "/^[#/* ]*$name/,/^\`\`\`/p" "$ROOT/docs/presets.md" | sed '$d' >"$name"
    done
    (($(cat optional-numa.rules numa.c | wc -l) <= 10))
    rules 'include optional-numa.rules'
    echo '#include <numa.h>
#include <stdio.h>
int main(void) { puts(numa_available() < 0 ? "no NUMA" : "NUMA"); }' >main.c
    gcc main.c -lnuma -o plain
    asneeded gcc main.c -lnuma -o app
    equal "$(./app)" "$(./plain)"
    run -127 without libnuma ./plain
    equal "$(without libnuma ./app)" 'no NUMA'
}
