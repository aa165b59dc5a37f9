/* libelf does not recognise thin archives, so both kinds are read here. */
#include "base/text.h"
#include "elf/object_file.h"
#include "os/file.h"

#include <ar.h>
#include <stdlib.h>
#include <unistd.h>

static const char thin_magic[] = "!<thin>\n";

typedef struct {
    Arena *arena;
    const char *path;
    int fd;
    uint64_t size;
    bool thin, index_only;
    Bytes long_names, index;
    size_t index_width;
    Archive archive;
} ArchiveReader;

bool archive_has_magic(const char *bytes) {
    return memcmp(bytes, ARMAG, SARMAG) == 0 || memcmp(bytes, thin_magic, SARMAG) == 0;
}

static bool read_bytes(ArchiveReader *reader, const ArchiveMember *member, Bytes *bytes) {
    if (member->size > reader->size)
        return false;
    char *data = arena_array(reader->arena, (size_t)member->size + 1, 1);
    *bytes = (Bytes){data, (size_t)member->size};
    return file_read_at(reader->fd, data, bytes->len, member->offset);
}

/* "name/", or "/123" for the entry at that offset of the long names, which ends "/\n". */
static const char *member_name(ArchiveReader *reader, const char *field) {
    enum { LONGEST_NAME = 4096 };
    if (field[0] != '/')
        return text_slice(reader->arena, field, strcspn(field, "/"));
    uint64_t offset = strtoull(field + 1, NULL, 10);
    if (offset >= reader->long_names.len)
        return NULL;
    const char *name = reader->long_names.data + offset;
    const char *end = memchr(name, '\n', strnlen(name, LONGEST_NAME));
    if (!end || end == name)
        return NULL;
    return text_slice(reader->arena, name, (size_t)(end - name) - (end[-1] == '/'));
}

static bool add_member(ArchiveReader *reader, const char *field, ArchiveMember member) {
    member.name = member_name(reader, field);
    if (!member.name)
        return false;
    if (reader->thin) {
        member.path = path_from(reader->arena, path_dir(reader->arena, reader->path), member.name);
        member.offset = 0;
        member.size = UINT64_MAX;
    }
    PUSH(reader->arena, &reader->archive.members, member);
    return true;
}

static bool read_members(ArchiveReader *reader) {
    struct ar_hdr header;
    for (uint64_t at = SARMAG; at < reader->size; at += at % 2) {
        if (!file_read_at(reader->fd, &header, sizeof header, at) ||
            memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0)
            return false;
        const char *field = text_slice(reader->arena, header.ar_name, sizeof header.ar_name);
        const char *digits = text_slice(reader->arena, header.ar_size, sizeof header.ar_size);
        ArchiveMember member = {NULL, reader->path, at + sizeof header, strtoull(digits, NULL, 10),
                                at};
        bool table = field[0] == '/' && !text_is_digit(field[1]);
        if (reader->index_only && (!table || field[1] == '/'))
            return true;
        Bytes *contents = field[1] == '/' ? &reader->long_names : &reader->index;
        if (!text_is_digit(digits[0]) || (table && contents->data) ||
            !(table ? read_bytes(reader, &member, contents) : add_member(reader, field, member)))
            return false;
        if (text_after(field, "/SYM64/"))
            reader->index_width = 8;
        at = member.offset + (table || !reader->thin ? member.size : 0);
    }
    return true;
}

static uint64_t index_number(const ArchiveReader *reader, size_t position) {
    const char *bytes = reader->index.data + position * reader->index_width;
    uint64_t number = 0;
    for (size_t i = 0; i < reader->index_width; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return number;
}

static int compare_offsets(const void *key, const void *element) {
    uint64_t wanted = *(const uint64_t *)key;
    uint64_t offset = ((const ArchiveMember *)element)->header_offset;
    return (wanted > offset) - (wanted < offset);
}

/* A count, that many offsets of member headers, and as many names. Numbers are big-endian. */
static bool read_index(ArchiveReader *reader) {
    Archive *archive = &reader->archive;
    size_t numbers = reader->index.len / reader->index_width;
    if (numbers == 0)
        return true;
    if (index_number(reader, 0) >= numbers)
        return false;
    size_t count = (size_t)index_number(reader, 0);
    size_t name_at = (count + 1) * reader->index_width;
    for (size_t i = 1; i <= count; i++) {
        uint64_t offset = index_number(reader, i);
        const ArchiveMember *member =
            archive->members.len ? bsearch(&offset, archive->members.at, archive->members.len,
                                           sizeof *member, compare_offsets)
                                 : NULL;
        if (!(member || reader->index_only) || name_at >= reader->index.len)
            return false;
        const char *name = reader->index.data + name_at;
        PUSH(reader->arena, &archive->index,
             (ArchiveSymbol){name, member ? (size_t)(member - archive->members.at) : 0});
        name_at += strlen(name) + 1;
    }
    return true;
}

Archive archive_read(Arena *arena, const char *path, bool index_only) {
    struct stat status;
    ArchiveReader reader = {
        .arena = arena, .path = path, .index_only = index_only, .index_width = 4};
    reader.fd = file_open(path, &status, &(Error){.arena = arena});
    if (reader.fd < 0)
        return reader.archive;
    reader.size = (uint64_t)status.st_size;
    char magic[SARMAG];
    if (file_read_at(reader.fd, magic, sizeof magic, 0) && archive_has_magic(magic)) {
        reader.thin = memcmp(magic, thin_magic, SARMAG) == 0;
        reader.archive.whole = read_members(&reader) && read_index(&reader);
    }
    close(reader.fd);
    return reader.archive;
}
