#include "os/file.h"
#include "os/process.h"
#include "rewrite/repair.h"

#include <stdlib.h>

static bool is_gcc_code(const ObjectFile *object) {
    return object->code == CODE_GCC_FAT || object->code == CODE_GCC_SLIM;
}

static bool is_llvm(Compiler compiler) {
    return compiler.family == FAMILY_CLANG || compiler.family == FAMILY_FLANG;
}

/* The format does not follow from the release: GCC 10 writes 9.0, and 11.2 cannot read 11.3. */
static const char *ask_format(Arena *arena, Strings compiler) {
    const char *file = file_in_memory(arena, "", false);
    static const char *const languages[] = {"c", "f95"};
    for (size_t i = 0; file && i < COUNT(languages); i++) {
        Strings argv = {0};
        strings_append(arena, &argv, compiler);
        const char *question =
            text_format(arena, "-flto -c -x %s /dev/null -o %s", languages[i], file);
        strings_append(arena, &argv, text_split(arena, question, " "));
        ObjectFile object =
            process_ask(arena, argv) ? object_file_read(arena, file) : (ObjectFile){0};
        if (is_gcc_code(&object))
            return text_format(arena, "%d %d", object.gcc_format.major, object.gcc_format.minor);
    }
    return NULL;
}

static void learn_format(Arena *arena, Strings compiler, LtoLink *link) {
    const char *key = compiler_cache_key(arena, "LTO format", compiler);
    const char *format = cache_get(arena, CACHE_ANSWERS, key);
    if (!format && (format = ask_format(arena, compiler)))
        cache_put(arena, CACHE_ANSWERS, key, format);
    link->format_unknown = !format;
    char *minor = NULL;
    if (format) {
        link->format.major = (int)strtol(format, &minor, 10);
        link->format.minor = (int)strtol(minor, NULL, 10);
    }
}

/* conda-forge's clang has no LLVMgold.so, which it gives to any linker but lld. */
static bool lacks_plugin(Arena *arena, Strings toolchain) {
    Strings words = {0};
    strings_append(arena, &words, toolchain);
    PUSH(arena, &words, "-flto");
    Strings linker_words = compiler_linker_line(arena, words);
    EACH (word, linker_words)
        if (text_after(*word, "-plugin=") && text_ends(*word, "/LLVMgold.so"))
            return !file_exists(text_after(*word, "-plugin="));
    return false;
}

LtoLink lto_link_describe(const Code *code, const Command *command, Strings compiler,
                          Strings toolchain) {
    Arena *arena = code->arena;
    bool has_code = false;
    bool gcc_code = false;
    EACH (part, code->reached) {
        has_code = has_code || object_file_has_lto((*part)->object);
        gcc_code = gcc_code || is_gcc_code((*part)->object);
    }
    if (!has_code && lto_state(command) != LTO_ENABLED)
        return (LtoLink){0};
    LtoLink link = {compiler_identify(arena, compiler), lto_state(command),
                    .own_plugin = command_value(arena, command, ROLE_PLUGIN)};
    if (link.compiler.family == FAMILY_UNKNOWN || link.compiler.family == FAMILY_NVCC)
        return link;
    bool no_plugin = is_llvm(link.compiler) && lacks_plugin(arena, toolchain);
    /* With its plugin and -flto, clang does the same whichever the linker is. */
    bool matters =
        no_plugin || (has_code && !(is_llvm(link.compiler) && link.state == LTO_ENABLED));
    link.lld = matters && compiler_linker(arena, toolchain) == LINKER_LLD;
    link.lacks_plugin = no_plugin && !link.lld;
    if (gcc_code && link.compiler.family == FAMILY_GCC)
        learn_format(arena, compiler, &link);
    return link;
}

static bool is_from_other_gcc(const ObjectFile *object, const LtoLink *link) {
    return is_gcc_code(object) && !link->format_unknown &&
           (object->gcc_format.major != link->format.major ||
            object->gcc_format.minor != link->format.minor);
}

static const char *describe_bytecode(Arena *arena, LtoFormat format) {
    if (!format.major)
        return "the LTO bytecode of a GCC before 10";
    return text_format(arena, "the LTO bytecode of GCC %d (format %d.%d)",
                       format.major == 9 ? 10 : format.major, format.major, format.minor);
}

