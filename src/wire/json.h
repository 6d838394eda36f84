/* Thrift's JSON protocol, in which Hive's notification events carry their objects. */
#pragma once

#include <glib.h>

/* Of a generated struct that has no binary or double fields. The result is ASCII. */
char *wire_to_json(gconstpointer object);
