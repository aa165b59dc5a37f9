# shellcheck disable=SC2154  # bats sets `output`

# works_alone PROGRAM: a copy of the program, with no other file of asneeded's near it or on PATH, has its
# presets, stand-ins and CMake scripts, and wraps a build.
works_alone() {
    run -0 "$1" --version
    has 'asneeded '
    ordinary
    "$1" run -- clang "${ORDINARY[@]}" "$AS_NEEDED" -o out
    lacks out libidle

    # A release may be built with another json-c than the tests.
    cp out grün
    run -1 --separate-stderr "$1" check --rule 'deny libused' --format json grün
    echo "$output" >known.json
    "$1" check --rule 'deny libused' --baseline known.json grün

    library kit/libcudart.so.13.1 'int cudaRuntimeGetVersion(int *version) { return 1; }'
    mkdir project
    echo 'int cudaRuntimeGetVersion(int *);
int main(void) { int version; return cudaRuntimeGetVersion(&version) || version != 13010; }' >project/app.c
    echo 'include optional-cuda' >project/asneeded.rules
    echo "cmake_minimum_required(VERSION 3.21)
project(app C)
add_executable(app app.c)
target_link_libraries(app $PWD/kit/libcudart.so.13.1)" >project/CMakeLists.txt
    run -0 "$1" run -- cmake -S project -B project/build
    has share/asneeded/cmake/run.cmake
    cmake --build project/build
    rm -r kit
    project/build/app
}
