#include "warehouse/s3/keys/key_services.h"

#include "base/error.h"
#include "base/member.h"
#include "base/text.h"
#include "warehouse/http_client.h"
#include "warehouse/s3/s3_reply.h"

#include <jansson.h>

#define TOKEN_FILE "AWS_WEB_IDENTITY_TOKEN_FILE"
#define RELATIVE_URI "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"
#define FULL_URI "AWS_CONTAINER_CREDENTIALS_FULL_URI"
#define AUTHORIZATION "AWS_CONTAINER_AUTHORIZATION_TOKEN"

enum { LONGEST_REQUEST = 10 * G_TIME_SPAN_SECOND, USUAL_LIFETIME = 15 * G_TIME_SPAN_MINUTE };

gboolean key_service_is_offered(CredentialSource source) {
  if (source == CREDENTIALS_WEB_IDENTITY)
    return aws_variable(TOKEN_FILE) != NULL && aws_variable("AWS_ROLE_ARN") != NULL;
  return text_or(aws_variable(RELATIVE_URI), aws_variable(FULL_URI)) != NULL;
}

static char *below(const char *base, const char *path) {
  return g_strdup_printf("%.*s/%s", (int)strlen(base) - g_str_has_suffix(base, "/"), base,
                         path + (*path == '/'));
}

static char *sts_url(const char *region, GError **error) {
  if (!key_service_is_offered(CREDENTIALS_WEB_IDENTITY))
    return fail_null(error, ERROR_STORAGE, "a web identity needs " TOKEN_FILE " and AWS_ROLE_ARN");
  g_autofree char *amazons = aws_endpoint("sts", text_or(aws_variable("AWS_REGION"), region));
  const char *general = text_or(aws_variable("AWS_ENDPOINT_URL"), amazons);
  return below(
      text_or(settings()->sts_endpoint, text_or(aws_variable("AWS_ENDPOINT_URL_STS"), general)),
      "");
}

