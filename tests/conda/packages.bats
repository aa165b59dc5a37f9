#!/usr/bin/env bats
load conda
load ../gpu-code
load ../prefix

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

@test "in an environment for science, each package declares what it needs, and a deleted dependency is noticed" {
    export PREFIX=$PWD/env
    conda_environment "$PREFIX" python numpy scipy h5py openmpi mpi4py
    mapfile -t names < <(jq -r .name env/conda-meta/*.json)
    for name in "${names[@]}"; do
        asneeded check --format json --package "$name" >"$name.json" || (($? == 1))
    done
    equal "$(jq -s length ./*.json)" ${#names[@]}
    equal "$(jq -s '[.[].findings[] | select(.fault == "undeclared" or .fault == "too-new")]' ./*.json)" '[]'
    equal "$(jq -s '[.[].findings[] | select(.severity == "error")]' {python,numpy,scipy,h5py,openmpi,mpi4py}.json)" '[]'
    run -0 jq -r '.findings[] | select(.fault == "surplus") | .package' ./*.json
    has_no libgcc libstdcxx libgfortran python

    json=$(echo env/conda-meta/hdf5-*.json)
    jq '.depends |= map(select(startswith("libzlib") | not))' "$json" >edited && mv edited "$json"
    run -1 asneeded check --format json --package hdf5
    equal "$(jq -r '.findings[] | select(.fault == "undeclared" and .package == "libzlib") | .file' <<<"$output" | sort)" \
        "$(for file in $(jq -r '.files[] | select(test("^bin/|[.]so"))' "$json"); do
            [[ -L env/$file ]] || ! needs "env/$file" libz 2>/dev/null || echo "$PREFIX/$file"
        done | sort)"

    # The packages that asneeded names for an absent library are those that have it here.
    known=(lib{bz2,crypto,curl,expat,ffi,gcc_s,gfortran,gomp,lzma,ncursesw,readline,sqlite3,ssl,stdc++,tinfo,uuid,z,zstd}'.so.*')
    for glob in "${known[@]}"; do
        file=$(compgen -G "env/lib/$glob" | sort | head -n 1)
        library empty/lib/libuser.so '' "$file"
        PREFIX=empty record user lib/libuser.so
        PREFIX=$PWD/empty run -1 asneeded check --package user
        package=$(grep -m 1 -oP "^  add \K\S+(?= to the recipe's run)" <<<"$output")
        jq -se --arg name "$package" --arg file "$(realpath --relative-to env "$file")" \
            'any(.name == $name and any(.files[]; . == $file))' env/conda-meta/"$package"-*.json
    done
}