static Edit append_flag(Arena *arena, const char *flag, const Part *part, const char *what) {
    return (Edit){EDIT_APPEND, .text = flag,
                  .reason = text_format(arena, "%s is %s", part_label(arena, part), what)};
}

Edits lto_code_flags(const Code *code, const LtoLink *link) {
    Arena *arena = code->arena;
    Family family = link->compiler.family;
    const Part *own = NULL;
    const Part *other_fat = NULL;
    EACH (part, code->reached) {
        const ObjectFile *object = (*part)->object;
        bool other = family == FAMILY_GCC && is_from_other_gcc(object, link);
        if (!other_fat && other && object->code == CODE_GCC_FAT)
            other_fat = *part;
        if (!own && ((is_llvm(link->compiler) && object->code == CODE_BITCODE) ||
                     (family == FAMILY_GCC && object->code == CODE_GCC_SLIM && !other)))
            own = *part;
    }
    /* lld reads bitcode unasked, and gcc reads its own bytecode unless it is told not to. */
    bool reads_lto =
        link->state == LTO_ENABLED || (family == FAMILY_GCC && link->state != LTO_DISABLED);
    Edits edits = {0};
    if (link->lld)
        return edits;
    if (link->lacks_plugin && reads_lto && !own)
        PUSH(arena, &edits,
             (Edit){EDIT_APPEND, .text = "-fno-lto",
                    .reason =
                        "the compiler's LLVMgold.so is not installed, and no object needs it"});
    else if (own && !reads_lto && !link->lacks_plugin)
        PUSH(arena, &edits, append_flag(arena, "-flto", own, "this compiler's LTO code"));
    else if (other_fat && !own && reads_lto)
        PUSH(arena, &edits,
             append_flag(arena, "-fno-lto", other_fat, "a fat object of another GCC"));
    return edits;
}

const char *lto_code_unreadable(Arena *arena, const Part *part, const LtoLink *link) {
    const ObjectFile *object = part->object;
    Family family = link->compiler.family;
    bool slim = object->code == CODE_GCC_SLIM;
    if ((!slim && object->code != CODE_BITCODE) || link->own_plugin || family == FAMILY_UNKNOWN ||
        family == FAMILY_NVCC)
        return NULL;
    bool readable = slim ? family == FAMILY_GCC && !link->lld && !is_from_other_gcc(object, link)
                         : is_llvm(link->compiler) || link->lld;
    const char *label = part_label(arena, part);
    if (!readable)
        return text_format(
            arena,
            "%s holds only %s, which %s cannot link: build it with the same compiler, or without "
            "-flto",
            label, slim ? describe_bytecode(arena, object->gcc_format) : "LLVM bitcode",
            link->lld ? "lld" : compiler_describe(arena, link->compiler));
    if (link->lacks_plugin)
        return text_format(arena,
                           "%s holds only LLVM bitcode, and the compiler's LLVMgold.so is not "
                           "installed: link with -fuse-ld=lld, or build it without -flto",
                           label);
    if (slim && link->state == LTO_DISABLED)
        return text_format(arena, "%s holds only LTO code, and the line says -fno-lto", label);
    if (!part->mandatory && !part->indexed)
        return text_format(arena,
                           "%s holds LTO code that its archive's index does not list: run this "
                           "compiler's %s on the archive",
                           label, slim ? "gcc-ranlib" : "llvm-ranlib");
    return NULL;
}

Parts lto_code_lost(const Code *code, const LtoLink *link, Strings unresolved) {
    Arena *arena = code->arena;
    Map missed = {0};
    EACH (name, unresolved)
        map_add(arena, &missed, *name, NULL);
    Parts lost = {0};
    EACH (part, code->reached) {
        bool wanted = false;
        if (lto_code_unreadable(arena, *part, link))
            EACH (symbol, (*part)->object->symbols)
                wanted = wanted || (symbol->flags & SYMBOL_DEFINED &&
                                    ((*part)->mandatory || map_has(&missed, symbol->name)));
        if (wanted)
            PUSH(arena, &lost, *part);
    }
    return lost;
}
