/* triage group INPUT... */
#include <inttypes.h>

#include "cli/commands.h"
#include "cli/escape.h"
#include "cli/groups.h"
#include "cli/investigation.h"
#include "cli/markdown.h"
#include "cli/output.h"

enum {
    MAX_LISTED_PATHS = 8,
    LABEL_WIDTH = 11,
};

struct sheet {
    struct buffer *out;
    struct layout layout;
    bool is_markdown;
};

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void add_field(const struct sheet *sheet, const char *label, const char *text)
{
    if (sheet->is_markdown) {
        buffer_add_format(sheet->out, "- **%s** ", label);
        markdown_add_link(sheet->out, text);
    } else {
        buffer_add_format(sheet->out, "  %-*s", LABEL_WIDTH - 2, label);
        terminal_add_prose(sheet->out, sheet->layout, slice_of(text), LABEL_WIDTH, LABEL_WIDTH);
    }
    buffer_add_char(sheet->out, '\n');
}

static void add_list(const struct sheet *sheet, const char *label, string_list list,
                     const char *comma)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    for (size_t i = 0; i < list.count && i < MAX_LISTED_PATHS; i++)
        buffer_add_format(&text, "%s%s", i > 0 ? comma : "", list.items[i]);
    if (list.count > MAX_LISTED_PATHS)
        buffer_add_format(&text, " and %zu more", list.count - MAX_LISTED_PATHS);
    if (text.size > 0)
        add_field(sheet, label, text.data);
}

static void add_group(const struct sheet *sheet, const struct group *group)
{
    CLEANUP(arena_release) struct arena arena = {0};
    buffer_add_format(sheet->out,
                      sheet->is_markdown ? "### %" PRId64 " incident%s: `%s`\n\n"
                                         : "%" PRId64 " incident%s: %s\n",
                      group->count, plural(group->count), group->signature);
    if (group->known_as)
        add_field(sheet, "Known:", group->known_as);
    if (!group->has_cause)
        add_field(sheet, "Cause:", "not found, so different problems can share this group");
    if (!group->first_date)
        add_field(sheet, "Seen:", "the evidence has no dates");
    else if (group->count == 1)
        add_field(sheet, "Seen:", group->first_date);
    else
        add_field(sheet, "Seen:",
                  arena_format(&arena, "first %s, last %s", group->first_date, group->last_date));
    if (group->count > 1)
        add_list(sheet, "Shared:", group->shared, "; ");
    add_field(sheet,
              "Example:", arena_format(&arena, "%s (%s)", group->example, group->example_path));
    add_list(sheet, "Files:", group->paths, ", ");
    buffer_add_char(sheet->out, '\n');
}

static void add_quiet(const struct sheet *sheet, const struct quiet_incidents *quiet,
                      const char *heading)
{
    if (quiet->count == 0)
        return;
    buffer_add_format(sheet->out,
                      sheet->is_markdown ? "### %" PRId64 " %s\n\n" : "%" PRId64 " %s\n",
                      quiet->count, heading);
    add_list(sheet, "Files:", quiet->paths, ", ");
    buffer_add_char(sheet->out, '\n');
}

static void write_sheet(const struct sheet *sheet, const struct groups *groups)
{
    VECTOR_FOR_EACH (group, groups->list)
        add_group(sheet, group);
    add_quiet(sheet, &groups->inconclusive,
              "with nothing found, but a failed command or incomplete evidence");
    add_quiet(sheet, &groups->healthy, "with no problem found");
    int64_t count = groups->incident_count;
    buffer_add_format(sheet->out, "%" PRId64 " incident%s in %zu group%s.\n", count, plural(count),
                      groups->list.count, plural((int64_t)groups->list.count));
}

static void add_json_text(struct buffer *out, const char *before, const char *name,
                          const char *text)
{
    buffer_add_format(out, "%s\"%s\": ", before, name);
    if (text)
        escape_for_json(out, slice_of(text));
    else
        buffer_add(out, "null");
}

static void add_json_list(struct buffer *out, const char *before, const char *name,
                          string_list list)
{
    buffer_add_format(out, "%s\"%s\": [", before, name);
    for (size_t i = 0; i < list.count; i++) {
        buffer_add(out, i > 0 ? ", " : "");
        escape_for_json(out, slice_of(list.items[i]));
    }
    buffer_add_char(out, ']');
}

static void write_json(struct buffer *out, const struct groups *groups)
{
    static const char next_line[] = ",\n      ";

    buffer_add(out, "{\n  \"format\": 1,\n  \"groups\": [");
    VECTOR_FOR_EACH (group, groups->list) {
        add_json_text(out, group == groups->list.items ? "\n    { " : ",\n    { ", "signature",
                      group->signature);
        add_json_text(out, ", ", "rule", group->rule);
        add_json_text(out, ", ", "severity", group->severity);
        add_json_text(out, ", ", "known_as", group->known_as);
        buffer_add_format(out, ", \"has_cause\": %s", group->has_cause ? "true" : "false");
        buffer_add_format(out, "%s\"count\": %" PRId64, next_line, group->count);
        add_json_text(out, ", ", "first", group->first_date);
        add_json_text(out, ", ", "last", group->last_date);
        add_json_list(out, next_line, "shared", group->shared);
        add_json_text(out, ",\n      \"example\": {", "path", group->example_path);
        add_json_text(out, ", ", "message", group->example);
        add_json_list(out, "},\n      ", "paths", group->paths);
        buffer_add(out, "\n    }");
    }
    add_json_list(out, groups->list.count ? "\n  ],\n  " : "],\n  ", "healthy",
                  groups->healthy.paths);
    add_json_list(out, ",\n  ", "inconclusive", groups->inconclusive.paths);
    buffer_add(out, "\n}\n");
}

const char *group_format_numbered(size_t number)
{
    static const char *const names[] = {"text", "json", "markdown"};

    return number < COUNT_OF(names) ? names[number] : NULL;
}

enum exit_status command_group(struct options *options)
{
    const char *format = options->format ? options->format : "text";
    bool is_json = strcmp(format, "json") == 0;
    bool is_markdown = strcmp(format, "markdown") == 0;
    if (!is_json && !is_markdown && strcmp(format, "text") != 0) {
        terminal_say("--format: expected text, json or markdown, found '%s'", format);
        return STATUS_TROUBLE;
    }
    CLEANUP(investigation_release) struct investigation investigation = {0};
    if (!investigation_open(&investigation, options))
        return STATUS_TROUBLE;

    CLEANUP(groups_release) struct groups groups;
    groups_read(&groups, &investigation.db);
    if (terminal_complain(
            error_within(db_take_error(&investigation.db), "cannot group the incidents")))
        return STATUS_TROUBLE;

    CLEANUP(buffer_release) struct buffer out = {0};
    if (is_json)
        write_json(&out, &groups);
    else
        write_sheet(&(struct sheet){&out, output_layout(options), is_markdown}, &groups);
    return investigation_finish(&investigation, buffer_slice(&out)) ? STATUS_CLEAN : STATUS_TROUBLE;
}
