#include "link/code.h"

#include "base/text.h"
#include "link/inputs.h"

const char *part_label(Arena *arena, const Part *part) {
    return part->member ? text_format(arena, "%s(%s)", path_base(part->input->path),
                                      path_base(part->member->name))
                        : part->input->path;
}

static void reach(Code *code, Part *part) {
    if (part->object)
        return;
    Arena *arena = code->arena;
    const ArchiveMember *member = part->member;
    const char *key = member
                          ? text_format(arena, "%s\n%ju", member->path, (uintmax_t)member->offset)
                          : part->input->path;
    ObjectFile *object = map_get(code->files, key);
    if (!object) {
        object = NEW(arena, ObjectFile);
        *object = member ? object_file_read_part(arena, member->path, member->offset, member->size)
                         : object_file_read(arena, key);
        map_put(arena, code->files, key, object);
    }
    part->object = object;
    /* An archive may hold data beside its objects, and an object may have no symbol at all. */
    if (object->code == CODE_NONE
            ? !member || part->indexed
            : object->linked || (!object->has_symbols && object->code != CODE_NATIVE))
        code->unread = part_label(arena, part);
    PUSH(arena, &code->reached, part);
}

Parts code_archive_definers(const Code *code, const char *name) {
    const Parts *parts = map_get(&code->archive_definers, name);
    return parts ? *parts : (Parts){0};
}

static void add_archive(Code *code, const Input *input, Parts *doubtful);

static void reach_definers(Code *code, const char *name, const Part *asker) {
    /* The list grows while it is gone through, if a stand-in is replaced by its members. */
    const Parts *parts = map_get(&code->archive_definers, name);
    for (size_t i = 0; parts && i < parts->len; i++) {
        Part *part = parts->at[i];
        if (!part->member && !part->object) {
            part->object = NEW(code->arena, ObjectFile);
            add_archive(code, part->input, &(Parts){0});
        }
        if (!part->object) {
            part->asker = asker;
            part->asked_for = name;
        }
        reach(code, part);
    }
}

static void follow_references(Code *code) {
    while (code->depth == READ_REACHED && code->archive_definers.len &&
           code->followed < code->reached.len) {
        const Part *part = code->reached.at[code->followed++];
        EACH (symbol, part->object->symbols)
            if (!(symbol->flags & (SYMBOL_DEFINED | SYMBOL_WEAK)))
                reach_definers(code, symbol->name, part);
    }
}

void code_reach(Code *code, const char *name) {
    reach_definers(code, name, NULL);
    follow_references(code);
}

static const Archive *archive_of(Code *code, const char *path) {
    const char *key = text_format(code->arena, "%s\narchive", path);
    Archive *archive = map_get(code->files, key);
    if (!archive) {
        archive = NEW(code->arena, Archive);
        *archive = archive_read(code->arena, path, false);
        map_put(code->arena, code->files, key, archive);
    }
    return archive;
}

static void add_definer(Code *code, const char *name, Part *part) {
    Parts *parts = map_get(&code->archive_definers, name);
    if (!parts) {
        parts = NEW(code->arena, Parts);
        map_put(code->arena, &code->archive_definers, name, parts);
    }
    PUSH(code->arena, parts, part);
}

/* Most links take nothing from the driver's archives, so one part stands in for all the members. */
static void add_drivers_archive(Code *code, const Input *input) {
    Part *part = NEW(code->arena, Part);
    part->input = input;
    Archive archive = archive_read(code->arena, input->path, true);
    EACH (symbol, archive.index)
        add_definer(code, symbol->name, part);
}

/* Members that the index cannot vouch for are added to `doubtful`. */
static void add_archive(Code *code, const Input *input, Parts *doubtful) {
    const Archive *archive = archive_of(code, input->path);
    if (!archive->whole)
        code->unread = input->path;
    bool mandatory = input->item && input->item->state.whole_archive;
    Part *parts = NEW_ARRAY(code->arena, Part, archive->members.len);
    EACH (symbol, archive->index) {
        /* That is all that an `ar` without GCC's plugin sees in a slim object. */
        if (text_after(symbol->name, "__gnu_lto_"))
            continue;
        parts[symbol->member].indexed = true;
        if (!mandatory)
            add_definer(code, symbol->name, &parts[symbol->member]);
    }
    for (size_t i = 0; i < archive->members.len; i++) {
        parts[i] = (Part){input, &archive->members.at[i], .mandatory = mandatory,
                          .indexed = parts[i].indexed};
        if (mandatory)
            reach(code, &parts[i]);
        else if ((code->source && code->depth == READ_REACHED) || !parts[i].indexed)
            PUSH(code->arena, doubtful, &parts[i]);
    }
}

static void add_object(Code *code, const Input *input, Parts *lazy) {
    Part *part = NEW(code->arena, Part);
    *part = (Part){.input = input, .mandatory = !(input->item && input->item->state.lazy)};
    if (part->mandatory)
        reach(code, part);
    else
        PUSH(code->arena, lazy, part);
}

/* Such an object has no index to go by, so it is read whether or not it is wanted. */
static void add_lazy_object(Code *code, Part *part) {
    part->indexed = true;
    reach(code, part);
    EACH (symbol, part->object->symbols)
        if (symbol->flags & SYMBOL_DEFINED)
            add_definer(code, symbol->name, part);
}

Code *code_gather(Arena *arena, Map *files, const Command *command, const Inputs *inputs,
                  Depth depth) {
    Code *code = NEW(arena, Code);
    *code = (Code){arena, files, depth, .source = NULL};
    EACH (input, inputs->all)
        if (input->kind == INPUT_SOURCE && !code->source)
            code->source = input;
    Parts doubtful = {0};
    Parts lazy = {0};
    EACH (input, inputs->all) {
        bool whole = input->item && input->item->state.whole_archive;
        if (input->kind == INPUT_ARCHIVE && !whole && depth == READ_MANDATORY)
            code->has_more = true;
        else if (input->kind == INPUT_ARCHIVE && !input->item)
            add_drivers_archive(code, input);
        else if (input->kind == INPUT_ARCHIVE)
            add_archive(code, input, &doubtful);
        else if (input->kind == INPUT_OBJECT)
            add_object(code, input, &lazy);
    }
    EACH (part, lazy)
        add_lazy_object(code, *part);
    EACH (part, doubtful)
        reach(code, *part);
    if (depth == READ_REACHED) {
        Strings demands = demands_gather(arena, command, inputs);
        EACH (name, demands)
            reach_definers(code, *name, NULL);
        code_reach(code, "main");
    }
    return code;
}

Definition code_definition(Code *code, const char *name) {
    while (code->registered < code->reached.len) {
        const Part *part = code->reached.at[code->registered++];
        EACH (symbol, part->object->symbols) {
            if (!(symbol->flags & SYMBOL_DEFINED))
                continue;
            Definition *definition = NEW(code->arena, Definition);
            *definition = (Definition){part, symbol};
            map_add(code->arena, &code->definitions, symbol->name, definition);
        }
    }
    const Definition *definition = map_get(&code->definitions, name);
    return definition ? *definition : (Definition){0};
}
