#!/usr/bin/env bats
# Holds the stand-ins against the headers of Debian 13, whichever Debian this is. A released Debian keeps
# its interfaces, so no new version can fail these tests. tests/conda/stand-ins.bats has NVIDIA's headers.
load ../helpers
load ../presets

setup_file() {
    type -P apt-get >/dev/null || skip 'this is not Debian'
    cd "$BATS_FILE_TMPDIR" || return
    mkdir -p lists/partial
    # shellcheck disable=SC2016
    echo "deb $(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -1) trixie main" >sources.list
    local package apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$PWD/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$PWD"
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" download opencl-c-headers x11proto-dev \
        lib{vulkan,asound2,pulse,ibverbs,rdmacm,psm2,wayland,xkbcommon,gl,glx,egl,xcb1}-dev \
        libx{11,composite,damage,ext,fixes,i,inerama,randr,render,ss,tst,v,xf86vm}-dev \
        lib{amdhip64,hsa-runtime,rocm-smi,rccl}-dev lib{roc,hip}{blas,fft,rand,solver,sparse}-dev
    for package in *.deb; do dpkg-deb --fsys-tarfile "$package" | tar -x ./usr/include; done
}

setup() {
    isolate "$BATS_TEST_TMPDIR"
    export CPATH=$BATS_FILE_TMPDIR/usr/include
}

@test "the comparison notices a wrong type, a wrong name and a result that is no status" {
    mkdir -p rules tests
    ln -s "$ROOT/tests/tools" tests/tools
    echo 'typedef enum { OK } Status; Status kit_open(int *), kit_count(long, int *); char *kit_name(void), *kit_text(int);
float kit_load(void); void kit_close(void); static inline int kit_inline(void) { return 0; }' >kit.h
    echo 'int kit_open(int *p) { return 1; } int kit_count(int *p) { return 0; } int kit_name(void) { return 0; }
int kit_cuont(void) { return 0; }' >rules/kit.c
    equal "$(ROOT=$PWD against_headers kit.c kit.h -I. --status Status | cut -d' ' -f1,2 | xargs)" \
        'differs kit_count undeclared kit_cuont differs kit_name missing kit_load missing kit_text'
}

@test "the stand-ins for OpenCL and Vulkan agree with their headers" {
    agrees optional-opencl/opencl.c CL/cl.h
    agrees optional-vulkan/vulkan.c vulkan/vulkan.h
}

@test "the stand-ins for X11, Wayland and OpenGL agree with their headers" {
    agrees optional-gui/x11.c "$(echo X11/{Xlib,XKBlib,Xresource}.h xcb/xcb.h \
        X11/extensions/{dpms,Xcomposite,Xdamage,xf86vmode,Xinerama,Xrandr,scrnsaver,shape,XShm,sync,XTest,XInput2,Xvlib}.h)"
    agrees optional-gui/wayland.c 'wayland-client.h xkbcommon/xkbcommon-compose.h'
    agrees optional-gui/gl.c 'GL/glx.h EGL/egl.h'
}

@test "the stand-ins for ALSA and PulseAudio agree with their headers" {
    agrees optional-audio/alsa.c alsa/asoundlib.h
    # pulse/glib-mainloop.h needs one type of GLib's.
    echo 'typedef struct GMainContext GMainContext;' >glib.h
    agrees optional-audio/pulseaudio.c 'pulse/pulseaudio.h pulse/simple.h pulse/glib-mainloop.h' -I.
}

@test "the stand-in for verbs, rdmacm and PSM2 agrees with their headers" {
    agrees optional-rdma/rdma.c 'infiniband/verbs.h rdma/rdma_cma.h rdma/rsocket.h psm2.h'
}

@test "the stand-ins for ROCm agree with its headers, and HIP's has every function that returns no status" {
    hip_agrees
    agrees optional-rocm/maths.c "$(for name in {roc,hip}{blas,fft,rand,solver,sparse} rccl; do
        echo "$name/$name.h"
    done) hip/hiprtc.h" -D__HIP_PLATFORM_AMD__ -D__half=short
}
