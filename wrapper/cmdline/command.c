#include "cmdline/command.h"

#include "base/text.h"
#include "os/file.h"

/* clang-format off */
static const char *const source_suffixes[] = {
    "c", "i", "ii", "cc", "cp", "cxx", "cpp", "CPP", "c++", "C", "CC", "cppm", "m", "mi", "mm", "M",
    "s", "S", "sx", "f", "for", "ftn", "F", "FOR", "FTN", "fpp", "FPP", "f77", "f90", "f95", "f03",
    "f08", "F90", "F95", "F03", "F08", "cu", "cuf", "hip", "ll", "bc", "d", "go", NULL,
};
/* clang-format on */

static const char *const header_suffixes[] = {"h",   "hh",  "H",   "hp",  "hxx",
                                              "hpp", "HPP", "h++", "tcc", NULL};

typedef struct {
    Arena *arena;
    Command *command;
    const char *language; /* from -x, or NULL */
    bool has_header, no_link, query;
    bool may_be_value; /* the argument that is being read */
} Parser;

void argument_words(Arena *arena, const Argument *argument, Strings *words) {
    PUSH(arena, words, argument->text);
    if (argument->option.span == 2 && argument->option.value)
        PUSH(arena, words, argument->option.value);
}

const char *argument_text(Arena *arena, const Argument *argument) {
    Strings words = {0};
    argument_words(arena, argument, &words);
    return strings_join(arena, words, " ");
}

static void add_link_word(Parser *parser, const char *text, Carrier carrier) {
    Command *command = parser->command;
    PUSH(parser->arena, &command->line.words,
         (LinkWord){text, command->arguments.len - 1, carrier, parser->may_be_value});
}

/* The linker expands response files of its own. */
static void add_linker_words(Parser *parser, const char *word) {
    Strings words = {0};
    response_expand(&parser->command->expansion, word, &words);
    EACH (each, words) {
        if (parser->command->dialect == DIALECT_NVCC && strchr(*each, ','))
            parser->command->unclear = "nvcc would split a linker's word that holds a comma";
        add_link_word(parser, *each, CARRIED_IN_LIST);
    }
}

static void add_input(Parser *parser, const char *name) {
    const char *dot = strrchr(path_base(name), '.');
    const char *suffix = dot ? dot + 1 : "";
    bool header = parser->language ? text_ends(parser->language, "-header")
                                   : text_among(suffix, header_suffixes);
    bool source = !header && (parser->language || text_among(suffix, source_suffixes));
    if (header)
        parser->has_header = true;
    else
        add_link_word(parser, name, source ? CARRIED_AS_SOURCE : CARRIED_AS_FILE);
    if (header || source)
        PUSH(parser->arena, &parser->command->sources, (SourceFile){suffix, parser->language});
}

/* The roles that mean the same to a driver and to a linker. */
static void note_role(Parser *parser, Role role, const char *value) {
    Command *command = parser->command;
    if (role == ROLE_OUTPUT) {
        command->output = value;
        command->output_named = true;
    } else if (role == ROLE_QUERY) {
        parser->query = true;
    } else if (role == ROLE_NOT_DYNAMIC) {
        command->dynamic = false;
    } else if (role == ROLE_OTHER_SYNTAX) {
        command->unclear = "its syntax is not that of gcc or ld";
    }
}

static void note_argument(Parser *parser, Option option) {
    Strings list = {0};
    switch (option.role) {
    case ROLE_INPUT:
        add_input(parser, option.value);
        break;
    case ROLE_LIBRARY:
        add_link_word(parser, option.value, CARRIED_AS_LIBRARY);
        break;
    case ROLE_LINKER_LIST:
        list = text_split(parser->arena, option.value, ",");
        EACH (word, list)
            add_linker_words(parser, *word);
        break;
    case ROLE_LINKER_WORD:
        add_linker_words(parser, option.value);
        break;
    case ROLE_LANGUAGE:
        parser->language = text_equal(option.value, "none") ? NULL : option.value;
        break;
    case ROLE_NO_LINK:
        parser->no_link = true;
        break;
    default:
        note_role(parser, option.role, option.value);
    }
}

