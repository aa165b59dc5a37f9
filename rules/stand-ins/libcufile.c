/*
 * Stands in for cuFile. libcudart.c says how these files work. Its status is a pair of integers,
 * which is returned as one 64-bit number is, with the cuFile error in the low half.
 */

long cuFileGetVersion(int *version) {
    if (version)
        *version = ASNEEDED_MAJOR * 1000 + ASNEEDED_MINOR * 10;
    return 0;
}

long cuFileUseCount(void) {
    return 0;
}

/* These return a number of bytes. */
long cuFileRead(void) {
    return -1;
}

long cuFileWrite(void) {
    return -1;
}
