#include "os/overlay.h"

#include "base/memory.h"
#include "base/text.h"
#include "os/file.h"

#include <errno.h>

const char *sysroot_place(Arena *arena, const char *sysroot, const char *path) {
    return sysroot && path[0] == '/' ? path_join(arena, sysroot, path + 1) : path;
}

const char *sysroot_place_either(Arena *arena, const char *sysroot, const char *path) {
    const char *real = sysroot ? sysroot_real_path(arena, sysroot, path) : NULL;
    return real && path_is_under(real, sysroot) ? path : sysroot_place(arena, sysroot, path);
}

const char *sysroot_real_path(Arena *arena, const char *sysroot, const char *path) {
    return sysroot ? overlay_real_path(&(Overlay){arena, .sysroot = sysroot}, path)
                   : file_real_path(arena, path);
}

/* One name in the merged tree. */
typedef struct Node {
    const char *path; /* once it is installed */
    struct Node *parent;
    const char **copies;   /* where each layer has it, and last the machine; NULL if one has not */
    const char *first;     /* the copy that hides the others */
    const char *target;    /* if that is a symlink */
    const char *staged_at; /* if it is a layer's own directory */
    Map children;
} Node;

static Node *new_node(Overlay *overlay, Node *parent, const char *name) {
    Arena *arena = overlay->arena;
    Layers layers = overlay->layers;
    Node *node = NEW(arena, Node);
    node->path = parent ? path_join(arena, parent->path, name) : "/";
    node->parent = parent;
    node->copies = NEW_ARRAY(arena, const char *, layers.len + 1);
    for (size_t i = 0; i <= layers.len; i++) {
        const char *copy = NULL;
        if (i == layers.len)
            copy = !parent || parent->copies[i] ? node->path : NULL;
        else if (text_equal(layers.at[i].at, node->path))
            copy = layers.at[i].dir;
        else if (parent && parent->copies[i])
            copy = path_join(arena, parent->copies[i], name);
        struct stat status;
        if (!copy || lstat(copy, &status) != 0)
            continue;
        if (!node->first) {
            node->first = copy;
            node->target = S_ISLNK(status.st_mode) ? file_link_target(arena, copy) : NULL;
        }
        node->copies[i] = S_ISDIR(status.st_mode) ? copy : NULL;
    }
    EACH (layer, layers)
        if (text_equal(layer->dir, node->first) && !text_equal(layer->at, node->path))
            node->staged_at = layer->at;
    return node;
}

static Node *child(Overlay *overlay, Node *dir, const char *name) {
    Node *node = map_get(&dir->children, name);
    if (!node) {
        node = new_node(overlay, dir, name);
        map_put(overlay->arena, &dir->children, path_base(node->path), node);
    }
    return node;
}

/* The way that is left once the symlink or the staged directory at `node` has been followed. */
static const char *follow(const Overlay *overlay, Arena *arena, const Node *node,
                          const char *rest) {
    const char *target = node->staged_at ? node->staged_at : node->target;
    if (!node->staged_at && target[0] == '/' && overlay->sysroot &&
        path_is_under(node->path, overlay->sysroot))
        target = text_concat(arena, overlay->sysroot, target);
    return path_join(arena, target, rest);
}

static Node *resolve(Overlay *overlay, const char *path) {
    if (!overlay->top)
        overlay->top = new_node(overlay, NULL, "");
    Arena scratch = {0};
    const char *rest = file_absolute(&scratch, path);
    Node *node = overlay->top;
    int symlinks = 0;
    while (*rest && node->first && symlinks <= MOST_SYMLINKS) {
        size_t len = strcspn(rest, "/");
        const char *part = text_slice(&scratch, rest, len);
        rest += len + (rest[len] == '/');
        if (text_equal(part, "..")) {
            node = node->parent && !text_equal(node->path, overlay->sysroot) ? node->parent : node;
        } else if (*part && !text_equal(part, ".")) {
            node = child(overlay, node, part);
            if (node->target || node->staged_at) {
                rest = follow(overlay, &scratch, node, rest);
                node = rest[0] == '/' ? overlay->top : node->parent;
                symlinks++;
            }
        }
    }
    arena_free(&scratch);
    errno = symlinks > MOST_SYMLINKS ? ELOOP : ENOENT;
    return node->first && symlinks <= MOST_SYMLINKS ? node : NULL;
}

const char *overlay_real_path(Overlay *overlay, const char *path) {
    const Node *node = resolve(overlay, path);
    return node ? node->first : NULL;
}

const char *overlay_installed_path(Overlay *overlay, const char *path) {
    const Node *node = resolve(overlay, path);
    return node ? node->path : NULL;
}

const char *overlay_locate(Overlay *overlay, const char *path) {
    Node *dir = resolve(overlay, path_dir(overlay->arena, path));
    return dir ? child(overlay, dir, path_base(path))->first : NULL;
}

Strings overlay_list(Overlay *overlay, const char *dir) {
    const Node *node = resolve(overlay, dir);
    Strings names = {0};
    for (size_t i = 0; node && i <= overlay->layers.len; i++)
        if (node->copies[i])
            file_list(overlay->arena, node->copies[i], &names);
    return names;
}

const Layer *overlay_layer_of(Layers layers, const char *path) {
    EACH (layer, layers)
        if (path_is_under(path, layer->dir))
            return layer;
    return NULL;
}

/* Where /lib leads to /usr/lib, dpkg, rpm and `make install` all put DESTDIR/lib's files there. */
static void add_redirected(Overlay *machine, Layers *layers, Layer shared) {
    Arena *arena = machine->arena;
    Strings names = {0};
    file_list(arena, shared.dir, &names);
    EACH (name, names) {
        Layer below = {path_join(arena, shared.dir, *name), NULL};
        const char *spelt = path_join(arena, shared.at, *name);
        struct stat status;
        if (lstat(below.dir, &status) != 0 || !S_ISDIR(status.st_mode) ||
            !(below.at = overlay_real_path(machine, spelt)) || !file_is_directory(below.at))
            continue;
        if (!text_equal(below.at, spelt))
            PUSH(arena, layers, below);
        add_redirected(machine, layers, below);
    }
}

void overlay_stage(Arena *arena, const char *sysroot, Layers *layers, Layer layer) {
    PUSH(arena, layers, layer);
    if (!text_equal(layer.dir, layer.at))
        add_redirected(&(Overlay){arena, .sysroot = sysroot}, layers, layer);
}
