#include "cmdline/command.h"

typedef struct {
    const char *opening; /* a state flag that is put in force before this word */
    const char *instead; /* a word that takes its place */
    bool closing, deleted;
} WordChange;

typedef struct {
    const Edit *edit; /* removes or replaces it */
    bool words_changed;
} ArgumentChange;

typedef struct {
    Arena *arena;
    const Command *command;
    Strings result;
    Strings pending; /* linker words that have not been written yet */
} Writer;

/* Writes the pending words as one -Wl list, or one by one if a comma would split a word. */
static void flush(Writer *writer) {
    Arena *arena = writer->arena;
    Dialect dialect = writer->command->dialect;
    bool listable = dialect != DIALECT_LD && dialect != DIALECT_NVCC;
    EACH (word, writer->pending)
        listable = listable && !strchr(*word, ',');
    if (listable && writer->pending.len) {
        PUSH(arena, &writer->result,
             text_format(arena, "-Wl,%s", strings_join(arena, writer->pending, ",")));
    } else {
        EACH (word, writer->pending) {
            if (dialect != DIALECT_LD)
                PUSH(arena, &writer->result, "-Xlinker");
            PUSH(arena, &writer->result, *word);
        }
    }
    writer->pending.len = 0;
}

static void write_word(Writer *writer, const LinkWord *word, WordChange change) {
    Arena *arena = writer->arena;
    if (change.opening) {
        PUSH(arena, &writer->pending, "--push-state");
        PUSH(arena, &writer->pending, change.opening);
    }
    if (change.instead)
        PUSH(arena, &writer->pending, change.instead);
    if (!change.deleted && word->carrier == CARRIED_IN_LIST) {
        PUSH(arena, &writer->pending, word->text);
    } else if (!change.deleted) {
        flush(writer);
        argument_words(arena, &writer->command->arguments.at[word->argument], &writer->result);
    }
    if (change.closing)
        PUSH(arena, &writer->pending, "--pop-state");
}

static void mark_item(const Command *command, const Edit *edit, WordChange *words,
                      ArgumentChange *arguments) {
    const LinkItem *item = edit->item;
    for (size_t i = item->first; i <= item->last; i++) {
        words[i].deleted = words[i].deleted || edit->kind != EDIT_ENCLOSE;
        arguments[command->line.words.at[i].argument].words_changed = true;
    }
    if (edit->kind == EDIT_SUBSTITUTE)
        words[item->first].instead = edit->text;
    if (edit->kind == EDIT_ENCLOSE) {
        words[item->first].opening = edit->text;
        words[item->last].closing = true;
    }
}

static void write_arguments(Writer *writer, Edits edits) {
    const Command *command = writer->command;
    WordChange *words = NEW_ARRAY(writer->arena, WordChange, command->line.words.len);
    ArgumentChange *changes = NEW_ARRAY(writer->arena, ArgumentChange, command->arguments.len);
    EACH (edit, edits) {
        if (edit->item)
            mark_item(command, edit, words, changes);
        else if (edit->argument && !changes[edit->argument - command->arguments.at].edit)
            changes[edit->argument - command->arguments.at].edit = edit;
    }
    for (size_t i = 0, w = 0; i < command->arguments.len; i++) {
        ArgumentChange change = changes[i];
        for (; w < command->line.words.len && command->line.words.at[w].argument == i; w++) {
            words[w].deleted = words[w].deleted || change.edit;
            if (change.words_changed)
                write_word(writer, &command->line.words.at[w], words[w]);
        }
        flush(writer);
        if (change.edit && change.edit->kind == EDIT_REPLACE)
            PUSH(writer->arena, &writer->result, change.edit->text);
        else if (!change.edit && !change.words_changed)
            argument_words(writer->arena, &command->arguments.at[i], &writer->result);
    }
}

static void write_additions(Writer *writer, Edits edits, EditKind kind) {
    EACH (edit, edits) {
        if (edit->kind == kind)
            PUSH(writer->arena, kind == EDIT_APPEND ? &writer->result : &writer->pending,
                 edit->text);
        flush(writer);
    }
}

Strings edits_apply(Arena *arena, const Command *command, Edits edits) {
    Writer writer = {.arena = arena, .command = command};
    bool inside = false;
    EACH (edit, edits)
        inside = inside || edit->argument || edit->item;
    write_additions(&writer, edits, EDIT_LINKER_FIRST);
    /* Response files stay closed unless something in the middle of the line changes. */
    if (inside)
        write_arguments(&writer, edits);
    else
        strings_append(arena, &writer.result, command->words);
    write_additions(&writer, edits, EDIT_APPEND);
    write_additions(&writer, edits, EDIT_LINKER_LAST);
    return writer.result;
}

Edits edits_join(Arena *arena, Edits first, Edits second) {
    Edits all = {0};
    EACH (edit, first)
        PUSH(arena, &all, *edit);
    EACH (edit, second)
        PUSH(arena, &all, *edit);
    return all;
}

const char *edit_describe(Arena *arena, const Command *command, const Edit *edit) {
    const char *carrier = command->dialect == DIALECT_LD     ? ""
                          : command->dialect == DIALECT_NVCC ? "-Xlinker "
                                                             : "-Wl,";
    const char *item = NULL;
    if (edit->item)
        item = item_is_input(edit->item) ? item_label(arena, edit->item)
                                         : item_words(arena, &command->line, edit->item);
    switch (edit->kind) {
    case EDIT_REMOVE:
        return text_format(arena, "remove %s", argument_text(arena, edit->argument));
    case EDIT_REPLACE:
        return text_format(arena, "replace %s by %s", edit->argument->text, edit->text);
    case EDIT_APPEND:
        return text_format(arena, "add %s", edit->text);
    case EDIT_LINKER_FIRST:
        return text_format(arena, "add %s%s at the front", carrier, edit->text);
    case EDIT_LINKER_LAST:
        return text_format(arena, "add %s%s", carrier, edit->text);
    case EDIT_ENCLOSE:
        return text_format(arena, "link %s under %s", item, edit->text);
    case EDIT_SUBSTITUTE:
        return text_format(arena, "replace %s by %s", item, edit->text);
    case EDIT_DELETE:
        break;
    }
    return text_format(arena, "remove %s", item);
}
