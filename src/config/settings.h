/* The settings, declared once in settings.c. etc/icelatch.conf says what each one means. */
#pragma once

#include <glib.h>

typedef enum { GUARD_ENFORCE, GUARD_WARN } GuardMode;

typedef enum { TLS_OFF, TLS_PREFERRED, TLS_REQUIRED, TLS_VERIFY_CA, TLS_VERIFY_IDENTITY } TlsMode;

typedef enum { CHOICE_AUTO, CHOICE_TRUE, CHOICE_FALSE } AutomaticChoice;
typedef enum { PROTECT_NOTHING, PROTECT_INTEGRITY, PROTECT_PRIVACY } Protection;

typedef enum {
  CREDENTIALS_AUTO,
  CREDENTIALS_WEB_IDENTITY,
  CREDENTIALS_CONTAINER,
  CREDENTIALS_INSTANCE,
  CREDENTIALS_ANONYMOUS,
} CredentialSource;

typedef enum { SSE_AUTO, SSE_OFF, SSE_S3, SSE_KMS, SSE_DOUBLE_KMS } Encryption;

/* What may differ from bucket to bucket. A field that is zero is not set. */
typedef struct {
  char *endpoint;
  char *region;
  gint64 path_style;
  gint64 credentials;
  char *access_key;
  char *secret_key;
  char *session_token;
  char *profile;
  gint64 encryption;
  char *kms_key;
  /* Hadoop's alone: whether an endpoint with no scheme means https, and whether its keys count. */
  gint64 uses_tls;
  gint64 uses_own_keys;
  /* Only a variable named the bucket, so each dash in its name may be a dot or an underscore. */
  gboolean is_named_loosely;
} BucketSettings;

typedef enum { MECHANISM_HADOOP, MECHANISM_MIT } NameMechanism;

/* For whom, and from where, a proxy user may act. Each is a list with commas, or NULL. */
typedef struct {
  char *hosts;
  char *users;
  char *groups;
  /* They are from Hadoop's files, where a host that is no name only matches nothing. */
  gboolean is_from_site;
} ProxyLimits;

enum { UMASK_UNSET = -1, NO_LIMIT = -1 };

/* Durations are milliseconds, with 0 for "off". Sizes are bytes. Unset text is NULL. */
typedef struct {
  char *listen;
  char *http_listen;
  gint64 janitor_interval;

  char *rest_listen;
  gint64 rest_metadata_memory;
  gint64 rest_lock_wait;
  char *rest_token_file;
  char *oidc_issuer;
  char *oidc_audience;
  char *oidc_keys;
  char *oidc_user_claim;
  char *oidc_groups_claim;
  char *oidc_tls_ca;

  char *access_policy;
  /* A GuardMode. */
  gint64 access_mode;

  char *admin_token;
  char *admin_token_file;
  gint64 admin_trusts_loopback;
  char *admin_principals;

  char *tls_certificate;
  char *tls_key;
  char *tls_client_ca;
  char *kerberos_principal;
  char *kerberos_keytab;
  gint64 kerberos_protection;
  char *kerberos_auth_to_local;
  gint64 kerberos_name_mechanism;
  /* The keys in hive-site that ask for each, or NULL. */
  const char *tls_demand;
  const char *kerberos_demand;
  char *proxy_users;
  /* ProxyLimits, by short name. */
  GHashTable *proxy_limits;
  gint64 token_renewal;
  gint64 token_lifetime;

  char *store_url;
  char *store_user;
  char *store_password;
  char *store_password_file;
  gint64 store_tls;
  char *store_tls_ca;
  char *store_tls_certificate;
  char *store_tls_key;
  gint64 pool_size;
  gint64 store_pooled;
  gint64 store_timeout;

  char *upstream_url;
  gint64 upstream_timeout;
  gint64 upstream_framed;
  char *upstream_principal;
  gint64 upstream_tls;
  char *upstream_tls_ca;

  char *warehouse_root;
  char *warehouse_external_root;
  char *warehouse_other_roots;
  gint64 warehouse_timeout;
  char *warehouse_tls_ca;
  gint64 warehouse_umask;
  gint64 trash_interval;
  gint64 deletion_delay;

  BucketSettings s3;
  BucketSettings gs;
  /* More BucketSettings, by the names that settings_scope takes. */
  GHashTable *scopes;
  char *sts_endpoint;
  char *container_endpoint;
  char *instance_endpoint;
  gint64 s3_parallel_requests;
  gint64 s3_largest_copy;

  char *hdfs_endpoints;
  char *hdfs_data_nodes;
  char *hdfs_user;
  gint64 hdfs_trash;
  gint64 hdfs_kerberos;

  gint64 commit_lease;
  gint64 lock_timeout;
  gint64 lock_hold;

  gint64 guard;
  gint64 verifies;
  gint64 check_threads;
  gint64 history_max_age;
  gint64 history_max_count;

  gint64 writes_audit;
  gint64 logs_audit;
  gint64 audit_max_age;

  gint64 writes_events;
  gint64 event_max_age;

  char *hive_site;
  char *java_options;
  char *admin_role_users;
  gint64 check_column_types;
  char *unchecked_serdes;
  gint64 returns_bit_vectors;
  gint64 returns_histograms;
  gint64 approximate_comments;

  gint64 max_message_size;
  gint64 max_nesting;
  gint64 max_elements;
  gint64 max_request_memory;
  gint64 max_reply_memory;
  gint64 max_connections;
  gint64 max_handshake_time;
  gint64 max_request_time;
  /* 0 if it is not set. */
  gint64 max_reply_time;
  gint64 max_idle_time;
  gint64 max_partitions;
  gint64 max_filter_depth;
  gint64 max_pattern_cost;

  gint64 log_level;
  gint64 log_format;
  gint64 slow_call;

  /* See origins.h. */
  GHashTable *origins;
} Settings;

/* The settings in force. The result stays valid until the program ends. */
const Settings *settings(void);

/* While a pin lasts, its thread sees no reload. So one call reads one set. */
typedef struct {
  const Settings *outer;
} SettingsPin;

SettingsPin settings_pin(void) G_GNUC_WARN_UNUSED_RESULT;
void settings_unpin(SettingsPin *pin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SettingsPin, settings_unpin)

/* Takes ownership, and puts these in force. */
void settings_install(Settings *replacement);

/* Takes back from a reloaded set those that only a restart can change, and returns their names. */
GPtrArray *settings_keep_fixed(Settings *reloaded);

/* A new set, at its defaults. */
Settings *settings_new(void);
void settings_free(Settings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Sets SECTION.KEY from its text. */
gboolean settings_set(Settings *self, const char *name, const char *value,
                      GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The value of a setting that exists and is no choice or mask, as text. */
char *settings_get(const Settings *self, const char *name);

/* The settings under a prefix such as "s3.bucket.lake" or "fs.s3a". They are made if need be. */
BucketSettings *settings_scope(Settings *self, const char *prefix);

/* Reads "250ms", "3s", "5m", "2h" or "30d". A bare number counts in `bare_unit` milliseconds. */
gboolean settings_parse_duration(const char *text, gint64 bare_unit,
                                 gint64 *milliseconds) G_GNUC_WARN_UNUSED_RESULT;
