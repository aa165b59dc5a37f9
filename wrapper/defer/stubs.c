#include "defer/stubs.h"

#include "base/memory.h"
#include "base/text.h"
#include "defer/builder.h"
#include "elf/object_file.h"
#include "os/file.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    uint16_t machine;
    const char *source;
    uint32_t features;      /* the GNU property bits that the stubs satisfy */
    const char *protection; /* the compiler flag with which the resolver satisfies them */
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
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && owner_is_user(path))
        stubs_remove(arena, &(Stubs){.directory = path});
    if (mkdir(path, S_IRWXU) != 0)
        return FAIL(error, "%s cannot be made: %s", path, strerror(errno));
    stubs->directory = path;
    return true;
}

/* A wrapper such as mpicc may add flags of its own, so -fno-lto and -g0 are spelt out. */
static Strings code_flags(Arena *arena, const StubSpec *spec, const Machine *machine) {
    Strings flags = text_split(
        arena, "-c -w -O2 -g0 -fPIC -fno-lto -fno-common -fasynchronous-unwind-tables", " ");
    if (spec->marks.features & machine->features)
        PUSH(arena, &flags, machine->protection);
    return flags;
}

/* Compiling the resolver is most of a deferring link, and at -O2 it takes half as long again. */
static Strings resolver_flags(Arena *arena, const StubSpec *spec, const Machine *machine) {
    const char *text =
        text_format(arena,
                    "-O1 -ffreestanding -fno-stack-protector -DAT_START=%d -DPROGRAM=%d "
                    "-DSEPARATE_FILE=%d -DBIND_NOW=%d -DMUSL=%d -DMARKS=%" PRIu32,
                    spec_loads_at_start(spec), spec->program, spec->separate_file,
                    spec->marks.bind_now, spec->musl, spec->marks.features & machine->features);
    Strings flags = text_split(arena, text, " ");
    if (machine->machine == EM_PPC64 && !spec->musl && spec->marks.linker != MADE_BY_LLD)
        PUSH(arena, &flags, "-DIFUNC");
    return flags;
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

/* With few different sizes, builds can share the assembled stubs. */
static uint64_t room_for(const StubBuilder *builder, uint64_t size, uint64_t least) {
    uint64_t room = least;
    while (room < size)
        room *= 2;
    return builder->store ? room : size;
}

/*
 * A compiler is for the output's machine if the stubs' names can be written into the object that it
 * makes.
 */
static bool assemble_with_first(StubBuilder *builder, Compilers compilers, Strings common_flags,
                                const char *source, const StubSpec *spec, Error *error) {
    Arena *arena = builder->arena;
    Strings flags =
        text_split(arena,
                   text_format(arena, "-DCOUNT=%" PRIu64 " -DMEMORY=%" PRIu64,
                               room_for(builder, spec_import_count(spec) + LOOKUP_STUBS, 32),
                               room_for(builder, contents_memory(spec), 1 << 14)),
                   " ");
    strings_append(arena, &flags, common_flags);
    Strings names = {0}, complaints = {0};
    EACH (compiler, compilers) {
        builder->compiler = *compiler;
        Error failure = {.arena = arena};
        if (stub_builder_compile(builder, flags, source, "stubs.o", path_base(source), &failure) &&
            extend_object(arena, stub_builder_path(builder, "stubs.o"),
                          &(Extension){spec->target, .model = "asneeded_stub"}, &failure))
            return true;
        const char *name = path_base(compiler->at[0]);
        if (strings_have(names, name))
            continue;
        PUSH(arena, &names, name);
        if (!builder->no_compiler)
            PUSH(arena, &complaints, text_format(arena, "%s (%s)", name, failure.message));
    }
    if (complaints.len)
        return FAIL(error, "the stubs cannot be compiled for its machine by %s",
                    strings_join(arena, complaints, ", nor by "));
    return FAIL(error, "the stubs need a C compiler for its machine, and there is none of %s",
                strings_join(arena, names, ", "));
}

/* The resolver would call the very function that it is resolving. */
static bool is_self_sufficient(const StubSpec *spec, const Map *used, Error *error) {
    EACH (library, spec->libraries)
        EACH (import, library->imports)
            if (map_has(used, import->symbol->name))
                return FAIL(error, "it imports %s from %s, and loading a library needs that symbol",
                            import->symbol->name, library->name);
    return true;
}

static const char *unwrapping_flag(Arena *arena, const char *name) {
    return text_format(arena, "-D%s=__real_%s", name, name);
}

/* Under --wrap=dlopen, the resolver's own calls would go to the program's __wrap_dlopen. */
static bool compile_resolver(StubBuilder *builder, const StubSpec *spec, Strings flags,
                             const char *fallbacks, Error *error) {
    Arena *arena = builder->arena;
    const char *source = stub_builder_path(builder, "asneeded-resolver.c");
    const char *text = text_concat(arena, "#include \"resolver.c\"\n", fallbacks);
    if (!stub_builder_write(builder, path_base(source), text, error) ||
        !stub_builder_compile(builder, flags, source, "resolver.o", text, error))
        return false;
    if (spec->separate_file)
        return true;
    Map used = {0};
    Strings renaming = {0};
    ObjectFile object = object_file_read(arena, stub_builder_path(builder, "resolver.o"));
    EACH (symbol, object.symbols) {
        if (!(symbol->flags & SYMBOL_DEFINED))
            map_add(arena, &used, symbol->name, NULL);
        if (strings_have(spec->wrapped, symbol->name))
            PUSH(arena, &renaming, unwrapping_flag(arena, symbol->name));
    }
    if (!is_self_sufficient(spec, &used, error))
        return false;
    if (!renaming.len)
        return true;
    strings_append(arena, &renaming, flags);
    return stub_builder_compile(builder, renaming, source, "resolver.o", text, error);
}

/* If the output defines f, lld sends the calls of a hidden __wrap_f to address 0. */
static bool has_no_wrapper(const StubSpec *spec, Error *error) {
    EACH (library, spec->libraries)
        EACH (import, library->imports) {
            const char *wrapped = text_after(import->symbol->name, "__wrap_");
            if (wrapped && strings_have(spec->wrapped, wrapped))
                return FAIL(error, "lld may not link a stub for %s correctly",
                            import->symbol->name);
        }
    return true;
}

/* `flags` gains what keeps the resolver's own calls of those functions from being wrapped. */
static bool choose_wrapped(Arena *arena, const StubSpec *spec, Stubs *stubs, Strings *flags,
                           Error *error) {
    for (size_t i = 0; i < LOOKUP_STUBS && !spec->separate_file; i++) {
        const Symbol *lookup = spec->lookups[i].symbol;
        if (!lookup)
            continue;
        if (strings_have(spec->wrapped, lookup->name))
            return FAIL(error, "the line has --wrap=%s, which only \"at call\" can do without",
                        lookup->name);
        PUSH(arena, &stubs->wrapped, lookup->name);
        PUSH(arena, flags, unwrapping_flag(arena, lookup->name));
    }
    if (spec->program && !spec->musl && spec_loads_at_start(spec))
        PUSH(arena, &stubs->wrapped, "__libc_start_main");
    return true;
}

bool stubs_build(Arena *arena, Stubs *stubs, StubSpec *spec, Compilers compilers,
                 const char *output, Error *error) {
    const Machine *machine = machine_of(spec->target);
    if (!machine)
        return FAIL(error, "there are no stubs for its machine");
    if (machine->machine == EM_PPC64 && spec->musl &&
        (spec->marks.linker == MADE_BY_GOLD || spec->marks.linker == MADE_BY_MOLD))
        return FAIL(error, "with musl on ppc64le, only GNU ld and lld link the stubs correctly");
    if (spec->marks.linker == MADE_BY_LLD && !has_no_wrapper(spec, error))
        return false;
    if (!make_directory(arena, stubs, output, error))
        return false;
    StubBuilder builder = {arena, stubs->directory, stubs->store,
                           .flags = code_flags(arena, spec, machine)};
    Strings flags = resolver_flags(arena, spec, machine);
    if (!choose_wrapped(arena, spec, stubs, &flags, error) ||
        !assemble_with_first(&builder, with_usual_names(arena, compilers, spec->target), flags,
                             stub_builder_path(&builder, machine->source), spec, error))
        return false;
    stubs->compiler = builder.compiler;

    Fallbacks fallbacks = {0};
    if (!fallbacks_build(&builder, spec, &fallbacks, error)) {
        stubs->bad_rule = fallbacks.bad_rule;
        stubs->said = builder.said;
        return false;
    }
    PUSH(arena, &stubs->objects, stub_builder_path(&builder, "stubs.o"));
    PUSH(arena, &stubs->objects, stub_builder_path(&builder, "resolver.o"));
    strings_append(arena, &stubs->objects, fallbacks.objects);
    Extension extension = contents_of(arena, spec, fallbacks.of_import);
    return extend_object(arena, stubs->objects.at[0], &extension, error) &&
           compile_resolver(&builder, spec, flags, fallbacks.source, error);
}

void stubs_remove(Arena *arena, const Stubs *stubs) {
    Strings names = {0};
    if (!stubs->directory || !file_list(arena, stubs->directory, &names))
        return;
    EACH (name, names)
        unlink(path_join(arena, stubs->directory, *name));
    rmdir(stubs->directory);
}
