/* Stands in for cuRAND. libcudart.c says how these files work. */

int curandGetVersion(int *version) {
    if (version)
        *version = ASNEEDED_MAJOR * 1000 + ASNEEDED_MINOR * 100 + ASNEEDED_PATCH;
    return 0;
}

int curandGetProperty(unsigned part, int *value) {
    static const int parts[] = {ASNEEDED_MAJOR, ASNEEDED_MINOR, ASNEEDED_PATCH};
    if (value && part < 3)
        *value = parts[part];
    return 0;
}
