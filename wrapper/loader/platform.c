/*
 * Each distribution builds other default directories into glibc's loader, and no file but the
 * loader itself lists them. They are read from its bytes, where they stand as consecutive strings
 * that start and end with a slash. The table of architectures serves when there is no loader.
 */
#include "base/text.h"
#include "elf/constants.h"
#include "loader/loader.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/overlay.h"

#include <ctype.h>
#include <elf.h>
#include <fnmatch.h>

enum { LARGEST_LOADER = 16 << 20 };

static bool is_musl(const Binary *binary) {
    if (binary->interpreter)
        return text_after(path_base(binary->interpreter), "ld-musl-");
    EACH (dependency, binary->dependencies)
        if (text_equal(dependency->name, "libc.so") || text_after(dependency->name, "libc.musl-"))
            return true;
    return false;
}

/* The loader that the file names. A library names none, and is taken to have the usual one. */
static const char *loader_name(Arena *arena, const Binary *binary) {
    if (binary->interpreter)
        return binary->interpreter;
    bool musl = is_musl(binary);
    /* The table has only the hard-float ARM. */
    if (target_float_abi(binary->target, binary->abi) == EF_ARM_ABI_FLOAT_SOFT)
        return musl ? "/lib/ld-musl-arm.so.1" : "/lib/ld-linux.so.3";
    const Architecture *architecture = target_architecture(binary->target);
    if (!architecture)
        return NULL;
    return musl ? text_format(arena, "/lib/ld-musl-%s.so.1", architecture->musl_name)
                : architecture->glibc_loader;
}

bool platform_loads(Arena *arena, const Platform *platform, const Binary *binary) {
    return target_equal(platform->target, binary->target) && platform->musl == is_musl(binary) &&
           platform->float_abi == target_float_abi(binary->target, binary->abi) &&
           text_equal(platform->named_interpreter, loader_name(arena, binary));
}

static Bytes read_whole(Store *store, const char *path) {
    Bytes contents = {0};
    const char *real = path ? store_real_path(store, path) : NULL;
    if (real)
        file_read(store->arena, real, LARGEST_LOADER, &contents, &(Error){.arena = store->arena});
    return contents;
}

static bool holds(Bytes bytes, const char *text) {
    return memmem(bytes.data, bytes.len, text, strlen(text));
}

static bool is_library_dir(const char *text) {
    return text[0] == '/' && text_ends(text, "/") && strstr(text, "/lib") && !strchr(text, ' ');
}

/* On armhf the first follows a number and not a NUL: "\x09\x1d/lib/arm-linux-gnueabihf/". */
static bool starts_dir_list(const char *at, const char *end) {
    const char *next = at + strlen(at) + 1;
    return is_library_dir(at) && (!at[-1] || (next < end && is_library_dir(next)));
}

static Strings embedded_dirs(Arena *arena, Bytes loader) {
    Strings dirs = {0};
    const char *at = loader.data;
    const char *end = loader.data + loader.len;
    while (++at < end && (at = memchr(at, '/', (size_t)(end - at))))
        if (starts_dir_list(at, end))
            break;
    for (; at && at < end && is_library_dir(at); at += strlen(at) + 1)
        PUSH(arena, &dirs, path_clean(arena, at));
    return dirs;
}

/* A glibc that was built with --prefix=/opt/glibc reads /opt/glibc/etc/ld.so.cache. */
static const char *embedded_cache(Bytes loader) {
    static const char name[] = "/ld.so.cache";
    const char *at = loader.data ? memmem(loader.data, loader.len, name, sizeof name) : NULL;
    if (!at)
        return "/etc/ld.so.cache";
    while (at > loader.data && isgraph((unsigned char)at[-1]))
        at--;
    return strchr(at, '/');
}

static Strings usual_dirs(Store *store, Target target) {
    Arena *arena = store->arena;
    const Architecture *architecture = target_architecture(target);
    const char *own = architecture ? path_join(arena, "/lib", architecture->multiarch) : NULL;
    const char *root = store->sysroot ? store->sysroot : "";
    if (!own || (!store_has_directory(store, text_format(arena, "%s%s", root, own)) &&
                 !store_has_directory(store, text_format(arena, "%s/usr%s", root, own))))
        own = target.wide ? "/lib64" : "/lib32";
    return text_split(arena, text_format(arena, "%s:/usr%s:/lib:/usr/lib", own, own), ":");
}

