#include "base/text.h"
#include "os/compiler.h"
#include "os/environment.h"
#include "shims/tool.h"

#include <sys/utsname.h>

bool cross_is_this_machine(Arena *arena, const char *triple) {
    struct utsname machine;
    return uname(&machine) != 0 || text_after(triple, text_concat(arena, machine.machine, "-")) ||
           (text_after(triple, "powerpc64") && text_after(machine.machine, "ppc64"));
}

/* "aarch64-linux-gnu" for aarch64-linux-gnu-gcc-12. */
static const char *triple_in_name(Arena *arena, const char *name) {
    const char *system = strstr(name, "-linux-");
    const char *end = system ? strchr(system + strlen("-linux-"), '-') : NULL;
    return end ? text_slice(arena, name, (size_t)(end - name)) : name;
}

const char *cross_target(Arena *arena, Strings command) {
    const char *value = environment_value("CC");
    Strings words = value ? toolchain_split(arena, value) : (Strings){0};
    const char *triple =
        words.len ? triple_in_name(arena, path_base(words.at[tool_count_launchers(words)])) : "";
    const char *debians = environment_value("DEB_HOST_GNU_TYPE");
    if (debians && !text_equal(debians, environment_value("DEB_BUILD_GNU_TYPE")))
        triple = debians;
    EACH (word, command)
        if (text_after(*word, "--host="))
            triple = text_after(*word, "--host=");
    return strstr(triple, "-linux") && !cross_is_this_machine(arena, triple) ? triple : NULL;
}

bool cross_is_for_build(Arena *arena, Strings toolchain) {
    /* gcc's answer does not heed that flag. */
    return !strings_have(toolchain, "-m32") &&
           cross_is_this_machine(arena, compiler_machine(arena, toolchain));
}
