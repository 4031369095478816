#include "analyzers/loops/processor.h"

const struct processor *processor_for(const struct image *image)
{
    static const struct processor *const processors[] = {
        &processor_x86_64,
        &processor_aarch64,
        &processor_ppc64,
        &processor_riscv64,
    };
    /* By its start, since ppc64le differs from ppc64 only in byte order. */
    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        if (slice_starts_with(slice_of(image->architecture), processors[i]->name))
            return processors[i];
    }
    return NULL;
}

bool loader_read(const struct register_loader *loader, const char *name, uint64_t *value)
{
    return loader->image->read_register(loader->image->context, loader->thread, name, value);
}

void loader_put(const struct register_loader *loader, unsigned slot, uint64_t value)
{
    loader->slots[slot] = (struct contents){value};
}

void loader_copy(const struct register_loader *loader, const struct processor *processor,
                 unsigned slot)
{
    CLEANUP(buffer_release) struct buffer name = {0};
    processor->name_slot(&name, slot);
    uint64_t value;
    if (loader_read(loader, buffer_text(&name), &value))
        loader_put(loader, slot, value);
}

void loader_copy_vector(const struct register_loader *loader, unsigned first_slot, unsigned number,
                        unsigned part_count)
{
    const struct image *image = loader->image;
    for (unsigned part = 0; part < part_count; part++) {
        uint64_t value;
        if (image->read_vector(image->context, loader->thread, number, part, &value))
            loader_put(loader, first_slot + part, value);
    }
}
