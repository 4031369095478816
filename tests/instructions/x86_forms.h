/*
 * Draws instructions for the rows of x86_tables. A row has only a mnemonic, so its forms are found
 * by decoding every opcode of every encoding, and keeping those that the lowering accepts.
 */
#pragma once

#include "tests/instructions/target.h"

void x86_list_forms(const struct target *target, struct form_list *list);
bool x86_draw(const struct target *target, const struct form *form, struct dice *dice,
              struct trial *trial);
