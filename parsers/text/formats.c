#include "parsers/backtrace/backtrace.h"
#include "parsers/hotspot/hotspot.h"
#include "parsers/hs_err/hs_err.h"
#include "parsers/javacore/javacore.h"
#include "parsers/log/log.h"

const struct text_format *const text_formats[] = {
    &javacore_format,
    &hotspot_format,
    &hotspot_json_format,
    &hs_err_format,
    &backtrace_format,
    &job_log_format,

    NULL,
};
