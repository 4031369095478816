#include "cli/version.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#define XXH_INLINE_ALL
#include <Zydis/Zydis.h>
#include <archive.h>
#include <curl/curl.h>
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <gnu/libc-version.h>
#include <pcre2.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <xxhash.h>
#include <zlib.h>

#include "base/file.h"
#include "base/library.h"
#include "base/memory.h"

enum {
    NAME_WIDTH = 15,
    PCRE2_VERSION_SIZE = 64, /* it needs 24 */
};

static void start_line(struct buffer *out, const char *name)
{
    buffer_add_format(out, "%-*s", NAME_WIDTH, name);
}

static void add_line(struct buffer *out, const char *name, const char *version)
{
    start_line(out, name);
    buffer_add_format(out, "%s\n", version);
}

static void add_pcre2(struct buffer *out)
{
    char version[PCRE2_VERSION_SIZE] = "";
    uint32_t has_jit = 0;
    pcre2_config(PCRE2_CONFIG_VERSION, version);
    pcre2_config(PCRE2_CONFIG_JIT, &has_jit);

    struct slice number_and_date = slice_of(version);
    struct slice number = slice_take_word(&number_and_date);
    start_line(out, "PCRE2");
    buffer_add_format(out, "%.*s, %s JIT\n", SLICE_ARGS(number), has_jit ? "with" : "without");
}

static void add_zydis(struct buffer *out)
{
    ZyanU64 version = ZydisGetVersion();
    start_line(out, "Zydis");
    buffer_add_format(out, "%d.%d.%d\n", ZYDIS_VERSION_MAJOR(version), ZYDIS_VERSION_MINOR(version),
                      ZYDIS_VERSION_PATCH(version));
}

static void add_built_in(struct buffer *out)
{
    start_line(out, "xxHash");
    buffer_add_format(out, "%d.%d.%d, built in\n", XXH_VERSION_MAJOR, XXH_VERSION_MINOR,
                      XXH_VERSION_RELEASE);
    add_line(out, "libiberty", "built in");
}

static struct error *ask_libarchive(struct buffer *out)
{
    __typeof__(archive_version_string) *ask;
    TRY(library_load(ARCHIVE_LIBRARY, &(struct library_function){"archive_version_string", &ask},
                     1));
    struct slice version = slice_of(ask());
    slice_take_prefix(&version, "libarchive ");
    buffer_add_slice(out, version);
    return NULL;
}

static struct error *ask_readline(struct buffer *out)
{
    const char **version;
    TRY(library_load(READLINE_LIBRARY, &(struct library_function){"rl_library_version", &version},
                     1));
    buffer_add(out, *version);
    return NULL;
}

static struct error *ask_libcurl(struct buffer *out)
{
    __typeof__(curl_version_info) *ask;
    TRY(library_load(CURL_LIBRARY, &(struct library_function){"curl_version_info", &ask}, 1));
    const curl_version_info_data *about = ask(CURLVERSION_NOW);
    buffer_add_format(out, "%s, with %s", about->version,
                      about->ssl_version ? about->ssl_version : "no TLS");
    return NULL;
}

/* It has no function for that, but elfutils installs it as libdebuginfod-VERSION.so. */
static struct error *ask_libdebuginfod(struct buffer *out)
{
    void *function;
    TRY(library_load(DEBUGINFOD_LIBRARY, &(struct library_function){"debuginfod_begin", &function},
                     1));
    Dl_info place;
    CLEANUP(string_free)
    char *path = dladdr(function, &place) ? file_real_path(place.dli_fname) : NULL;
    struct slice name = slice_base_name(slice_of_optional(path));
    bool is_known = slice_take_prefix(&name, "libdebuginfod-") && slice_drop_suffix(&name, ".so");
    buffer_add_slice(out, is_known ? name : slice_of("of an unknown version"));
    return NULL;
}

static void add_optional(struct buffer *out)
{
    static const struct {
        const char *name;
        const char *file;
        struct error *(*ask)(struct buffer *out);
        const char *purpose;
    } libraries[] = {
        {"libarchive", ARCHIVE_LIBRARY, ask_libarchive, "archives"},
        {"readline", READLINE_LIBRARY, ask_readline, "editing lines in the shell"},
        {"libcurl", CURL_LIBRARY, ask_libcurl, "post"},
        {"libdebuginfod", DEBUGINFOD_LIBRARY, ask_libdebuginfod, "--debuginfod"},
    };

    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        start_line(out, libraries[i].name);
        struct error *error = libraries[i].ask(out);
        if (error) {
            buffer_add_format(out, "absent: %s is needed for %s", libraries[i].file,
                              libraries[i].purpose);
        }
        error_free(error);
        buffer_add_char(out, '\n');
    }
}

void version_add_all(struct buffer *out)
{
    buffer_add(out, "triage " TRIAGE_VERSION "\n");
    add_line(out, "glibc", gnu_get_libc_version());
    add_line(out, "SQLite", sqlite3_libversion());
    add_pcre2(out);
    add_line(out, "elfutils", dwfl_version(NULL));
    add_zydis(out);
    add_line(out, "zlib", zlibVersion());
    add_built_in(out);
    add_optional(out);
}
