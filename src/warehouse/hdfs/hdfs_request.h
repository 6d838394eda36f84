/* One WebHDFS operation, sent to whichever of a name service's name nodes is active. */
#pragma once

#include "warehouse/http_client.h"

#include <jansson.h>

typedef struct {
  const char *method;
  /* The NAME in hdfs://NAME/. */
  const char *service;
  const char *path;
  /* Such as "DELETE&recursive=true". */
  const char *operation;
  /* The value of the parameter that `operation` ends with, or NULL. */
  const char *argument;
} HdfsRequest;

gboolean hdfs_check_configured(const char *service, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Whether two names are known to be two file systems: both have endpoints, and none in common. */
gboolean hdfs_services_differ(const char *left, const char *right);

/* These fail with ERROR_FILE_MISSING if the name node says so. */
gboolean hdfs_send(const HdfsRequest *request, HttpTransfer *transfer,
                   GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* CREATE, whose content goes where the name node says. Fails with ERROR_ALREADY_EXISTS if the path
 * is taken, which an earlier attempt may have done, with any part of the content. */
gboolean hdfs_upload(const HdfsRequest *request, GBytes *content,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Returns the value under the one key of the reply. */
json_t *hdfs_ask(const HdfsRequest *request, const char *key,
                 GError **error) G_GNUC_WARN_UNUSED_RESULT;
