/*
 * Writes a sample with ADIOS 1.
 * usage: adios1_writer FILE METHOD PARAMETERS STEPS [FEATURE]...
 *
 * Cell i of T is 1e6 + 1e3 * step + 100 * rank + i, with steps from 1.
 */
#include <adios.h>
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum {
    CELLS = 64
};

static char **features;
static int rank, size;

static int has(const char *feature)
{
    for (char **word = features; *word; word++) {
        if (strcmp(*word, feature) == 0)
            return 1;
    }
    return 0;
}

static void declare(const char *name, const char *method, const char *parameters)
{
    int64_t group;
    adios_declare_group(&group, name, "",
                        has("full-statistics") ? adios_stat_full
                        : has("no-statistics") ? adios_stat_no
                                               : adios_stat_default);
    adios_select_method(group, method, parameters, "");
    if (has("buffered"))
        adios_set_time_aggregation(group, 1 << 20, 0);
    if (strcmp(name, "other") == 0) {
        adios_define_var(group, "U", "/other", adios_double, "64", "", "");
        return;
    }

    adios_define_var(group, "rank", "", adios_integer, "", "", "");
    adios_define_var(group, "size", "", adios_integer, "", "", "");
    int64_t cells = adios_define_var(group, "T", "", adios_double, "1,64", "size,64", "rank,0");
    if (has("compressed"))
        adios_set_transform(cells, "zlib");

    adios_define_var(group, "text", "", adios_string, "", "", "");
    adios_define_var(group, "complex", "", adios_double_complex, "2", "", "");
    adios_define_var(group, "small complex", "", adios_complex, "2", "", "");
    adios_define_var(group, "not finite", "", adios_double, "4", "", "");
    adios_define_var(group, "all nan", "", adios_real, "2", "", "");
    adios_define_var(group, "bytes", "", adios_byte, "3", "", "");
    adios_define_var(group, "wide", "", adios_long_double, "2", "", "");
    adios_define_var(group, "by rank", "", adios_integer, "rank", "", "");
    adios_define_var(group, "large", "", adios_double, "50000", "", "");
    adios_define_attribute(group, "code", "/info", adios_string, "triage-sample", NULL);
    adios_define_attribute(group, "dt", "/info", adios_double, "0.25", NULL);
}

static void write_step(const char *group, const char *path, const char *mode, int step)
{
    double cells[CELLS];
    for (int i = 0; i < CELLS; i++)
        cells[i] = 1e6 + 1e3 * step + 100 * rank + i;

    int64_t file;
    adios_open(&file, group, path, mode, MPI_COMM_WORLD);
    if (strcmp(group, "other") == 0) {
        adios_write(file, "/other/U", cells);
    } else {
        adios_write(file, "rank", &rank);
        adios_write(file, "size", &size);
        adios_write(file, "T", cells);
    }
    if (has("oddities")) {
        adios_write(file, "text", "some words");
        adios_write(file, "complex", (double[]){3, -4, 0.5, step});
        adios_write(file, "small complex", (float[]){3, -4, 0.5F, (float)step});
        adios_write(file, "not finite", (double[]){NAN, 1, INFINITY, -2});
        adios_write(file, "all nan", (float[]){NAN, NAN});
        adios_write(file, "bytes", (signed char[]){-7, 0, (signed char)step});
        adios_write(file, "wide", (long double[]){-1.5L, step});
        adios_write(file, "by rank", (int[]){1, 2, 3, 4});
    }
    for (int i = 0; has("small-buffer") && i < 3; i++) {
        static double large[50000] = {1};
        adios_write(file, "rank", &rank);
        adios_write(file, "large", large);
    }
    adios_close(file);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    features = argv + 5;
    adios_init_noxml(MPI_COMM_WORLD);
    if (has("small-buffer"))
        adios_set_max_buffer_size(1);
    declare("main", argv[2], argv[3]);
    if (has("two-groups"))
        declare("other", argv[2], argv[3]);

    for (int step = 1; step <= strtol(argv[4], NULL, 10); step++) {
        write_step("main", argv[1], step == 1 && !has("append") ? "w" : "a", step);
        if (has("two-groups"))
            write_step("other", argv[1], has("update") ? "u" : "a", step);
    }
    adios_finalize(rank);
    return MPI_Finalize();
}
