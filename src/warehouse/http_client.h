/* Requests to storage endpoints and issuers. No proxy is used, and no redirect is followed. */
#pragma once

#include "warehouse/file.h"

#define HTTP_SYSTEM_AUTHORITIES ""

/* One piece of work, which may take several attempts. Starts zeroed, but for the first group. */
typedef struct {
  /* A reading of g_get_monotonic_time(), or 0 for warehouse.timeout without progress. */
  gint64 deadline;
  /* If set, it gets the body of a successful reply. A later attempt skips what it has had. */
  FileConsumer consume;
  gpointer data;
  /* If set, a PEM file or HTTP_SYSTEM_AUTHORITIES, in place of warehouse.tls-ca. */
  const char *authorities;

  /* Of the latest reply. `length` is -1 if it gave none. */
  long status;
  gint64 length;
  GString *body;
  /* By their names in lower case. */
  GHashTable *headers;
  char *redirect;

  gint64 delivered;
  guint attempts;
  gint64 give_up;
  /* The host of the first attempt, and whether the latest failed in a way that waiting cannot mend.
   */
  char *host;
  gboolean is_hopeless;
} HttpTransfer;

void http_transfer_clear(HttpTransfer *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HttpTransfer, http_transfer_clear)

/* When it will be given up, as a reading of g_get_monotonic_time(). */
gint64 http_transfer_limit(HttpTransfer *self);

typedef struct {
  const char *method;
  const char *url;
  /* Of "Name: value". It and the body may be NULL. */
  const GPtrArray *headers;
  const char *body;
  /* The server may work for long before it answers, so silence is no reason to ask again. */
  gboolean is_slow;
  /* A body that is not text. */
  GBytes *content;
} HttpRequest;

/* Succeeds on any reply. Fails with ERROR_STORAGE_PASSING if there was none, or as the consumer
 * does. */
gboolean http_exchange(HttpTransfer *self, const HttpRequest *request,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* After a failure: pauses and clears the error if another attempt should be made, and otherwise
 * turns ERROR_STORAGE_PASSING into ERROR_STORAGE. */
gboolean http_should_retry(HttpTransfer *self, GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* A thread that has waited out one host does not wait for it again, until it calls this. Otherwise
 * a drop of many tables would take the whole timeout for each. */
void http_renew_patience(void);
/* From now on, as the process ends, a failure is tried again only briefly. */
void http_lose_patience(void);

/* Whether it is an http or https URL with a host, and no user or query. */
gboolean http_is_endpoint(const char *url);
