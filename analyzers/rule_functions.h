/* The SQL functions that keep rules short. docs/rules.md describes them. */
#pragma once

#include "schema/db.h"

void rule_functions_register(struct db *db);