/* As in Amazon's own clients, the token and the keys cross no network in the clear. */
static gboolean is_safe_for_container(const char *url) {
  return g_regex_match_simple("^(https://|http://(localhost|127(\\.\\d+){3}|169\\.254\\.170\\.23?|"
                              "\\[(::1|fd00:ec2::23)])(:\\d+)?(/|$))",
                              url, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static char *container_url(GError **error) {
  if (aws_variable(RELATIVE_URI) != NULL)
    return below(text_or(settings()->container_endpoint, "http://169.254.170.2"),
                 aws_variable(RELATIVE_URI));
  const char *url = aws_variable(FULL_URI);
  if (url == NULL)
    return fail_null(error, ERROR_STORAGE, "a container's keys need " RELATIVE_URI " or " FULL_URI);
  if (!is_safe_for_container(url))
    return fail_null(error, ERROR_STORAGE,
                     FULL_URI
                     " must use https, or name a loopback address or the container's agent");
  return g_strdup(url);
}

static char *instance_url(GError **error) {
  if (text_is_true(aws_variable("AWS_EC2_METADATA_DISABLED")) &&
      settings()->instance_endpoint == NULL)
    return fail_null(error, ERROR_STORAGE,
                     "s3.credentials is instance, but AWS_EC2_METADATA_DISABLED forbids that");
  const char *usual =
      text_equal_caseless(aws_variable("AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE"), "IPv6")
          ? "http://[fd00:ec2::254]"
          : "http://169.254.169.254";
  return below(text_or(settings()->instance_endpoint,
                       text_or(aws_variable("AWS_EC2_METADATA_SERVICE_ENDPOINT"), usual)),
               "latest/");
}

char *key_service_url(CredentialSource source, const char *region, GError **error) {
  if (source == CREDENTIALS_WEB_IDENTITY)
    return sts_url(region, error);
  return source == CREDENTIALS_CONTAINER ? container_url(error) : instance_url(error);
}

static gboolean judge(const HttpTransfer *transfer, GError **error) {
  if (transfer->status == 200)
    return TRUE;
  g_autofree char *code = s3_reply_text(transfer->body, "Error/Code");
  const gboolean may_pass = transfer->status >= 500 || transfer->status == 429 ||
                            text_equal(code, "Throttling") ||
                            text_equal(code, "IDPCommunicationError");
  return fail(error, may_pass ? ERROR_STORAGE_PASSING : ERROR_STORAGE, "HTTP %ld %.60s",
              transfer->status, text_or(code, ""));
}

/* `value` is that of the one header, or NULL for none. */
static GString *ask(HttpRequest request, const char *header, const char *value, GError **error) {
  g_autoptr(GPtrArray) headers = text_list_new();
  g_auto(HttpTransfer) transfer = {.deadline = g_get_monotonic_time() + LONGEST_REQUEST};
  if (value != NULL)
    g_ptr_array_add(headers, g_strconcat(header, ": ", value, NULL));
  request.headers = headers;
  if (!http_exchange(&transfer, &request, error) || !judge(&transfer, error))
    return NULL;
  return g_steal_pointer(&transfer.body);
}

static gboolean take_keys(S3Keys *keys, S3Keys found, const char *expiry, GError **error) {
  if (text_is_empty(found.access_key) || text_is_empty(found.secret_key))
    return fail(error, ERROR_STORAGE_PASSING, "its reply has no keys");
  found.expires_at = aws_time(expiry) > 0 ? aws_time(expiry) : g_get_real_time() + USUAL_LIFETIME;
  s3_keys_assign(keys, &found);
  return TRUE;
}

static gboolean take_json(S3Keys *keys, const GString *reply, GError **error) {
  json_auto_t *object = json_loads(reply->str, 0, NULL);
#define FIELD(name) (char *)member_text(object, name)
  return take_keys(keys,
                   (S3Keys){FIELD("AccessKeyId"), FIELD("SecretAccessKey"), FIELD("Token"), 0},
                   FIELD("Expiration"), error);
#undef FIELD
}

/* The platform replaces a token's file before the token runs out, so it is read each time. */
static char *read_token(const char *variable, GError **error) {
  char *token = text_read_secret(aws_variable(variable), variable, error);
  if (token == NULL)
    error_recast(error, ERROR_USAGE, ERROR_STORAGE);
  return token;
}

static char *form_for_sts(const char *token) {
  const char *const fields[][2] = {
      {"&RoleArn=", aws_variable("AWS_ROLE_ARN")},
      {"&RoleSessionName=", text_or(aws_variable("AWS_ROLE_SESSION_NAME"), "icelatch")},
      {"&WebIdentityToken=", token}};
  GString *form = g_string_new("Action=AssumeRoleWithWebIdentity&Version=2011-06-15");
  for (guint index = 0; index < G_N_ELEMENTS(fields); index++)
    g_string_append_uri_escaped(g_string_append(form, fields[index][0]), fields[index][1], NULL,
                                FALSE);
  return g_string_free(form, FALSE);
}

static gboolean fetch_from_sts(const char *url, S3Keys *keys, GError **error) {
  g_autofree char *token = read_token(TOKEN_FILE, error);
  if (token == NULL)
    return FALSE;
  g_autofree char *form = form_for_sts(text_strip(token));
  g_autoptr(GString) reply = ask((HttpRequest){.method = "POST", .url = url, .body = form},
                                 "Content-Type", "application/x-www-form-urlencoded", error);
  if (reply == NULL)
    return FALSE;
#define FIELD(name) s3_reply_text(reply, "AssumeRoleWithWebIdentityResult/Credentials/" name)
  g_auto(S3Keys) found = {FIELD("AccessKeyId"), FIELD("SecretAccessKey"), FIELD("SessionToken"), 0};
  g_autofree char *expiry = FIELD("Expiration");
#undef FIELD
  return take_keys(keys, found, expiry, error);
}

static char *first_line(const char *text) {
  return text != NULL ? g_strndup(text, strcspn(text, "\r\n")) : NULL;
}

static gboolean fetch_from_container(const char *url, S3Keys *keys, GError **error) {
  const gboolean is_in_file = aws_variable(AUTHORIZATION "_FILE") != NULL;
  g_autofree char *token = is_in_file ? read_token(AUTHORIZATION "_FILE", error)
                                      : first_line(aws_variable(AUTHORIZATION));
  if (is_in_file && token == NULL)
    return FALSE;
  g_autoptr(GString) reply =
      ask((HttpRequest){.method = "GET", .url = url}, "Authorization", token, error);
  return reply != NULL && take_json(keys, reply, error);
}

static GString *ask_instance(const char *url, const char *role, const GString *session,
                             GError **error) {
  g_autofree char *name = first_line(role);
  g_autofree char *token = first_line(session->str);
  g_autofree char *escaped = g_uri_escape_string(name, "+=,@", FALSE);
  g_autofree char *whole = g_strconcat(url, "meta-data/iam/security-credentials/", escaped, NULL);
  return ask((HttpRequest){.method = "GET", .url = whole}, "x-aws-ec2-metadata-token", token,
             error);
}

/* Version 2 alone: a session's token, the name of the instance's role, and that role's keys. */
static gboolean fetch_from_instance(const char *url, S3Keys *keys, GError **error) {
  g_autofree char *token_url = g_strconcat(url, "api/token", NULL);
  g_autoptr(GString) session = ask((HttpRequest){.method = "PUT", .url = token_url},
                                   "x-aws-ec2-metadata-token-ttl-seconds", "60", error);
  g_autoptr(GString) role = session != NULL ? ask_instance(url, "", session, error) : NULL;
  g_autoptr(GString) reply = role != NULL ? ask_instance(url, role->str, session, error) : NULL;
  return reply != NULL && take_json(keys, reply, error);
}

gboolean key_service_fetch(CredentialSource source, const char *url, S3Keys *keys, GError **error) {
  static const struct {
    const char *name;
    gboolean (*fetch)(const char *url, S3Keys *keys, GError **error);
  } services[] = {[CREDENTIALS_WEB_IDENTITY] = {"STS", fetch_from_sts},
                  [CREDENTIALS_CONTAINER] = {"the container's agent", fetch_from_container},
                  [CREDENTIALS_INSTANCE] = {"the instance service", fetch_from_instance}};
  g_assert(source < G_N_ELEMENTS(services) && services[source].fetch != NULL);
  if (services[source].fetch(url, keys, error))
    return TRUE;
  /* The path of a container's URL is a secret. */
  g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
  g_prefix_error(error, "no keys came from %s at %s: ", services[source].name,
                 uri != NULL ? g_uri_get_host(uri) : "an address that is no URL");
  return FALSE;
}
