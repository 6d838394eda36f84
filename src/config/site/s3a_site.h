/* Hadoop's fs.s3a.* keys, for all buckets and for each. */
#pragma once

#include "config/site/site.h"

/* Warns of each key that bears on reaching a bucket and is not honoured. The many that only tune
 * Hadoop's own client are passed over. */
void s3a_site_apply(const Site *site);
