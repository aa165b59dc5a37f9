#!/usr/bin/env bats
load conda
load ../gpu-code

@test "Open MPI 5 passes the example rules, and a plugin of version 4 is a conflict" {
    export PREFIX=$PWD/env
    conda_environment "$PREFIX" openmpi=5
    check=(asneeded check --format json --rules "$ROOT/examples/openmpi.rules")
    "${check[@]}" env/lib/libmpi.so env/lib/openmpi

    run -1 "${check[@]}" --rule 'deny libcuda' env/lib/libmpi.so env/lib/openmpi
    equal "$(jq -r '.findings[].file' <<<"$output" | xargs)" \
        "$(for file in env/lib/openmpi/*.so; do ! needs "$file" libcuda 2>/dev/null || echo "$file"; done | xargs)"
    equal "$(jq '.findings | length' <<<"$output")" 4

    # ldd -u also lists the parts of glibc that are empty here, but whose symbol versions libmpi uses.
    run -1 asneeded check --format json --rule 'forbid unused' env/lib/libmpi.so
    versioned=$(readelf -V env/lib/libmpi.so | grep -oP 'File: \Klib(pthread|dl|rt|util)\S+')
    equal "$({ jq -r '.findings[].library' <<<"$output" && echo "$versioned"; } | sort | xargs)" \
        "$(ldd -u env/lib/libmpi.so | sed -n 's,^\t.*/,,p' | sort | xargs)"
    has libucm libuct libnl-3 libnl-route-3

    apt-get download -qq libopenmpi3 2>/dev/null
    dpkg-deb -x libopenmpi3_*.deb debian
    cp "$(find debian -name mca_pmix_ext3x.so)" env/lib/openmpi
    run -1 "${check[@]}" env/lib/openmpi
    equal "$(jq -r '.findings[] | select(.fault == "conflict") | "\(.file) \(.library)"' <<<"$output")" \
        'env/lib/openmpi/mca_pmix_ext3x.so libopen-pal.so.40'
}

@test "Hydra's two cases with the real libcudart" {
    conda_environment "$PWD/env" cuda-cudart-dev
    make_hydra "$PWD/env/lib"
    dead_code_is_dropped
    live_code_is_explained
}
