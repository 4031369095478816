/*
 * The report that HotSpot writes as it dies, hs_err_pidN.log. Its first part also goes to standard
 * output, and is often all that a log holds:
 *
 *     # A fatal error has been detected by the Java Runtime Environment:
 *     #  SIGSEGV (0xb) at pc=0x00007fca7c4d2f94, pid=25902, tid=25903
 *     # Problematic frame:
 *     # V  [libjvm.so+0xed2f94]  Unsafe_PutLong+0x124
 *
 * Most of the file is of no use here and varies by release, so unknown lines are not damage.
 */
#pragma once

#include "parsers/text/format.h"

extern const struct text_format hs_err_format;