/* Up to glibc 2.36: every selection from these, in order, with the longest first. */
static void add_legacy_subdirs(Arena *arena, Platform *platform) {
    const char *parts[3] = {"tls"};
    size_t count = 1;
    if (platform->name)
        parts[count++] = platform->name;
    if (platform->target.machine == EM_X86_64)
        parts[count++] = "x86_64";
    for (unsigned chosen = (1U << count) - 1; chosen > 0; chosen--) {
        const char *subdir = "";
        for (size_t i = 0; i < count; i++)
            if (chosen >> (count - 1 - i) & 1)
                subdir = path_join(arena, subdir, parts[i]);
        strings_add_once(arena, &platform->subdirs, subdir);
    }
}

static void describe_glibc(Store *store, Platform *platform) {
    Arena *arena = store->arena;
    const char *path = platform->interpreter;
    Bytes loader = path ? constants_segment(arena, store_openable(store, path)) : (Bytes){0};
    if (!loader.data)
        loader = read_whole(store, path);
    if (loader.data)
        platform->default_dirs = embedded_dirs(arena, loader);
    if (!platform->default_dirs.len)
        platform->default_dirs = usual_dirs(store, platform->target);
    platform->cache = sysroot_place(arena, store->sysroot, embedded_cache(loader));
    const char *first = platform->default_dirs.at[0];
    platform->lib = strstr(first, "/lib") ? strstr(first, "/lib") + 1 : "lib";

    Cpu cpu = platform->target.machine == EM_X86_64 ? cpu_describe() : (Cpu){0};
    if (cpu.haswell)
        platform->name = "haswell";
    bool has_levels = !loader.data || holds(loader, "Subdirectories of glibc-hwcaps");
    platform->cpu_level = has_levels ? cpu.level : 0;
    for (int level = platform->cpu_level; level >= 2; level--)
        PUSH(arena, &platform->subdirs, text_format(arena, "glibc-hwcaps/x86-64-v%d", level));
    if (!has_levels || (loader.data && holds(loader, "Legacy HWCAP subdirectories")))
        add_legacy_subdirs(arena, platform);
}

/* PREFIX/lib/ld-musl-ARCH.so.1 reads PREFIX/etc/ld-musl-ARCH.path. */
static void describe_musl(Store *store, Platform *platform) {
    Arena *arena = store->arena;
    const char *loader = platform->interpreter ? platform->interpreter : "";
    const char *name = path_base(loader);
    const char *prefix = path_dir(arena, path_dir(arena, loader));
    const char *file =
        text_format(arena, "%s/etc/%.*s.path", prefix, (int)strcspn(name, "."), name);
    Bytes listed = read_whole(store, file);
    Strings dirs =
        text_split(arena, listed.data ? listed.data : "/lib:/usr/local/lib:/usr/lib", ":\n");
    EACH (dir, dirs)
        if (**dir)
            PUSH(arena, &platform->default_dirs, *dir);
}

Platform *platform_describe(Store *store, const Binary *binary) {
    Arena *arena = store->arena;
    Platform *platform = NEW(arena, Platform);
    platform->target = binary->target;
    platform->musl = is_musl(binary);
    platform->float_abi = target_float_abi(binary->target, binary->abi);
    const char *loader = loader_name(arena, binary);
    if (loader) {
        platform->named_interpreter = text_copy(arena, loader);
        platform->interpreter = sysroot_place(arena, store->sysroot, platform->named_interpreter);
    }
    const Architecture *architecture = target_architecture(binary->target);
    platform->name = architecture ? architecture->platform : NULL;
    if (platform->musl)
        describe_musl(store, platform);
    else
        describe_glibc(store, platform);
    EACH (dir, platform->default_dirs)
        *dir = sysroot_place(arena, store->sysroot, *dir);
    return platform;
}

bool platform_is_default_dir(const char *dir) {
    const char *rest = text_after(dir, "/usr/") ? dir + strlen("/usr") : dir;
    const char *multiarch = text_after(rest, "/lib/");
    if (multiarch)
        return strstr(multiarch, "-linux-") && !strchr(multiarch, '/');
    return text_among(rest, (const char *const[]){"/lib", "/lib64", "/lib32", "/libx32", NULL});
}

/* The loader prints its release from a string of its own, such as "1.2.4_git20230717". */
const char *platform_musl_release(Store *store, Platform *platform) {
    if (!platform->musl_release) {
        platform->musl_release = "";
        Bytes loader = read_whole(store, platform->interpreter);
        for (size_t at = 0; at < loader.len; at += strlen(loader.data + at) + 1)
            if (text_after(loader.data + at, "1.") &&
                fnmatch("1.[0-9].[0-9]*", loader.data + at, 0) == 0)
                platform->musl_release = text_slice(store->arena, loader.data + at,
                                                    strspn(loader.data + at, "0123456789."));
    }
    return *platform->musl_release ? platform->musl_release : NULL;
}
