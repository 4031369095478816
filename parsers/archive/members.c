#include "parsers/archive/members.h"

#include <limits.h>
#include <locale.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"

enum {
    TAR_HEADER_SIZE = 512,
    TAR_CHECKSUM_OFFSET = 148,
    TAR_CHECKSUM_SIZE = 8,
    TAR_MAGIC_OFFSET = 257,
};

/* The oldest kind of tar has no magic. */
static bool has_tar_checksum(struct slice head)
{
    if (head.size < TAR_HEADER_SIZE)
        return false;

    unsigned stated = 0;
    unsigned sum = 0;
    for (size_t i = 0; i < TAR_HEADER_SIZE; i++) {
        bool is_in_checksum = i - TAR_CHECKSUM_OFFSET < TAR_CHECKSUM_SIZE;
        char c = head.data[i];
        sum += is_in_checksum ? ' ' : (unsigned char)c;
        if (is_in_checksum && is_digit(c))
            stated = stated * 8 + (unsigned)(c - '0');
        else if (is_in_checksum && c != ' ' && c != '\0')
            return false;
    }
    return stated == sum && memchr(head.data, '\0', TAR_HEADER_SIZE);
}

static bool is_tar(struct slice head)
{
    struct slice magic = slice_from(head, TAR_MAGIC_OFFSET);
    bool has_magic = slice_starts_with(magic, "ustar") && memchr(head.data, '\0', TAR_MAGIC_OFFSET);
    return has_magic || has_tar_checksum(head);
}

static bool is_zip(struct slice head)
{
    return slice_starts_with(head, "PK\x03\x04") || slice_starts_with(head, "PK\x05\x06") ||
           slice_starts_with(head, "PK\x07\x08PK");
}

const char *members_recognise(struct slice head)
{
    if (is_zip(head))
        return "zip";
    return is_tar(head) ? "tar" : NULL;
}

/* Only a zip's directory, at its end, tells where the member after a broken one starts. */
static struct error *start_zip(struct members *members, struct source *archive)
{
    struct file_range range = {archive->descriptor};
    if (!archive->can_reopen)
        TRY(spool_add(&members->spool, archive, &range));
    if (lseek(range.descriptor, 0, SEEK_SET) != 0)
        return error_from_errno("cannot read");

    struct archive *handle = members->reader.archive;
    libarchive.archive_read_support_format_zip(handle);
    if (libarchive.archive_read_open_fd(handle, range.descriptor, PACKED_BLOCK_SIZE) != ARCHIVE_OK)
        return packed_reader_failure(&members->reader, "unpack");
    return NULL;
}

struct error *members_open(struct members *members, struct source *archive,
                           struct allowance *allowance)
{
    *members = (struct members){.allowance = allowance, .is_zip = is_zip(source_head(archive))};
    struct packed_reader *reader = &members->reader;
    TRY(packed_reader_open(reader, archive));
    if (members->is_zip)
        return start_zip(members, archive);

    if (libarchive.archive_read_set_format(reader->archive, ARCHIVE_FORMAT_TAR) != ARCHIVE_OK ||
        libarchive.archive_read_set_options(reader->archive, "read_concatenated_archives") !=
            ARCHIVE_OK ||
        packed_reader_start(reader) != ARCHIVE_OK)
        return packed_reader_failure(reader, "unpack");
    return NULL;
}

void members_close(struct members *members)
{
    packed_reader_close(&members->reader);
    spool_close(&members->spool);
    buffer_release(&members->name);
    buffer_release(&members->target);
}

static void add_path(struct buffer *out, const char *stored)
{
    struct slice path = slice_first(slice_of_optional(stored), PATH_MAX);
    while (slice_take_prefix(&path, "./"))
        continue;
    bool is_nameless = path.size == 0 || slice_equals(path, ".");
    buffer_add_slice(out, is_nameless ? slice_of("(no name)") : path);
}

