/* Stands in for ROCm SMI. libcudart.c says how these files work. */

int rsmi_num_monitor_devices(unsigned *count) {
    if (count)
        *count = 0;
    return 0;
}

int rsmi_status_string(int status, const char **text) {
    if (text)
        *text = status ? "ROCm SMI is not installed" : "success";
    return 0;
}
