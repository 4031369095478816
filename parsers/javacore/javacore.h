/*
 * The javacore parser, for IBM Java 1.3.1 to current OpenJ9. Each line is a tag and its text:
 *
 *     3XMTHREADINFO      "main" J9VMThread:0x7700, omrthread_t:0x7100, state:R, prio=5
 *     4XESTACKTRACE                at Main.run(Main.java:12)
 *
 * Lines are dispatched on their tags and not on sections, so a pasted fragment reads like a whole
 * file. Unknown tags are skipped. A line that cannot be read is recorded as damage, and reading
 * goes on. docs/javacore.md has the format's quirks.
 */
#pragma once

#include "parsers/text/format.h"

extern const struct text_format javacore_format;
