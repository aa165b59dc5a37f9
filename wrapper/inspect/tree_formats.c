#include "base/text.h"
#include "inspect/loads.h"
#include "output/json.h"
#include "output/output.h"

static void write_remark(Buffer *out, const char *remark) {
    buffer_add(out, out->colour ? " \033[2m" : " ");
    write_visible(out, remark);
    buffer_add(out, out->colour ? "\033[0m" : "");
}

/* Without the end of the line. */
static void write_library(Buffer *out, int depth, const char *name, Found found,
                          const char *package) {
    buffer_format(out, "%*s", depth * 2, "");
    write_visible(out, name);
    buffer_add(out, " => ");
    if (found.path) {
        write_visible(out, found.path);
        write_remark(out, text_format(out->arena, "(%s)", found_by_name(found.by)));
    } else {
        buffer_add(out, out->colour ? "\033[1;31mnot found\033[0m" : "not found");
    }
    if (package)
        write_remark(out, text_format(out->arena, "[%s]", package));
    if (found.unusable) {
        buffer_add(out, ": the loader gives up at ");
        write_visible(out, found.unusable);
    }
}

/* Each library is shown once, under the one that first asks for it. */
static void write_branch(Buffer *out, const Tree *tree, const Loaded *parent, int depth) {
    EACH (entry, tree->closure->order) {
        const Loaded *library = *entry;
        if (tree->parents[library->position] != parent)
            continue;
        write_library(out, depth, library->name, library->found, tree->packages[library->position]);
        buffer_add(out, library->auditing && !parent->auditing ? ", as an auditor\n" : "\n");
        write_branch(out, tree, library, depth + 1);
    }
    EACH (deferred, tree->deferred) {
        if (deferred->user != parent)
            continue;
        write_library(out, depth, deferred->name, deferred->found, deferred->package);
        buffer_add(out, ", deferred\n");
    }
}

static void write_trees(Buffer *out, const void *result) {
    Trees trees = *(const Trees *)result;
    EACH (tree, trees.all) {
        write_visible(out, tree->file);
        if (tree_host(tree))
            write_remark(out, text_format(out->arena, "(in its host %s)", tree_host(tree)));
        buffer_add(out, tree->closure ? "\n" : " loads nothing\n");
        if (tree->closure)
            write_branch(out, tree, tree->closure->subject, 1);
    }
}

static void write_libraries_json(Buffer *out, const Tree *tree) {
    EACH (entry, tree->closure->order) {
        const Loaded *library = *entry;
        if (!tree->parents[library->position])
            continue;
        json_open_object(out, NULL);
        json_put_text(out, "name", library->name);
        json_put_text(out, "path", library->found.path);
        json_put_text(out, "needed_by", tree_name(tree, tree->parents[library->position]));
        json_put_text(out, "found_by",
                      library->found.path ? found_by_name(library->found.by) : NULL);
        json_put_text(out, "package", tree->packages[library->position]);
        json_close_object(out);
    }
}

static void write_trees_json(Buffer *out, const void *result) {
    Trees trees = *(const Trees *)result;
    json_open_result(out);
    json_open_array(out, "files");
    EACH (tree, trees.all) {
        json_open_object(out, NULL);
        json_put_text(out, "file", tree->file);
        json_open_array(out, "libraries");
        if (tree->closure)
            write_libraries_json(out, tree);
        json_close_array(out);
        json_open_array(out, "deferred");
        EACH (deferred, tree->deferred)
            write_deferred_json(out, deferred, tree_name(tree, deferred->user));
        json_close_array(out);
        if (tree_host(tree))
            json_put_text(out, "host", tree_host(tree));
        json_close_object(out);
    }
    json_close_array(out);
    json_close_result(out, (Strings){0});
}

static const char *quoted(const Buffer *out, const char *text) {
    Buffer inside = {.arena = out->arena, .renames = out->renames};
    write_dot(&inside, text);
    return text_format(out->arena, "\"%s\"", buffer_text(&inside));
}

static const char *node_id(const Buffer *out, const Loaded *loaded) {
    return quoted(out, loaded->found.path ? loaded->found.path : loaded->name);
}

/* Files share libraries, and a statement is written once. */
static void write_statement(Buffer *out, Map *written, const char *statement) {
    if (map_add(out->arena, written, statement, NULL))
        buffer_format(out, "  %s;\n", statement);
}

static void write_node(Buffer *out, Map *written, const Tree *tree, const Loaded *loaded) {
    Arena *arena = out->arena;
    const char *id = node_id(out, loaded);
    const char *style = loaded == tree->closure->subject ? ", style=bold"
                        : !loaded->found.path            ? ", style=dashed, color=red"
                                                         : "";
    write_statement(
        out, written,
        text_format(arena, "%s [label=%s%s]", id, quoted(out, path_base(loaded->name)), style));
    EACH (need, loaded->needs)
        if (*need)
            write_statement(out, written, text_format(arena, "%s -> %s", id, node_id(out, *need)));
}

static void write_deferred_edge(Buffer *out, Map *written, const Deferred *deferred) {
    Arena *arena = out->arena;
    const char *id = quoted(out, deferred->found.path ? deferred->found.path : deferred->name);
    write_statement(
        out, written,
        text_format(arena, "%s [label=%s]", id, quoted(out, path_base(deferred->name))));
    write_statement(
        out, written,
        text_format(arena, "%s -> %s [style=dotted]", node_id(out, deferred->user), id));
}

static void write_trees_dot(Buffer *out, const void *result) {
    Trees trees = *(const Trees *)result;
    Map written = {0};
    buffer_add(out, "digraph libraries {\n  rankdir=LR;\n  node [shape=box];\n");
    EACH (tree, trees.all) {
        if (!tree->closure)
            write_statement(out, &written, quoted(out, tree->file));
        for (size_t i = 0; tree->closure && i < tree->closure->order.len; i++)
            if (tree_shows(tree, tree->closure->order.at[i]))
                write_node(out, &written, tree, tree->closure->order.at[i]);
        EACH (deferred, tree->deferred)
            write_deferred_edge(out, &written, deferred);
    }
    buffer_add(out, "}\n");
}

/* It includes the optional libraries that are found, since they too load at start. */
static void write_trees_list(Buffer *out, const void *result) {
    Trees trees = *(const Trees *)result;
    Arena *arena = out->arena;
    Map written = {0};
    EACH (tree, trees.all) {
        if (!tree->closure)
            continue;
        const Closure *whole = closure_with_deferred(tree->closure);
        Loaded **reached_from = closure_reached_through(arena, whole, deferred_is_optional, NULL);
        EACH (entry, whole->order) {
            const Loaded *library = *entry;
            const char *path = library->found.path;
            if (!reached_from[library->position] ||
                !map_add(arena, &written, path ? path : library->name, NULL))
                continue;
            if (path)
                write_linef(out, "%s", path);
            else
                say(arena, LEVEL_WARNING, "%s is not found, so the list lacks it", library->name);
        }
    }
}

const Format tree_formats[] = {{"text", write_trees},
                               {"json", write_trees_json},
                               {"dot", write_trees_dot},
                               {"list", write_trees_list},
                               {0}};
