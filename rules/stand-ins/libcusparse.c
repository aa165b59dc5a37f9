/* Stands in for cuSPARSE. libcudart.c says how these files work. */

int cusparseGetProperty(unsigned part, int *value) {
    static const int parts[] = {ASNEEDED_MAJOR, ASNEEDED_MINOR, ASNEEDED_PATCH};
    if (value && part < 3)
        *value = parts[part];
    return 0;
}

const char *cusparseGetErrorName(int status) {
    return status == 0   ? "CUSPARSE_STATUS_SUCCESS"
           : status == 1 ? "CUSPARSE_STATUS_NOT_INITIALIZED"
                         : "CUSPARSE_STATUS_INTERNAL_ERROR";
}

const char *cusparseGetErrorString(int status) {
    return status ? "cuSPARSE or the CUDA driver is not installed" : "success";
}

/* These return a field of a matrix descriptor, and 0 is each field's default. */
int cusparseGetMatDiagType(void) {
    return 0;
}

int cusparseGetMatFillMode(void) {
    return 0;
}

int cusparseGetMatIndexBase(void) {
    return 0;
}

int cusparseGetMatType(void) {
    return 0;
}
