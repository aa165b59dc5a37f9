/* Stands in for cuFFT. libcudart.c says how these files work. */

int cufftGetVersion(int *version) {
    if (version)
        *version = ASNEEDED_MAJOR * 1000 + ASNEEDED_MINOR * 100 + ASNEEDED_PATCH;
    return 0;
}

int cufftGetProperty(unsigned part, int *value) {
    static const int parts[] = {ASNEEDED_MAJOR, ASNEEDED_MINOR, ASNEEDED_PATCH};
    if (value && part < 3)
        *value = parts[part];
    return 0;
}

/* CUFFT_INVALID_PLAN, because no plan can have been made. */
int cufftDestroy(void) {
    return 1;
}
