# Packages, made with the packagers' own tools where there are any.
# shellcheck disable=SC2034  # WHEEL is for the tests

# deb DIR [OPTION...]: DIR.deb. CONTROL may hold more fields.
deb() {
    mkdir -p "$1/DEBIAN"
    printf '%s\n' "Package: $1" 'Version: 1' 'Architecture: all' 'Maintainer: none' 'Description: none' \
        ${CONTROL:+"$CONTROL"} >"$1/DEBIAN/control"
    dpkg-deb -b "${@:2}" "$1" "$1.deb" >/dev/null
    rm -r "$1/DEBIAN"
}

# rpm DIR: DIR.rpm
rpm() {
    printf '%s\n' "Name: $1" 'Version: 1' 'Release: 1' 'Summary: none' 'License: none' 'AutoReqProv: no' \
        '%description' '%install' "cp -a $PWD/$1/usr %{buildroot}" '%files' /usr >"$1.spec"
    rpmbuild --quiet -bb -D "_topdir $PWD/top" -D '__os_install_post %nil' -D '_build_id_links none' "$1.spec"
    mv top/RPMS/*/"$1"-*.rpm "$1.rpm"
}

# conda DIR: DIR.conda
conda() {
    bsdtar -C "$1" --zstd --exclude ./info -cf "pkg-$1.tar.zst" .
    [[ ! -d $1/info ]] || bsdtar -C "$1" --zstd -cf "info-$1.tar.zst" info
    python3 -m zipfile -c "$1.conda" ./*-"$1".tar.zst
}

# wheel TAG [PYTHON-ABI]: WHEEL, of the directory w.
wheel() {
    WHEEL=demo-1-${2:-cp311-abi3}-$1.whl
    mkdir -p w/demo-1.dist-info
    printf '%s\n' 'Metadata-Version: 2.1' 'Name: demo' 'Version: 1' >w/demo-1.dist-info/METADATA
    printf '%s\n' 'Wheel-Version: 1.0' 'Root-Is-Purelib: false' >w/demo-1.dist-info/WHEEL
    : >w/demo-1.dist-info/RECORD
    rm -f "$WHEEL"
    (cd w && zip -qry "../$WHEEL" .)
}

# pip_install DIR: WHEEL, into that prefix.
pip_install() {
    rm -rf "$1"
    python3 -m pip install -q --no-index --no-deps --no-compile --ignore-installed --prefix "$1" "$WHEEL" 2>/dev/null
}
