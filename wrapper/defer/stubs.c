#include "defer/stubs.h"

#include "base/map.h"
#include "base/path.h"
#include "defer/contents.h"
#include "elf/object_file.h"
#include "os/file.h"
#include "os/process.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "defer_runtime.inc" /* runtime_files: each a name, a NUL, its text and a NUL */

typedef struct {
    uint16_t machine;
    const char *source;
    uint32_t features;      /* the marks that the stubs live up to */
    const char *protection; /* the flag with which the resolver does */
} Machine;

static const Machine machines[] = {
    {EM_X86_64, "x86_64.S", 0x3, "-fcf-protection=full"},
    {EM_AARCH64, "aarch64.S", 0x7, "-mbranch-protection=standard"},
    {EM_PPC64, "ppc64le.S", 0, NULL},
};

static const Machine *machine_of(Target target) {
    for (size_t i = 0; i < COUNT(machines) && target.wide && !target.big_endian; i++)
        if (machines[i].machine == target.machine)
            return &machines[i];
    return NULL;
}

/*
 * The name is the same in every build, because link maps and clang's -frecord-command-line repeat
 * it. One that a killed link has left is taken over.
 */
static bool make_directory(Arena *arena, Stubs *stubs, const char *output, Error *error) {
    const char *name = text_format(arena, ".asneeded-%" PRIx64, hash_text(path_base(output)));
    const char *path = path_join(arena, path_dir(arena, output), name);
    if (!strchr("/.", *path))
        path = path_join(arena, ".", path); /* not to be taken for an option or a response file */
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid())
        stubs_remove(arena, &(Stubs){.directory = path});
    if (mkdir(path, S_IRWXU) != 0)
        return FAIL(error, "%s cannot be made: %s", path, strerror(errno));
    stubs->directory = path;
    return true;
}

static bool write_sources(Arena *arena, const char *directory, Error *error) {
    for (const char *name = runtime_files; *name;) {
        const char *text = name + strlen(name) + 1;
        const char *path = path_join(arena, directory, name);
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        bool written = fd >= 0 && file_write_all(fd, text, strlen(text));
        if ((fd >= 0 && close(fd) != 0) || !written)
            return FAIL(error, "%s cannot be written: %s", path, strerror(errno));
        name = text + strlen(text) + 1;
    }
    return true;
}

/* A wrapper such as mpicc may add flags of its own, so -fno-lto and -g0 are spelt out. */
static Strings flags_for(Arena *arena, const StubOrder *order, const Machine *machine) {
    Strings flags = text_split(arena,
                               "-c -w -O2 -g0 -fPIC -fno-lto -ffreestanding -fno-stack-protector "
                               "-fasynchronous-unwind-tables",
                               " ");
    size_t count = 0;
    Strings fallbacks = {0};
    EACH (library, order->libraries) {
        count += library->functions.len;
        PUSH(arena, &fallbacks,
             text_format(arena, "0x%llx", (unsigned long long)library->fallback));
    }
    uint32_t features = order->marks.features & machine->features;
    PUSH(arena, &flags, text_format(arena, "-DCOUNT=%zu", count));
    PUSH(arena, &flags, text_format(arena, "-DFALLBACKS=%s", strings_join(arena, fallbacks, ",")));
    PUSH(arena, &flags, text_format(arena, "-DMARKS=%" PRIu32, features));
    PUSH(arena, &flags, text_format(arena, "-DMUSL=%d", order->musl));
    if (machine->machine == EM_PPC64 && !order->musl && order->marks.linker != MADE_BY_LLD)
        PUSH(arena, &flags, "-DIFUNC");
    if (features)
        PUSH(arena, &flags, machine->protection);
    return flags;
}

/* g++ would take a .c file for C++. */
static bool compile(Arena *arena, Strings compiler, Strings flags, const char *source,
                    const char *object) {
    Strings argv = {0};
    strings_append(arena, &argv, compiler);
    strings_append(arena, &argv, flags);
    if (text_ends(source, ".c"))
        PUSH(arena, &argv, "-xc");
    PUSH(arena, &argv, source);
    PUSH(arena, &argv, "-o");
    PUSH(arena, &argv, object);
    return process_ask(arena, argv) != NULL;
}

