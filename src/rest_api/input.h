/* Reading a request: its JSON, its names and its query. A fault is ERROR_META, or ERROR_LIMIT, and
 * names the field. */
#pragma once

#include "hive/name.h"
#include "iceberg/json_pieces.h"
#include "rest_api/exchange.h"

/* Against limits.request-memory. It is ERROR_BUSY if other requests are to blame. */
gboolean input_charge(RestRequest *request, gsize bytes, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* An object, within the limits, and charged to the request's budget. */
json_t *input_body(RestRequest *request, GError **error) G_GNUC_WARN_UNUSED_RESULT;

typedef enum { OPTIONAL, REQUIRED } Need;

/* An optional member may be null. JSON_TRUE stands for either boolean. */
gboolean input_check(const json_t *object, const char *key, json_type type, Need need,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For an optional object or array that must hold only strings. */
gboolean input_check_texts(const json_t *object, const char *key, json_type type,
                           GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* A namespace of several levels gets dots between them, and so is one that does not exist. */

/* From escaped segments. `object` may be NULL. */
Name *input_name_in_path(const char *namespace, const char *object,
                         GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* From the member "namespace". */
Name *input_namespace(const json_t *holder, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* From the member of that key, which has a namespace and a name. */
Name *input_identifier(const json_t *holder, const char *key,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Leaves NULL in `value` if the query lacks it. */
gboolean input_query(const RestRequest *request, const char *key, char **value,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For a parameter that is one of two words, in any case. Without it, it is not the second. */
gboolean input_choice(const RestRequest *request, const char *key, const char *first,
                      const char *second, gboolean *is_second,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;
