/*
 * Writes a sample through spans, which ADIOS2 has only for C++. T is as in adios2_writer.c.
 * usage: span_writer FILE ENGINE
 */
#include <adios2.h>
#include <mpi.h>

static void write(const char *path, const char *engine_name)
{
    const size_t cells = 64;
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    adios2::ADIOS adios(MPI_COMM_WORLD);
    adios2::IO io = adios.DeclareIO("sim");
    io.SetEngine(engine_name);
    io.SetParameter("Profile", "Off");
    auto variable =
        io.DefineVariable<double>("T", {size_t(size), cells}, {size_t(rank), 0}, {1, cells});

    adios2::Engine engine = io.Open(path, adios2::Mode::Write);
    for (int step = 1; step <= 4; step++) {
        engine.BeginStep();
        auto span = engine.Put(variable);
        for (size_t i = 0; i < cells; i++)
            span[i] = 1e6 + 1e3 * step + 100 * rank + double(i);
        engine.EndStep();
    }
    engine.Close();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    write(argv[1], argv[2]);
    return MPI_Finalize();
}