/* The sources need no header, so any compiler for the machine will do, whatever its C library. */
static Compilers with_usual_names(Arena *arena, Compilers given, Target target) {
    const char *triplet = target_architecture(target)->multiarch;
    const char *usual[] = {"cc", text_format(arena, "%s-gcc", triplet),
                           text_format(arena, "clang --target=%s", triplet)};
    Compilers all = {0};
    EACH (compiler, given)
        PUSH(arena, &all, *compiler);
    for (size_t i = 0; i < COUNT(usual); i++)
        PUSH(arena, &all, text_split(arena, usual[i], " "));
    return all;
}

/* The resolver would call the very stub that it is resolving. */
static bool is_self_sufficient(Arena *arena, const StubOrder *order, const char *resolver,
                               Error *error) {
    Map used = {0};
    ObjectFile object = object_file_read(arena, resolver);
    EACH (symbol, object.symbols)
        map_add(arena, &used, symbol->name, NULL);
    EACH (library, order->libraries)
        EACH (function, library->functions)
            if (map_has(&used, function->name))
                return FAIL(error, "it takes %s from %s, and loading a library needs that function",
                            function->name, library->name);
    return true;
}

/* Under --wrap=dlsym, the resolver's own calls would go to the program's __wrap_dlsym. */
static bool bypass_wraps(Arena *arena, const StubOrder *order, Strings compiler, Strings flags,
                         const char *source, const char *resolver, Error *error) {
    Strings renaming = {0};
    ObjectFile object = object_file_read(arena, resolver);
    EACH (symbol, object.symbols)
        if (strings_have(order->wrapped, symbol->name))
            PUSH(arena, &renaming,
                 text_format(arena, "-D%s=__real_%s", symbol->name, symbol->name));
    if (!renaming.len)
        return true;
    strings_append(arena, &renaming, flags);
    return compile(arena, compiler, renaming, source, resolver) ||
           FAIL(error, "the stubs cannot be compiled to pass by --wrap");
}

bool stubs_build(Arena *arena, Stubs *stubs, const StubOrder *order, Compilers compilers,
                 const char *output, Error *error) {
    const Machine *machine = machine_of(order->target);
    if (!machine)
        return FAIL(error, "there are no stubs for its machine");
    if (machine->machine == EM_PPC64 && order->musl &&
        (order->marks.linker == MADE_BY_GOLD || order->marks.linker == MADE_BY_MOLD))
        return FAIL(error, "with musl on ppc64le, only GNU ld and lld link the stubs correctly");
    if (!make_directory(arena, stubs, output, error) ||
        !write_sources(arena, stubs->directory, error))
        return false;
    const char *source = path_join(arena, stubs->directory, machine->source);
    const char *object = path_join(arena, stubs->directory, "stubs.o");
    const char *resolver_source = path_join(arena, stubs->directory, "resolver.c");
    const char *resolver = path_join(arena, stubs->directory, "resolver.o");
    PUSH(arena, &stubs->objects, object);
    PUSH(arena, &stubs->objects, resolver);
    Strings flags = flags_for(arena, order, machine);
    Extension extension = contents_of(arena, order);
    Strings failures = {0};
    compilers = with_usual_names(arena, compilers, order->target);
    EACH (compiler, compilers) {
        Error unfit = {.arena = arena};
        if (compile(arena, *compiler, flags, source, object) &&
            extend_object(arena, object, &extension, &unfit) &&
            compile(arena, *compiler, flags, resolver_source, resolver))
            return is_self_sufficient(arena, order, resolver, error) &&
                   bypass_wraps(arena, order, *compiler, flags, resolver_source, resolver, error);
        const char *name = path_base(compiler->at[0]);
        strings_add_once(
            arena, &failures,
            unfit.message ? text_format(arena, "%s (its output: %s)", name, unfit.message) : name);
    }
    return FAIL(error, "the stubs need a C compiler for its machine, and these failed: %s",
                strings_join(arena, failures, ", "));
}

void stubs_remove(Arena *arena, const Stubs *stubs) {
    Strings names = {0};
    if (!stubs->directory || !file_list(arena, stubs->directory, &names))
        return;
    EACH (name, names)
        unlink(path_join(arena, stubs->directory, *name));
    rmdir(stubs->directory);
}