static void describe_entry(struct members *members)
{
    struct archive_entry *entry = members->entry;
    buffer_truncate(&members->name, 0);
    buffer_add_format(&members->name, "%s!", members->reader.packed->path);
    size_t start = members->name.size;
    add_path(&members->name, libarchive.archive_entry_pathname(entry));
    members->path = members->name.data + start;

    const char *hard_target = libarchive.archive_entry_hardlink(entry);
    buffer_truncate(&members->target, 0);
    add_path(&members->target, hard_target ? hard_target : libarchive.archive_entry_symlink(entry));

    /* A zip made from a pipe says that its member is one. */
    mode_t type = libarchive.archive_entry_filetype(entry);
    if (hard_target)
        members->kind = MEMBER_HARD_LINK;
    else if (S_ISLNK(type))
        members->kind = MEMBER_SYMBOLIC_LINK;
    else if (S_ISREG(type) || (members->is_zip && !S_ISDIR(type)))
        members->kind = MEMBER_FILE;
}

/* libarchive gives names in the locale's encoding, and in the C locale has none but ASCII. */
static int read_header(struct members *members)
{
    locale_t before = uselocale(utf8_locale());
    int status = libarchive.archive_read_next_header(members->reader.archive, &members->entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN || status == ARCHIVE_FAILED)
        describe_entry(members);
    uselocale(before);
    return status;
}

/* `path` is still that of the last member whose header could be read. */
static struct error *place_fault(const struct members *members, struct error *error)
{
    return members->path ? error_within(error, "after the member %s", members->path) : error;
}

static struct error *end_early(struct members *members)
{
    members->kind = MEMBER_END;
    members->has_ended = true;
    /* The fault that spoiled the last member has been told already. */
    if (members->is_unreadable && !members->is_zip)
        return NULL;
    return place_fault(members, packed_reader_failure(&members->reader, "unpack"));
}

struct error *members_next(struct members *members)
{
    members->kind = MEMBER_END;
    if (members->has_ended || members->allowance->refusal)
        return NULL;

    members->kind = MEMBER_OTHER;
    int status = read_header(members);
    if (status == ARCHIVE_FATAL)
        return end_early(members);

    /* Tar has no directory, so each block after a damaged header is tried for the next. */
    bool was_searching = members->is_searching;
    members->is_searching = status == ARCHIVE_RETRY || (was_searching && status == ARCHIVE_EOF);
    members->is_unreadable = members->is_searching;
    if (status == ARCHIVE_RETRY)
        return was_searching ? NULL : place_fault(members, error_new("a header is damaged"));
    if (status == ARCHIVE_EOF) {
        members->kind = MEMBER_END;
        members->has_ended = true;
        return NULL;
    }
    return allowance_take_member(members->allowance);
}

static struct error *read_member(void *context, char *into, size_t room, size_t *size)
{
    struct members *members = context;
    la_ssize_t result = libarchive.archive_read_data(members->reader.archive, into, room);
    /* If a read ends where a sparse member's last hole starts, libarchive first gives nothing. */
    if (result == 0 && !members->is_zip)
        result = libarchive.archive_read_data(members->reader.archive, into, room);
    members->is_unreadable = result < 0;
    if (result < 0)
        return packed_reader_failure(&members->reader, "unpack");
    *size = (size_t)result;

    /* What a tar holds has been counted already, but not the holes of its sparse members. */
    members->size_given += *size;
    bool can_grow = members->is_zip || members->size_given > members->reader.packed->size_read;
    return can_grow ? allowance_take_bytes(members->allowance, (struct slice){into, *size}) : NULL;
}

struct error *members_open_file(struct members *members, struct source *file)
{
    struct archive_entry *entry = members->entry;
    *file = (struct source){
        .path = members->name.data,
        .descriptor = -1,
        .modified = {libarchive.archive_entry_mtime(entry),
                     libarchive.archive_entry_mtime_nsec(entry)},
        .filter = {read_member, .context = members},
    };
    if (libarchive.archive_entry_is_encrypted(entry))
        return error_new("is encrypted: unpack it with its password first");
    return source_fill_head(file);
}