static void parse_arguments(Parser *parser, Strings words) {
    Command *command = parser->command;
    for (size_t i = 0; i < words.len;) {
        const char *word = words.at[i];
        const char *next = i + 1 < words.len ? words.at[i + 1] : NULL;
        Option option = command->dialect == DIALECT_LD
                            ? (Option){ROLE_LINKER_WORD, word, 1}
                            : option_of_driver(command->dialect, word, next);
        PUSH(parser->arena, &command->arguments, (Argument){word, option});
        if (option.span == 2 && !option.value)
            command->unclear = text_format(parser->arena, "%s has no value", word);
        else if (text_equal(word, "--"))
            command->unclear = "gcc and clang differ on \"--\"";
        else
            note_argument(parser, option);
        strings_append(parser->arena, &command->line.possible_symbols,
                       option_possible_symbols(parser->arena, option, word));
        parser->may_be_value = option_may_take(option, word, next);
        i += option.span;
    }
}

static bool can_be_read_twice(const char *path) {
    struct stat status;
    if (file_is_stream_name(path))
        return false;
    return stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ||
           text_equal(path, "/dev/null");
}

/* A shell's <(...) can be the value of any option, as in --version-script=/dev/fd/63. */
static bool is_repeatable(const Command *command, Strings words) {
    EACH (word, words)
        if (strstr(*word, "/dev/fd/") || strstr(*word, "/proc/self/fd/") ||
            strstr(*word, "/dev/stdin"))
            return false;
    EACH (item, command->line.items)
        if (item->role == ROLE_INPUT && !can_be_read_twice(item->value))
            return false;
    return !command->expansion.read_once;
}

/* In "cc -mnew-option posix -v" there is no file named posix, and so no link. */
static bool is_real_input(const LinkItem *item) {
    bool only_value = item->may_be_value && item->role == ROLE_INPUT && !item_is_object(item) &&
                      !file_is_regular(item->value) && !file_is_stream_name(item->value);
    return (item_is_input(item) && !only_value) || item->role == ROLE_SCRIPT;
}

Command *command_parse(Arena *arena, Strings words, Dialect dialect) {
    Command *command = NEW(arena, Command);
    *command = (Command){dialect, words, .expansion = {.arena = arena}, .output = "a.out",
                         .dynamic = true};
    Parser parser = {.arena = arena, .command = command};
    Strings expanded = {0};
    if (dialect == DIALECT_NVCC)
        response_expand_nvcc(&command->expansion, words, &expanded);
    else
        EACH (word, words)
            response_expand(&command->expansion, *word, &expanded);
    if (command->expansion.over_limit)
        expanded = words;
    parse_arguments(&parser, expanded);
    line_parse(arena, &command->line, dialect == DIALECT_LD);

    /* The linker's options come second, because its -o beats the driver's. */
    bool has_input = false;
    EACH (item, command->line.items) {
        has_input = has_input || is_real_input(item);
        if (!parser.no_link)
            note_role(&parser, item->role, item->value);
    }
    /* In "mpicc -shared -o libmpi_only.so", the inputs are the compiler's. */
    has_input = has_input || (command->output_named && !parser.has_header);
    if (!parser.query && (has_input || parser.has_header))
        command->mode = parser.no_link || !has_input ? MODE_COMPILE : MODE_LINK;
    if (command->mode == MODE_LINK) {
        command->repeatable = is_repeatable(command, expanded);
        command->unclear = command->unclear ? command->unclear : command->line.unclear;
    }
    if (command->expansion.unclear)
        command->unclear = command->expansion.unclear;
    return command;
}

Strings command_values(Arena *arena, const Command *command, Role role) {
    Strings values = {0};
    EACH (argument, command->arguments)
        if (argument->option.role == role && argument->option.value)
            PUSH(arena, &values, argument->option.value);
    EACH (item, command->line.items)
        if (item->role == role && item->value)
            PUSH(arena, &values, item->value);
    return values;
}

Strings command_symbols(Arena *arena, const Command *command) {
    Strings symbols = command_values(arena, command, ROLE_UNDEFINED);
    strings_append(arena, &symbols, command->line.possible_symbols);
    return symbols;
}

const char *command_option(const Command *command, Roles roles) {
    EACH (argument, command->arguments)
        if (ROLE_BIT(argument->option.role) & roles)
            return argument->text;
    EACH (item, command->line.items)
        if (ROLE_BIT(item->role) & roles)
            return command->line.words.at[item->first].text;
    return NULL;
}

const char *command_value(Arena *arena, const Command *command, Role role) {
    Strings values = command_values(arena, command, role);
    return values.len ? values.at[values.len - 1] : NULL;
}
