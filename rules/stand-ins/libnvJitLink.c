/* Stands in for nvJitLink. libcudart.c says how these files work. */

int nvJitLinkVersion(unsigned *major, unsigned *minor) {
    if (major)
        *major = ASNEEDED_MAJOR;
    if (minor)
        *minor = ASNEEDED_MINOR;
    return 0;
}
