/* One rank of a parallel job. The MPI calls are stand-ins, which have only the names and block. */
#include <poll.h>

#include "scenario.h"

static volatile unsigned long steps;

static FRAME void MPI_Allreduce(void)
{
    steps += (unsigned long)poll(NULL, 0, -1);
}

static FRAME void MPI_Recv(void)
{
    steps -= (unsigned long)poll(NULL, 0, -1);
}

static FRAME void sum_residual(void)
{
    MPI_Allreduce();
    steps++;
}

static FRAME void exchange_halo(void)
{
    MPI_Recv();
    steps++;
}

static FRAME void relax(void)
{
    while (++steps != 0)
        continue;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"reduce", sum_residual},
        {"receive", exchange_halo},
        {"compute", relax},
        {NULL, NULL},
    };
    return run_scenario(scenarios, argc, argv);
}
