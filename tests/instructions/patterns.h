/* Draws instructions from the tables of aarch64, ppc64 and riscv64, by filling in a row's fields.
 */
#pragma once

#include "tests/instructions/target.h"

void patterns_list(const struct target *target, struct form_list *list);
bool patterns_draw(const struct target *target, const struct form *form, struct dice *dice,
                   struct trial *trial);
