#pragma once

#include "parsers/text/format.h"

extern const struct text_format job_log_format;
