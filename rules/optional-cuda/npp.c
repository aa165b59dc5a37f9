/* Stands in for NPP. Only its version can be asked for: the rest needs memory on a device. */

typedef struct {
    int major, minor, build;
} Version;

const Version *nppGetLibVersion(void) {
    static const Version version = {ASNEEDED_MAJOR, ASNEEDED_MINOR, ASNEEDED_PATCH};
    return &version;
}
