#!/usr/bin/env bats
# conda-forge's CUDA build of GROMACS, whose environment also holds the whole CUDA 12.9 toolkit.
load conda
load ../defer
load ../presets

setup_file() {
    CONDA_OVERRIDE_CUDA=12.9 conda_environment "$BATS_FILE_TMPDIR/env" 'gromacs=2026.3=nompi_cuda*' cuda-toolkit=12.9.1
}

setup() {
    isolate "$BATS_TEST_TMPDIR"
    TOOLKIT=$BATS_FILE_TMPDIR/env/targets/x86_64-linux
    export CPATH=$TOOLKIT/include:$BATS_FILE_TMPDIR/env/nvvm/include
    rules 'include optional-cuda'
}

@test "the toolkit's stand-ins agree with the headers of CUDA 12, and have every function that returns no status" {
    toolkit_agrees
}

@test "the toolkit's stand-ins answer as its libraries do with no driver" {
    no_device /dev/nvidiactl
    local line=(gcc -w "$FIXTURES/presets/cuda.c" "-L$TOOLKIT/lib" "-Wl,-rpath,$PWD/lib"
        -l{cudart,cublas,cublasLt,cufft,cufile,cupti,curand,cusolver,cusparse,nppc,nvjpeg,nvrtc})
    ln -s "$TOOLKIT/lib" lib
    "${line[@]}" -o plain
    run -0 asneeded "${line[@]}" -o probe
    equal "$output" ''
    equal "$(needed probe)" libc.so.6
    without_cuda ./plain >real
    grep -x 'n = 12090' real
    without_cuda ./probe | diff real -
    rm lib
    run -127 without_cuda ./plain
    without_cuda ./probe | diff real -
}

# The bin directories are for processors with more than this.
gmx() { without_cuda "$PWD/env/bin.SSE2/gmx" -quiet "$@"; }

# simulate NAME: 200 steps of a box of water, with PME, which is what GROMACS has cuFFT for.
simulate() { gmx mdrun -s water.tpr -deffnm "$1" -reprod -nt 1; }

delete_toolkit() { rm -r env/targets && find env/lib -xtype l -delete; }

@test "GROMACS gives the same coordinates with the toolkit deleted, and NVIDIA's files are not edited" {
    cp -al "$BATS_FILE_TMPDIR/env" env
    export GMXLIB=$PWD/env/share/gromacs/top
    printf '#include "oplsaa.ff/%s.itp"\n' forcefield spce >water.top
    printf '%s\n' '[ system ]' water '[ molecules ]' 'SOL 216' >>water.top
    printf '%s\n' nsteps=200 dt=0.002 coulombtype=PME rcoulomb=0.7 rvdw=0.7 nstxout=200 >water.mdp
    gmx grompp -f water.mdp -c "$GMXLIB/spc216.gro" -p water.top -o water.tpr
    simulate before
    run -1 cmp -s before.gro "$GMXLIB/spc216.gro"

    rules 'keep *' 'include optional-cuda'
    run -0 asneeded trim --defer env/lib* env/bin* env/targets
    has libgromacs libcufft
    equal "$(find env/targets -type f -links 1)" ''

    delete_toolkit
    simulate after
    cmp before.gro after.gro
    cmp before.trr after.trr

    rm -r env
    cp -al "$BATS_FILE_TMPDIR/env" env
    delete_toolkit
    run -127 simulate control
    has libcufft
}
