#include "tests/instructions/x86_host.h"

#include <cpuid.h>
#include <fnmatch.h>

#include "analyzers/loops/x86_64/x86.h"

enum {
    MXCSR_EXCEPTIONS = 0x3f,
    RDTSCP_BIT = 1 << 27,
};

struct features {
    unsigned eax, ebx, ecx, edx;
};

static struct features features_in(unsigned leaf)
{
    struct features features = {0};
    __get_cpuid_count(leaf, 0, &features.eax, &features.ebx, &features.ecx, &features.edx);
    return features;
}

static bool has_avx512(void)
{
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}

/* An extension that is not listed is taken to be there, and fails the test if it is not. */
const char *x86_reason_to_skip(ZydisISASet extension)
{
    static struct features basic;
    static struct features structured;
    static struct features extended;
    /* Under a hypervisor, cpuid is slow. */
    if (!basic.eax) {
        basic = features_in(1);
        structured = features_in(7);
        extended = features_in(0x80000001);
    }

    const struct {
        const char *names;
        bool is_there;
        const char *reason;
    } extensions[] = {
        {"AVX512*", has_avx512(), "this processor lacks AVX-512"},
        {"AVX2", __builtin_cpu_supports("avx2"), "this processor lacks AVX2"},
        {"AVX", __builtin_cpu_supports("avx"), "this processor lacks AVX"},
        {"BMI1", structured.ebx & bit_BMI, "this processor lacks BMI1"},
        {"BMI2", structured.ebx & bit_BMI2, "this processor lacks BMI2"},
        {"ADOX_ADCX", structured.ebx & bit_ADX, "this processor lacks ADX"},
        {"MOVBE", basic.ecx & bit_MOVBE, "this processor lacks MOVBE"},
        {"LZCNT", extended.ecx & bit_LZCNT, "this processor lacks LZCNT"},
        {"RDTSCP", extended.edx & RDTSCP_BIT, "this processor lacks RDTSCP"},
    };
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (!extensions[i].is_there &&
            fnmatch(extensions[i].names, ZydisISASetGetString(extension), 0) == 0)
            return extensions[i].reason;
    }
    return NULL;
}

bool x86_host_has(unsigned slot)
{
    if (slot < FIRST_MASK || has_avx512())
        return true;
    if (slot < FIRST_VECTOR)
        return false;
    unsigned number = (slot - FIRST_VECTOR) / MAX_VECTOR_PARTS;
    unsigned part = (slot - FIRST_VECTOR) % MAX_VECTOR_PARTS;
    return number < VECTOR_COUNT / 2 && part < (__builtin_cpu_supports("avx") ? 4 : 2);
}

struct contents x86_meaning_of(unsigned slot, struct contents contents)
{
    if (slot == PARITY_SOURCE)
        return (struct contents){(uint64_t)__builtin_parity((uint8_t)contents.bits),
                                 (uint8_t)contents.unknown != 0};
    /* Arithmetic raises these flags, but nothing that is interpreted reads them. */
    if (slot == MXCSR)
        contents.bits &= ~(uint64_t)MXCSR_EXCEPTIONS;
    return contents;
}
