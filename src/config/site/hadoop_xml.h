/* Hadoop's configuration files. Values are trimmed, and XInclude brings in local files. */
#pragma once

#include "config/site/properties.h"

/* This one allows no includes. */
gboolean hadoop_xml_parse(Properties *into, const char *bytes, gsize length,
                          GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean hadoop_xml_load(Properties *into, const char *path,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
