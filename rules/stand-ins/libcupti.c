/* Stands in for CUPTI. libcudart.c says how these files work. */

/* The version of the interface does not follow from the library's name. */
int cuptiGetVersion(unsigned *version) {
    if (version)
        *version = 0;
    return ASNEEDED_STATUS;
}

int cuptiGetResultString(int status, const char **text) {
    if (text)
        *text = status ? "CUPTI or the CUDA driver is not installed" : "success";
    return 0;
}

int cuptiGetErrorMessage(int status, const char **text) {
    return cuptiGetResultString(status, text);
}
