/* Stands in for nvFatbin. libcudart.c says how these files work. */

int nvFatbinVersion(unsigned *major, unsigned *minor) {
    if (major)
        *major = ASNEEDED_MAJOR;
    if (minor)
        *minor = ASNEEDED_MINOR;
    return 0;
}

const char *nvFatbinGetErrorString(int status) {
    return status ? "nvFatbin is not installed" : "success";
}
