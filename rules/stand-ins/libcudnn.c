/* Stands in for cuDNN. libcudart.c says how these files work. */

int cudnnGetProperty(unsigned part, int *value) {
    static const int parts[] = {ASNEEDED_MAJOR, ASNEEDED_MINOR, ASNEEDED_PATCH};
    if (value && part < 3)
        *value = parts[part];
    return 0;
}

/* cuDNN 9 gave the minor version a second digit. */
unsigned long cudnnGetVersion(void) {
    return ASNEEDED_MAJOR * (ASNEEDED_MAJOR < 9 ? 1000UL : 10000UL) + ASNEEDED_MINOR * 100UL +
           ASNEEDED_PATCH;
}

/* These two do not follow from the library's name. */
unsigned long cudnnGetCudartVersion(void) {
    return 0;
}

unsigned long cudnnGetMaxDeviceVersion(void) {
    return 0;
}

const char *cudnnGetErrorString(int status) {
    return status ? "cuDNN or the CUDA driver is not installed" : "success";
}

void cudnnGetLastErrorString(char *text, unsigned long size) {
    if (text && size)
        *text = '\0';
}

int cudnnDestroy(void) {
    return 0;
}
