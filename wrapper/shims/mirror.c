/*
 * Builds take the directory above that of `which nvcc` for the CUDA toolkit, with or without
 * following symlinks. So the shim is a file, and symlinks to the toolkit lie around it:
 *
 *   DIR/.mirror/usr/local/cuda/bin/nvcc        a script that runs "asneeded
 * /usr/local/cuda/bin/nvcc" DIR/.mirror/usr/local/cuda/lib64           -> /usr/local/cuda/lib64
 *
 * A path into the mirror is the real path after a prefix. The wrapper takes that prefix off again,
 * so that it reaches no run path and no debugging information.
 */
#include "base/text.h"
#include "os/file.h"
#include "output/output.h"
#include "shims/shims.h"
#include "shims/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define MIRROR "/.mirror"

/* The toolkit may be /usr or a conda prefix, whose other programs must not come first on PATH. */
static const char *const cuda_programs[] = {
    "__nvcc_*",  "bin2c",  "compute-sanitizer", "crt",    "cu++filt", "cuda*", "cuobjdump",
    "fatbinary", "nvcc.*", "nvdisasm",          "nvlink", "nvprune",  "ptxas", NULL,
};

static bool add_script(Arena *arena, const char *bin, const char *nvcc, Error *error) {
    const char *path = path_join(arena, bin, path_base(nvcc));
    if (file_exists(path))
        return true;
    const char *program = shims_program(arena, error);
    if (!program)
        return false;
    Buffer script = {.arena = arena};
    buffer_add(&script, "#!/bin/sh\nexec ");
    write_shell(&script, program);
    buffer_char(&script, ' ');
    write_shell(&script, nvcc);
    buffer_add(&script, " \"$@\"\n");
    const char *draft = file_temporary(arena, bin);
    int fd = draft ? open(draft, O_WRONLY | O_CLOEXEC) : -1;
    bool written = fd >= 0 && file_write_all(fd, script.data, script.len) && fchmod(fd, 0755) == 0;
    return (fd >= 0 && close(fd) == 0 && written && rename(draft, path) == 0) ||
           FAIL(error, "cannot create %s: %s", path, strerror(errno));
}

const char *mirror_make(Arena *arena, const char *dir, const char *nvcc, Error *error) {
    const char *file = file_follow(arena, nvcc);
    const char *real_bin = path_dir(arena, path_clean(arena, file ? file : nvcc));
    const char *toolkit = path_dir(arena, real_bin);
    const char *bin = text_format(arena, "%s" MIRROR "%s", dir, real_bin);
    const char *pins = path_join(arena, bin, TOOL_PINS);
    bool made = shims_add_directory(arena, pins, error) &&
                shims_add_link(arena, pins, path_base(nvcc), nvcc, error) &&
                add_script(arena, bin, nvcc, error);
    Strings names = {0};
    file_list(arena, toolkit, &names);
    EACH (name, names)
        if (made && !text_equal(*name, path_base(real_bin)))
            made = shims_add_link(arena, path_dir(arena, bin), *name,
                                  path_join(arena, toolkit, *name), error);
    names.len = 0;
    file_list(arena, real_bin, &names);
    EACH (name, names)
        if (made && text_matches_any(*name, cuda_programs))
            made = shims_add_link(arena, bin, *name, path_join(arena, real_bin, *name), error);
    return made ? bin : NULL;
}

const char *mirror_undo(Arena *arena, const char *dir, const char *word) {
    if (!dir || !strstr(word, MIRROR))
        return word;
    const char *prefix = text_concat(arena, dir, MIRROR);
    Buffer plain = {.arena = arena};
    for (const char *found = NULL; (found = strstr(word, prefix)); word = found + strlen(prefix))
        buffer_bytes(&plain, word, (size_t)(found - word));
    buffer_add(&plain, word);
    return buffer_text(&plain);
}
