/* What Hadoop's site files say about users: the names of principals, and who may act for whom. */
#pragma once

#include "config/site/site.h"

gboolean hadoop_name_rules_apply(const Site *site, GError **error) G_GNUC_WARN_UNUSED_RESULT;
gboolean hadoop_proxy_users_apply(const Site *site, GError **error) G_GNUC_WARN_UNUSED_RESULT;
