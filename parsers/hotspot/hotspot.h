/*
 * Thread dumps of the HotSpot JVM, and of the tools that imitate them:
 *
 *     "worker" #12 prio=5 cpu=0.49ms elapsed=17.17s tid=0x7f10 nid=0xa503 waiting for monitor entry
 *        java.lang.Thread.State: BLOCKED (on object monitor)
 *             at Shop.sell(Shop.java:8)
 *             - waiting to lock <0x70fe20f48> (a java.lang.Object)
 *
 * They have no tags and are mostly met as excerpts, so a line of unknown form is not damage. A dump
 * counts as complete only if its first and last lines were both seen.
 */
#pragma once

#include "parsers/text/format.h"

extern const struct text_format hotspot_format;
extern const struct text_format hotspot_json_format;
