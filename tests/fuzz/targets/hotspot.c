#include "parsers/hotspot/hotspot.h"
#include "tests/fuzz/harness.h"

void fuzz(struct slice input)
{
    feed_lines(&hotspot_format, input);
    feed_lines(&hotspot_json_format, input);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_text(data, size, max_size, seed);
}
