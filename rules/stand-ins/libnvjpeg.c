/* Stands in for nvJPEG. libcudart.c says how these files work. */

int nvjpegGetProperty(unsigned part, int *value) {
    static const int parts[] = {ASNEEDED_MAJOR, ASNEEDED_MINOR, ASNEEDED_PATCH};
    if (value && part < 3)
        *value = parts[part];
    return 0;
}

/* The library's name shows the major version of its toolkit, but not the other parts. */
int nvjpegGetCudartProperty(unsigned part, int *value) {
    if (value)
        *value = part == 0 ? ASNEEDED_MAJOR : 0;
    return 0;
}
