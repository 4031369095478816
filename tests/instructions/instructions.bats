#!/usr/bin/env bats
# The loop prover's interpreter against this processor and qemu-user. main.c has the method.
# shellcheck disable=SC2154  # bats sets status and output

bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
INSTRUCTION_TESTS=${INSTRUCTION_TESTS:-$ROOT/build/instruction-tests}
RUNNERS=${RUNNERS:-$ROOT/build/runners}

# agrees TARGET [EMULATOR...]: also shows how many forms were skipped, and why.
agrees() {
    run -0 "$INSTRUCTION_TESTS" "$@" "$RUNNERS/$1"
    sed -n "s/^skipped .*: /$1 skipped, since /p" <<<"$output" | sort | uniq -c | sed 's/^ */# /' >&3
}

@test "every x86-64 instruction does what this processor does" {
    agrees x86_64
}

# With SVE, a signal would save the vectors in another form.
@test "every aarch64 instruction does what qemu does" {
    agrees aarch64 qemu-aarch64 -cpu max,sve=off,sme=off,pauth-impdef=on
}

@test "every big-endian ppc64 instruction does what qemu does" {
    agrees powerpc64 qemu-ppc64 -cpu power10
}

@test "every little-endian ppc64 instruction does what qemu does" {
    agrees powerpc64le qemu-ppc64le -cpu power10
}

@test "every riscv64 instruction does what qemu does" {
    agrees riscv64 qemu-riscv64 -cpu rv64,zba=on,zbb=on
}

@test "a runner that does nothing, or dies, fails the test" {
    run -1 "$INSTRUCTION_TESTS" riscv64 cat
    [[ $output == *"it ended at"* ]]
    run -1 "$INSTRUCTION_TESTS" riscv64 true
    [[ $output == *"the runner died"* ]]
}
