#include "config/settings.h"

#include "base/text.h"
#include "config/declarations.h"

#define SETTING(setting_name, field, ...)                                                          \
  { .name = setting_name, .offset = offsetof(Settings, field), __VA_ARGS__ }

const Declaration declarations[] = {
    SETTING("server.listen", listen, TEXT, "127.0.0.1:9083"),
    SETTING("server.janitor-interval", janitor_interval, DURATION, "5s"),
    SETTING("http.listen", http_listen, TEXT),
    SETTING("rest.listen", rest_listen, TEXT),
    SETTING("rest.metadata-memory", rest_metadata_memory, SIZE, "2GB"),
    SETTING("rest.lock-wait", rest_lock_wait, DURATION, "45s"),
    SETTING("rest.token-file", rest_token_file, TEXT),
    SETTING("oidc.issuer", oidc_issuer, TEXT),
    SETTING("oidc.audience", oidc_audience, TEXT),
    SETTING("oidc.keys", oidc_keys, TEXT),
    SETTING("oidc.user-claim", oidc_user_claim, TEXT, "sub"),
    SETTING("oidc.groups-claim", oidc_groups_claim, TEXT, "groups"),
    SETTING("oidc.tls-ca", oidc_tls_ca, TEXT),
    SETTING("access.policy", access_policy, TEXT),
    SETTING("access.mode", access_mode, CHOICE, "enforce", "enforce, warn"),
    SETTING("admin.token", admin_token, TEXT, .is_secret = TRUE),
    SETTING("admin.token-file", admin_token_file, TEXT),
    SETTING("admin.trust-loopback", admin_trusts_loopback, SWITCH, "true"),
    SETTING("admin.principals", admin_principals, TEXT),
    SETTING("tls.certificate", tls_certificate, TEXT),
    SETTING("tls.key", tls_key, TEXT),
    SETTING("tls.client-ca", tls_client_ca, TEXT),
    SETTING("kerberos.principal", kerberos_principal, TEXT),
    SETTING("kerberos.keytab", kerberos_keytab, TEXT),
    SETTING("kerberos.protection", kerberos_protection, CHOICE, "auth",
            "auth, auth-int, auth-conf"),
    SETTING("kerberos.auth-to-local", kerberos_auth_to_local, TEXT),
    SETTING("kerberos.auth-to-local-mechanism", kerberos_name_mechanism, CHOICE, "hadoop",
            "hadoop, mit"),
    SETTING("tokens.proxy-users", proxy_users, TEXT),
    SETTING("tokens.renew-interval", token_renewal, DURATION, "1d"),
    SETTING("tokens.max-lifetime", token_lifetime, DURATION, "7d"),
    SETTING("store.url", store_url, TEXT),
    SETTING("store.user", store_user, TEXT),
    SETTING("store.password", store_password, TEXT, .is_secret = TRUE),
    SETTING("store.password-file", store_password_file, TEXT),
    SETTING("store.tls", store_tls, CHOICE, "off",
            "off, preferred, required, verify-ca, verify-identity"),
    SETTING("store.tls-ca", store_tls_ca, TEXT),
    SETTING("store.tls-certificate", store_tls_certificate, TEXT),
    SETTING("store.tls-key", store_tls_key, TEXT),
    SETTING("store.pool-size", pool_size, COUNT, "16"),
    SETTING("store.pooled", store_pooled, CHOICE, "auto", "auto, true, false"),
    SETTING("store.timeout", store_timeout, DURATION, "30s"),
    SETTING("upstream.url", upstream_url, TEXT),
    SETTING("upstream.timeout", upstream_timeout, DURATION, "120s"),
    SETTING("upstream.framed", upstream_framed, SWITCH, "false"),
    SETTING("upstream.principal", upstream_principal, TEXT),
    SETTING("upstream.tls", upstream_tls, SWITCH, "false"),
    SETTING("upstream.tls-ca", upstream_tls_ca, TEXT),
    SETTING("warehouse.root", warehouse_root, TEXT),
    SETTING("warehouse.external-root", warehouse_external_root, TEXT),
    SETTING("warehouse.other-roots", warehouse_other_roots, TEXT),
    SETTING("warehouse.timeout", warehouse_timeout, DURATION, "30s"),
    SETTING("warehouse.tls-ca", warehouse_tls_ca, TEXT),
    SETTING("warehouse.umask", warehouse_umask, UMASK, ""),
    SETTING("warehouse.trash-interval", trash_interval, DURATION_OR_OFF, "off"),
    SETTING("warehouse.deletion-delay", deletion_delay, DURATION_OR_OFF, "off"),
    SETTING("s3.endpoint", s3.endpoint, TEXT),
    SETTING("s3.region", s3.region, TEXT),
    SETTING("s3.path-style", s3.path_style, CHOICE, "auto", "auto, true, false"),
    SETTING("s3.credentials", s3.credentials, CHOICE, "auto",
            "auto, web-identity, container, instance, anonymous"),
    SETTING("s3.access-key", s3.access_key, TEXT, .is_secret = TRUE),
    SETTING("s3.secret-key", s3.secret_key, TEXT, .is_secret = TRUE),
    SETTING("s3.session-token", s3.session_token, TEXT, .is_secret = TRUE),
    SETTING("s3.profile", s3.profile, TEXT),
    SETTING("s3.encryption", s3.encryption, CHOICE, "auto", "auto, off, sse-s3, sse-kms, dsse-kms"),
    SETTING("s3.kms-key", s3.kms_key, TEXT),
    SETTING("s3.sts-endpoint", sts_endpoint, TEXT),
    SETTING("s3.container-endpoint", container_endpoint, TEXT),
    SETTING("s3.instance-endpoint", instance_endpoint, TEXT),
    SETTING("s3.parallel-requests", s3_parallel_requests, COUNT, "32"),
    SETTING("s3.largest-copy", s3_largest_copy, SIZE, "1GB"),
    SETTING("gs.endpoint", gs.endpoint, TEXT),
    SETTING("gs.region", gs.region, TEXT),
    SETTING("gs.access-key", gs.access_key, TEXT, .is_secret = TRUE),
    SETTING("gs.secret-key", gs.secret_key, TEXT, .is_secret = TRUE),
    SETTING("hdfs.endpoints", hdfs_endpoints, TEXT),
    SETTING("hdfs.data-nodes", hdfs_data_nodes, TEXT, "*"),
    SETTING("hdfs.user", hdfs_user, TEXT),
    SETTING("hdfs.trash", hdfs_trash, CHOICE, "auto", "auto, true, false"),
    SETTING("hdfs.kerberos", hdfs_kerberos, SWITCH, "false"),
    SETTING("lock.commit-lease", commit_lease, DURATION_OR_OFF, "15s"),
    SETTING("lock.timeout", lock_timeout, DURATION, "300s"),
    SETTING("lock.hold", lock_hold, DURATION_OR_OFF, "3s"),
    SETTING("iceberg.guard", guard, CHOICE, "enforce", "enforce, warn"),
    SETTING("iceberg.verify", verifies, SWITCH, "true"),
    SETTING("iceberg.check-threads", check_threads, COUNT, "8"),
    SETTING("history.max-age", history_max_age, DURATION, "30d"),
    SETTING("history.max-count", history_max_count, COUNT, "1000"),
    SETTING("audit.write", writes_audit, SWITCH, "true"),
    SETTING("audit.log", logs_audit, SWITCH, "false"),
    SETTING("audit.max-age", audit_max_age, DURATION, "90d"),
    SETTING("notifications.write", writes_events, SWITCH, "false"),
    SETTING("notifications.max-age", event_max_age, DURATION, "1d"),
    SETTING("hive.site", hive_site, TEXT),
    SETTING("hive.java-options", java_options, TEXT, .is_secret = TRUE),
    SETTING("hive.users-in-admin-role", admin_role_users, TEXT),
    SETTING("hive.check-column-types", check_column_types, SWITCH, "true"),
    SETTING("hive.unchecked-serdes", unchecked_serdes, TEXT,
            "org.apache.hadoop.hive.kudu.KuduSerDe,org.apache.iceberg.mr.hive.HiveIcebergSerDe"),
    SETTING("hive.return-bit-vectors", returns_bit_vectors, SWITCH, "false"),
    SETTING("hive.return-histograms", returns_histograms, SWITCH, "false"),
    SETTING("hive.approximate-comments", approximate_comments, SWITCH, "false"),
    SETTING("limits.message-size", max_message_size, SIZE, "100MB"),
    SETTING("limits.nesting", max_nesting, COUNT, "64"),
    SETTING("limits.elements", max_elements, COUNT, "4000000"),
    SETTING("limits.request-memory", max_request_memory, SIZE, "512MB"),
    SETTING("limits.reply-memory", max_reply_memory, SIZE, "256MB"),
    SETTING("limits.connections", max_connections, COUNT, "10000"),
    SETTING("limits.handshake-time", max_handshake_time, DURATION, "10s"),
    SETTING("limits.request-time", max_request_time, DURATION, "60s"),
    SETTING("limits.reply-time", max_reply_time, DURATION),
    SETTING("limits.idle-time", max_idle_time, DURATION_OR_OFF, "24h"),
    SETTING("limits.partitions", max_partitions, LIMIT, "off"),
    SETTING("limits.filter-depth", max_filter_depth, COUNT, "200"),
    SETTING("limits.pattern-cost", max_pattern_cost, COUNT, "100000"),
    SETTING("log.level", log_level, CHOICE, "info", "debug, info, warning, error"),
    SETTING("log.format", log_format, CHOICE, "text", "text, json"),
    SETTING("log.slow-call", slow_call, DURATION_OR_OFF, "1s"),
    {0},
};

const Declaration proxy_declarations[] = {
    {.name = ".hosts", .offset = offsetof(ProxyLimits, hosts)},
    {.name = ".users", .offset = offsetof(ProxyLimits, users)},
    {.name = ".groups", .offset = offsetof(ProxyLimits, groups)},
    {0}};

const Declaration *declaration_of(const char *name) {
  for (const Declaration *setting = declarations; setting->name != NULL; setting++)
    if (text_equal_caseless(setting->name, name))
      return setting;
  return NULL;
}

gboolean declaration_names_a_bucket(const char *name) {
  return g_regex_match_simple("^(s3|gs)\\.bucket\\.[-.\\w]+\\.[^.]+$", name,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

const Declaration *declaration_for_all_buckets(const char *name) {
  g_autofree char *general_name = g_strdup_printf("%.2s%s", name, strrchr(name, '.'));
  return declaration_of(general_name);
}

gssize declaration_bucket_offset(const Declaration *self) {
  const size_t start = *self->name == 's' ? offsetof(Settings, s3) : offsetof(Settings, gs);
  return self->offset >= start && self->offset < start + sizeof(BucketSettings)
             ? (gssize)(self->offset - start)
             : -1;
}
