/* The parts of a site that have a file of their own. For hive_site.c. */
#pragma once

#include "config/site/site.h"

/* Hadoop's list of credential stores, which also holds for S3. */
#define CREDENTIAL_STORES_KEY "hadoop.security.credential.provider.path"

gboolean site_apply_store(const Site *site, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean site_apply_security(const Site *site, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean site_apply_storage(const Site *site, GError **error) G_GNUC_WARN_UNUSED_RESULT;
