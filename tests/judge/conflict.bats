#!/usr/bin/env bats
# Two of a kind in one process.
load ../helpers
load ../findings

@test "two MPI implementations are a conflict, and why says where the calls go" {
    library libmpi.so.40 "$(says MPI_Init openmpi)"
    library libmpich.so.12 "$(says MPI_Init mpich)"
    library libsolver.so 'void MPI_Init(void); void solve(void) { MPI_Init(); }' libmpich.so.12 "-Wl,-rpath,$PWD"
    program app "$(calls solve)" libmpi.so.40 -lsolver "-Wl,-rpath,$PWD"
    rules 'forbid conflict'
    equal "$(./app) $(findings app)" 'openmpi conflict:libmpich.so.12'
    run -0 asneeded why app libmpich
    has 'libsolver.so needs it, but gets MPI_Init from libmpi.so.40'
    has_no 'nothing uses it'
    run -0 asneeded why --format json app libmpich
    equal "$(jq -c '.libraries[0].diverted' <<<"$output")" '[{"name":"libsolver.so","symbols":["MPI_Init"],"provider":"libmpi.so.40"}]'
    program app "$(calls solve)" -lsolver "-Wl,-rpath,$PWD"
    equal "$(./app) $(findings app)" 'mpich '
    run -0 asneeded why app libmpich
    has_no 'but gets'
}

@test "two OpenMP runtimes are a conflict, unless one is a symlink to the other" {
    library libgomp.so.1 'int x;'
    library libomp.so 'int x;'
    library libgomp-plugin-nvptx.so.1 'int x;'
    program app 'int main(void) {}' ./libomp.so ./libgomp.so.1 ./libgomp-plugin-nvptx.so.1 "-Wl,-rpath,$PWD"
    rules 'forbid conflict'
    equal "$(findings app)" conflict:libgomp.so.1
    ln -sf libomp.so libgomp.so.1
    equal "$(findings app)" ''
}

@test "a wheel's renamed copy of an OpenMP runtime is a second one, and one runtime ends the finding" {
    library libgomp-a34b3233.so.1 'int x;'
    library libgomp.so.1 'int x;'
    library libmid.so 'int y;' ./libgomp-a34b3233.so.1 "-Wl,-rpath,$PWD"
    program app 'int main(void) {}' ./libgomp.so.1 -lmid "-Wl,-rpath,$PWD"
    rules 'forbid conflict'
    run -1 asneeded check app
    has 'build all of them against one OpenMP runtime'
    library libmid.so 'int y;' ./libgomp.so.1 "-Wl,-rpath,$PWD"
    equal "$(findings app)" ''
}

@test "libunwind is a conflict only where it takes libgcc_s's calls" {
    rules 'forbid conflict'
    echo 'int main() { try { throw 1; } catch (int) { return 0; } return 1; }' >main.cc
    clang++ -c main.cc
    raiser() { LD_DEBUG=bindings ./app 2>&1 | sed -n 's/.*libstdc++.* to .*\/\(lib[a-z_]*\).*_Unwind_RaiseException.*/\1/p'; }
    clang++ main.o -l:libunwind.so.8 -o app
    equal "$(raiser) $(findings app)" 'libunwind conflict:libunwind.so.8'
    run -1 asneeded check app
    has 'link the program with -Wl,--no-as-needed,-lgcc_s before its other libraries'
    clang++ main.o -Wl,--no-as-needed,-lgcc_s -l:libunwind.so.8 -o app
    equal "$(raiser) $(findings app)" 'libgcc_s '
    library libunwind.so.8 'void unw_backtrace(void) {}'
    clang++ main.o ./libunwind.so.8 "-Wl,-rpath,$PWD" -o app
    equal "$(raiser) $(findings app)" 'libgcc_s '
}
