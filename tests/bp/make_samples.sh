#!/bin/bash
# Writes the outputs in samples/varied.tar.xz with the real libraries.
# usage: make_samples.sh ADIOS1_PREFIX ADIOS2_PREFIX OLD_ADIOS2_PREFIX DIRECTORY
# Each prefix holds the MPICH build of conda-forge's adios 1.13.1, adios2 2.12.1 or adios2 2.8.
set -euo pipefail

programs=$(realpath "$(dirname "$0")")/programs
declare -A prefixes=([1]=$1 [2]=$2 [span]=$2 [old]=$3)
mkdir "$4"
cd "$4"

# build WRITER COMPILER SOURCE OPTION...
build() {
    local prefix=${prefixes[$1]}
    "$2" -o "writer-$1" "$programs/$3" -I"$prefix/include" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" \
        "${@:4}" -lmpi
}

# write WRITER RANKS NAME ARGUMENT...
write() {
    mkdir -p "$3"
    "${prefixes[$1]}/bin/mpiexec" -n "$2" "./writer-$1" "$3/out.bp" "${@:4}"
}

build 1 gcc adios1_writer.c -ladios -lz -lbz2 -lblosc -lm
build 2 gcc adios2_writer.c -DADIOS2_USE_MPI -ladios2_c_mpi -ladios2_c
build old gcc adios2_writer.c -DADIOS2_USE_MPI -ladios2_c_mpi -ladios2_c
build span g++ span_writer.cc -DADIOS2_USE_MPI -ladios2_cxx_mpi -ladios2_cxx

write 1 3 a1-oddities MPI "" 4 oddities
write 1 3 a1-full-statistics MPI "" 4 oddities full-statistics
write 1 3 a1-no-statistics MPI "" 4 oddities no-statistics
write 1 3 a1-compressed POSIX "" 4 compressed
write 1 4 a1-aggregated MPI_AGGREGATE "num_aggregators=2;num_ost=2" 4
write 1 3 a1-striped MPI_LUSTRE "stripe_count=1;stripe_size=4096;block_size=4096" 4
write 1 3 a1-buffered MPI "" 4 buffered
write 1 3 a1-two-groups MPI "" 2 two-groups
write 1 3 a1-updated MPI "" 4 two-groups update
write 1 1 a1-small-buffer POSIX "" 2 small-buffer
write 1 3 a1-rerun POSIX "" 4
write 1 2 a1-rerun POSIX "" 2
write 1 4 a1-fewer-ranks MPI "" 2
write 1 2 a1-fewer-ranks MPI "" 2 append

for engine in BP3 BP4 BP5; do
    name=${engine,,}
    write 2 4 "$name-oddities" $engine 4 oddities
    write 2 4 "$name-compressed" $engine 4 compressed
    write 2 4 "$name-no-statistics" $engine 4 oddities StatsLevel=0
    write span 2 "$name-spans" $engine
    write 2 4 "$name-rerun" $engine 4 NumAggregators=4
    write 2 2 "$name-rerun" $engine 2 NumAggregators=1
    write 2 3 "$name-own-files" $engine 4 NumAggregators=3
    write 2 1 "$name-serial" $engine 4 NumAggregators=1
done
write 2 4 bp3-idle BP3 4 idle
write 2 4 bp5-idle BP5 4 idle
write 2 2 bp3-attribute-steps BP3 4 attribute-steps
write old 2 bp5-of-2.8 BP5 4 oddities
write 2 4 bp3-buffered BP3 4 FlushStepsCount=2
write 2 2 bp4-small-buffer BP4 4 large InitialBufferSize=17Kb MaxBufferSize=20Kb
write 2 4 bp4-joined BP4 4 oddities joined
write 2 4 bp5-joined BP5 4 oddities joined
write 2 4 bp4-sub-blocks BP4 4 StatsBlockSize=16
write 2 4 bp5-fewer-ranks BP5 2
write 2 2 bp5-fewer-ranks BP5 2 append
write 2 4 bp5-everyone-writes BP5 4 AggregationType=EveryoneWrites
write 2 4 bp5-flushed BP5 4 oddities flush

# As after a kill in the metadata of step 3, and then an append.
write 2 2 bp4-resumed BP4 3
truncate -s -64 bp4-resumed/out.bp/md.idx
truncate -s -100 bp4-resumed/out.bp/md.0
write 2 2 bp4-resumed BP4 2 append

# The library itself gives these an index that its readers fail on.
write 2 4 wrong-bp4-buffered BP4 4 FlushStepsCount=2
write 2 4 wrong-bp4-idle BP4 4 idle
write 2 2 wrong-bp4-resumed BP4 4
truncate -s -20 wrong-bp4-resumed/out.bp/md.idx
write 2 2 wrong-bp4-resumed BP4 2 append
rm writer-*
