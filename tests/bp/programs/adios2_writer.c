/*
 * Writes a sample with ADIOS2.
 * usage: adios2_writer FILE ENGINE STEPS [FEATURE | Parameter=Value]...
 *
 * Cell i of T is 1e6 + 1e3 * step + 100 * rank + i, with steps from 1, and P is T + 1e6.
 */
#include <adios2_c.h>
#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    CELLS = 64
};

static char **features;
static int rank, size;
static adios2_adios *adios;
static adios2_io *io;
static adios2_engine *engine;

static int has(const char *feature)
{
    for (char **word = features; *word; word++) {
        if (strcmp(*word, feature) == 0)
            return 1;
    }
    return 0;
}

static void put(const char *name, adios2_type type, size_t dimensions, const size_t *shape,
                const size_t *start, const size_t *count, const void *values)
{
    adios2_variable *variable = adios2_inquire_variable(io, name);
    if (!variable) {
        variable = adios2_define_variable(io, name, type, dimensions, shape, start, count,
                                          adios2_constant_dims_false);
        size_t operation;
        if (has("compressed") && strcmp(name, "P") == 0)
            adios2_add_operation(&operation, variable, adios2_define_operator(adios, "z", "bzip2"),
                                 "blockSize100k", "1");
    }
    adios2_put(engine, variable, values, adios2_mode_sync);
}

static void put_row(const char *name, adios2_type type, size_t cells, const void *values)
{
    put(name, type, 2, (size_t[]){size, cells}, (size_t[]){rank, 0}, (size_t[]){1, cells}, values);
}

/* All that a reader could take for damage. */
static void put_oddities(int step)
{
    put("text", adios2_type_string, 0, NULL, NULL, NULL, "[PGI [VMD VMD] PGI]");
    put("local value", adios2_type_int32_t, 1, &adios2_local_value_dim, NULL, NULL, &rank);
    put_row("zeros", adios2_type_float, CELLS, (float[CELLS]){0});
    put_row("not finite", adios2_type_double, 4, (double[]){NAN, 1, INFINITY, -2});
    put_row("late nan", adios2_type_double, 4, (double[]){3, NAN, -INFINITY, 5});
    put_row("complex", adios2_type_double_complex, 2, (double[]){3, -4, 0.5, step});
    put_row("wide", adios2_type_long_double, 2, (long double[]){-1.5L, step});
    put("wide value", adios2_type_long_double, 0, NULL, NULL, NULL, &(long double){step});
    put_row("bytes", adios2_type_int8_t, 3, (signed char[]){-7, 0, (signed char)step});
    put_row("huge", adios2_type_uint64_t, 2, (unsigned long[]){1, ~0UL});
    put("empty", adios2_type_int32_t, 1, NULL, NULL, (size_t[]){0}, &step);
    if (has("joined")) {
        put("joined", adios2_type_int16_t, 1, (size_t[]){SIZE_MAX - 1}, NULL, (size_t[]){2},
            (short[]){(short)rank, (short)step});
    }
    if (step == 2) {
        put_row("once", adios2_type_int32_t, 1, &step);
        adios2_define_attribute_array(io, "late", adios2_type_int32_t, (int[]){7, 8, 9}, 3);
        adios2_define_attribute_array(io, "names", adios2_type_string,
                                      (const char *[]){"rho", "temp"}, 2);
    }
}

static void put_step(int step)
{
    double cells[CELLS];
    for (int i = 0; i < CELLS; i++)
        cells[i] = 1e6 + 1e3 * step + 100 * rank + i;
    put("step", adios2_type_int32_t, 0, NULL, NULL, NULL, &step);
    put_row("T", adios2_type_double, CELLS, cells);
#if ADIOS2_VERSION_MINOR > 8
    if (has("flush"))
        adios2_perform_data_write(engine);
#endif

    for (int i = 0; i < CELLS; i++)
        cells[i] += 1e6;
    put_row("P", adios2_type_double, CELLS, cells);
    if (has("oddities"))
        put_oddities(step);
    for (int i = 0; has("large") && i < 5; i++) {
        static double large[1024] = {1};
        put("large", adios2_type_double, 1, NULL, NULL, (size_t[]){1024}, large);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    features = argv + 4;
    adios = adios2_init_mpi(MPI_COMM_WORLD);
    io = adios2_declare_io(adios, "sim");
    adios2_set_engine(io, argv[2]);
    adios2_set_parameters(io, "Profile=Off,NumAggregators=2");
    for (char **word = features; *word; word++) {
        if (strchr(*word, '='))
            adios2_set_parameters(io, *word);
    }
    adios2_define_attribute(io, "code", adios2_type_string, "triage-sample");
    adios2_define_attribute(io, "dt", adios2_type_double, &(double){0.25});

    engine = adios2_open(io, argv[1], has("append") ? adios2_mode_append : adios2_mode_write);
    for (int step = 1; step <= strtol(argv[3], NULL, 10); step++) {
        adios2_step_status status;
        adios2_begin_step(engine, adios2_step_mode_append, -1, &status);
        if (has("attribute-steps") && step % 2 == 0)
            adios2_define_attribute(io, step == 2 ? "second" : "last", adios2_type_int32_t, &step);
        else if (!has("idle") || (rank != 1 && step != 2))
            put_step(step);
        adios2_end_step(engine);
    }
    adios2_close(engine);
    adios2_finalize(adios);
    return MPI_Finalize();
}
