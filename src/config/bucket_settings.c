#include "config/bucket_settings.h"

#include "base/text.h"

typedef struct {
  const BucketSettings *values;
  gboolean is_hadoops;
  gboolean is_for_one_bucket;
} Layer;

enum { LAYERS = 4 };

static const BucketSettings nothing;

static const BucketSettings *scope(const Settings *from, const char *name) {
  const BucketSettings *found = g_hash_table_lookup(from->scopes, name);
  return found != NULL ? found : &nothing;
}

static const BucketSettings *bucket_scope(const char *prefix, const char *bucket) {
  g_autofree char *spelled = g_strconcat(prefix, ".bucket.", bucket, NULL);
  g_autofree char *name = g_ascii_strdown(spelled, -1);
  const BucketSettings *exact = scope(settings(), name);
  g_strdelimit(name + strlen(name) - strlen(bucket), "._", '-');
  const BucketSettings *loose = scope(settings(), name);
  return exact == &nothing && loose->is_named_loosely ? loose : exact;
}

/* Keys go together: a token from below would not fit an access key from above. A secret may come
 * from above, since Hadoop's is often in a store that cannot be read. */
static gboolean take_credentials(BucketSettings *into, const Layer *layer) {
  const BucketSettings *from = layer->values;
  if (layer->is_hadoops && into->uses_own_keys == CHOICE_FALSE)
    return FALSE;
  into->secret_key = (char *)text_or(into->secret_key, from->secret_key);
  into->session_token = (char *)text_or(into->session_token, from->session_token);
  into->access_key = layer->is_hadoops && into->secret_key == NULL ? NULL : from->access_key;
  into->profile = from->profile;
  into->credentials = from->credentials;
  return into->access_key != NULL || into->profile != NULL || into->credentials != CREDENTIALS_AUTO;
}

static void choose_credentials(BucketChoice *self, const Layer *layers) {
  for (const Layer *layer = layers; layer < layers + LAYERS; layer++)
    if (take_credentials(&self->chosen, layer)) {
      self->hadoop_signs_in = layer->is_hadoops;
      self->has_own_credentials = layer->is_for_one_bucket;
      return;
    }
}

static void take_number(gint64 *into, gint64 from) {
  *into = *into != 0 ? *into : from;
}

/* Only Hadoop's own endpoint is known to have a host name for each bucket. */
static void choose_path_style(BucketChoice *self, const Layer *layers) {
  for (const Layer *layer = layers; layer < layers + LAYERS; layer++)
    if (!layer->is_hadoops || self->endpoint_is_hadoops || layer->values->path_style == CHOICE_TRUE)
      take_number(&self->chosen.path_style, layer->values->path_style);
}

static void take_the_rest(BucketChoice *self, const Layer *layer) {
  BucketSettings *into = &self->chosen;
  const BucketSettings *from = layer->values;
  if (into->endpoint == NULL && from->endpoint != NULL) {
    into->endpoint = from->endpoint;
    self->endpoint_is_hadoops = layer->is_hadoops;
  }
  into->region = (char *)text_or(into->region, from->region);
  take_number(&into->encryption, from->encryption);
  take_number(&into->uses_tls, from->uses_tls);
  take_number(&into->uses_own_keys, from->uses_own_keys);
  into->kms_key = (char *)text_or(into->kms_key, from->kms_key);
}

BucketChoice bucket_settings_choose(gboolean is_google, const char *bucket) {
  const Layer layers[LAYERS] = {
      {bucket_scope(is_google ? "gs" : "s3", bucket), FALSE, TRUE},
      {is_google ? &nothing : bucket_scope(S3A_SCOPE, bucket), TRUE, TRUE},
      {is_google ? &settings()->gs : &settings()->s3, FALSE, FALSE},
      {is_google ? &nothing : scope(settings(), S3A_SCOPE), TRUE, FALSE}};
  BucketChoice self = {0};
  for (guint index = 0; index < LAYERS; index++)
    take_the_rest(&self, &layers[index]);
  choose_credentials(&self, layers);
  choose_path_style(&self, layers);
  /* Hadoop ignores a key with no method. Nobody would expect that of ours. */
  if (self.chosen.encryption == SSE_AUTO &&
      text_or(layers[0].values->kms_key, layers[2].values->kms_key) != NULL)
    self.chosen.encryption = SSE_KMS;
  return self;
}

#define SAME_TEXT(field) text_equal(left->field, right->field)

static gboolean scope_equal(const BucketSettings *left, const BucketSettings *right) {
  return SAME_TEXT(endpoint) && SAME_TEXT(region) && left->path_style == right->path_style &&
         left->uses_tls == right->uses_tls && left->uses_own_keys == right->uses_own_keys &&
         left->credentials == right->credentials && SAME_TEXT(access_key) &&
         SAME_TEXT(secret_key) && SAME_TEXT(session_token) && SAME_TEXT(profile);
}

static gboolean differs_in(gpointer name, gpointer values, gpointer other) {
  return !scope_equal(values, scope(other, name));
}

gboolean bucket_settings_equal(const Settings *left, const Settings *right) {
  return scope_equal(&left->s3, &right->s3) && scope_equal(&left->gs, &right->gs) &&
         SAME_TEXT(sts_endpoint) && SAME_TEXT(container_endpoint) && SAME_TEXT(instance_endpoint) &&
         g_hash_table_find(left->scopes, differs_in, (gpointer)right) == NULL &&
         g_hash_table_find(right->scopes, differs_in, (gpointer)left) == NULL;
}
