#include "wire/tls.h"

#include "base/error.h"
#include "base/text.h"

#include <gnutls/x509.h>

#define PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"
enum { HANDSHAKE_RECORD = 22, FAREWELL_MILLISECONDS = 100 };

struct TlsCredentials {
  gnutls_certificate_credentials_t certificates;
  gboolean asks_for_certificate;
};

static void credentials_clear(gpointer self) {
  gnutls_certificate_free_credentials(((TlsCredentials *)self)->certificates);
}

TlsCredentials *tls_credentials_ref(TlsCredentials *self) {
  return g_atomic_rc_box_acquire(self);
}

void tls_credentials_unref(TlsCredentials *self) {
  g_atomic_rc_box_release_full(self, credentials_clear);
}

static gboolean load_identity(TlsCredentials *self, const TlsFiles *files, GError **error) {
  if (files->certificate == NULL)
    return TRUE;
  const char *key = text_or(files->key, files->certificate);
  int status = gnutls_certificate_set_x509_key_file(self->certificates, files->certificate, key,
                                                    GNUTLS_X509_FMT_PEM);
  return status >= 0 ||
         fail(
             error, ERROR_USAGE,
             "cannot use the certificate %s with the key %s: %s They must be PEM files, with no passphrase",
             files->certificate, key, gnutls_strerror(status));
}

static gboolean load_authority(TlsCredentials *self, const TlsFiles *files, GError **error) {
  if (files->authority == NULL) {
    if (!files->is_server)
      gnutls_certificate_set_x509_system_trust(self->certificates);
    return TRUE;
  }
  int count = gnutls_certificate_set_x509_trust_file(self->certificates, files->authority,
                                                     GNUTLS_X509_FMT_PEM);
  return count > 0 ||
         fail(error, ERROR_USAGE, "cannot use the authorities in %s: %s", files->authority,
              count < 0 ? gnutls_strerror(count) : "it has no PEM certificate");
}

TlsCredentials *tls_credentials_new(const TlsFiles *files, GError **error) {
  g_autoptr(TlsCredentials) self = g_atomic_rc_box_new0(TlsCredentials);
  gnutls_certificate_allocate_credentials(&self->certificates);
  self->asks_for_certificate = files->is_server && files->authority != NULL;
  return load_identity(self, files, error) && load_authority(self, files, error)
             ? g_steal_pointer(&self)
             : NULL;
}

static void prepare(TlsCredentials *credentials, gnutls_session_t session) {
  gnutls_priority_set_direct(session, PRIORITIES, NULL);
  gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials->certificates);
}

void tls_prepare_server(TlsCredentials *credentials, gnutls_session_t session) {
  static gnutls_typed_vdata_st purpose = {GNUTLS_DT_KEY_PURPOSE_OID,
                                          (guchar *)GNUTLS_KP_TLS_WWW_CLIENT, 0};
  prepare(credentials, session);
  if (!credentials->asks_for_certificate)
    return;
  gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUIRE);
  gnutls_session_set_verify_cert2(session, &purpose, 1, 0);
}

typedef struct {
  WireChannel channel;
  WireChannel *inner;
  TlsCredentials *credentials;
  gnutls_session_t session;
  char *host;
  /* Of the operation in progress, for the callbacks. */
  gint64 deadline;
  GError *failure;
  /* The first byte that the peer sent, or -1. */
  int first_byte;
} TlsChannel;

static ssize_t pull(gnutls_transport_ptr_t data, void *buffer, size_t size) {
  TlsChannel *self = data;
  gssize count = self->failure != NULL
                     ? -1
                     : self->inner->read(self->inner, buffer, size, self->deadline, &self->failure);
  if (count > 0 && self->first_byte < 0)
    self->first_byte = *(guint8 *)buffer;
  gnutls_transport_set_errno(self->session, count < 0 ? EIO : 0);
  return count;
}

static ssize_t push(gnutls_transport_ptr_t data, const void *bytes, size_t size) {
  TlsChannel *self = data;
  gboolean sent = self->inner->write(self->inner, bytes, size, self->deadline,
                                     self->failure == NULL ? &self->failure : NULL);
  gnutls_transport_set_errno(self->session, sent ? 0 : EIO);
  return sent ? (ssize_t)size : -1;
}

/* `pull` does the waiting. */
static int always_ready(gnutls_transport_ptr_t data, unsigned milliseconds) {
  return 1;
}

static gboolean report(TlsChannel *self, int status, GError **error) {
  if (self->failure != NULL) {
    g_propagate_error(error, g_steal_pointer(&self->failure));
    return FALSE;
  }
  if (status == GNUTLS_E_FATAL_ALERT_RECEIVED)
    return fail(
        error, ERROR_WIRE, "TLS: the other side refused: %s",
        text_or(gnutls_alert_get_name(gnutls_alert_get(self->session)), "an unknown alert"));
  gnutls_datum_t verdict = {0};
  if (status == GNUTLS_E_CERTIFICATE_VERIFICATION_ERROR)
    gnutls_certificate_verification_status_print(
        gnutls_session_get_verify_cert_status(self->session), GNUTLS_CRT_X509, &verdict, 0);
  error_set(error, ERROR_WIRE, "TLS: %s",
            verdict.data != NULL ? g_strchomp((char *)verdict.data) : gnutls_strerror(status));
  gnutls_free(verdict.data);
  return FALSE;
}

/* Few Thrift clients say goodbye before they close, and Thrift notices a cut message by itself. */
static gssize tls_read(WireChannel *channel, void *buffer, gsize size, gint64 deadline,
                       GError **error) {
  TlsChannel *self = (TlsChannel *)channel;
  self->deadline = deadline;
  gssize count = 0;
  do
    count = gnutls_record_recv(self->session, buffer, size);
  while (count == GNUTLS_E_AGAIN || count == GNUTLS_E_INTERRUPTED ||
         count == GNUTLS_E_WARNING_ALERT_RECEIVED);
  if (count >= 0 || count == GNUTLS_E_PREMATURE_TERMINATION)
    return MAX(count, 0);
  report(self, (int)count, error);
  return -1;
}

static gboolean tls_write(WireChannel *channel, const void *bytes, gsize size, gint64 deadline,
                          GError **error) {
  TlsChannel *self = (TlsChannel *)channel;
  self->deadline = deadline;
  for (gsize sent = 0; sent < size;) {
    gssize count = gnutls_record_send(self->session, (const char *)bytes + sent, size - sent);
    if (count < 0)
      return report(self, (int)count, error);
    sent += count;
  }
  return TRUE;
}

static void tls_free(WireChannel *channel) {
  TlsChannel *self = (TlsChannel *)channel;
  self->deadline = wire_deadline(FAREWELL_MILLISECONDS);
  gnutls_bye(self->session, GNUTLS_SHUT_WR);
  gnutls_deinit(self->session);
  tls_credentials_unref(self->credentials);
  g_clear_error(&self->failure);
  g_free(self->host);
  g_free(self);
}

static TlsChannel *channel_new(WireChannel *inner, TlsCredentials *credentials, unsigned role) {
  TlsChannel *self = g_new(TlsChannel, 1);
  *self = (TlsChannel){
      {tls_read, tls_write, tls_free}, inner, tls_credentials_ref(credentials), .first_byte = -1};
  gnutls_init(&self->session, role | GNUTLS_NO_TICKETS);
  gnutls_transport_set_ptr(self->session, self);
  gnutls_transport_set_pull_function(self->session, pull);
  gnutls_transport_set_pull_timeout_function(self->session, always_ready);
  gnutls_transport_set_push_function(self->session, push);
  gnutls_handshake_set_timeout(self->session, 0);
  return self;
}

static WireChannel *shake_hands(TlsChannel *self, gint64 deadline, GError **error) {
  self->deadline = deadline;
  int status = 0;
  do
    status = gnutls_handshake(self->session);
  while (status < 0 && !gnutls_error_is_fatal(status) && self->failure == NULL);
  if (status >= 0)
    return &self->channel;
  if (self->first_byte < 0 && self->failure == NULL)
    error_set(error, ERROR_SILENCE, "the other side closed the connection before any TLS");
  else if (self->first_byte >= 0 && self->first_byte != HANDSHAKE_RECORD &&
           status != GNUTLS_E_FATAL_ALERT_RECEIVED)
    error_set(error, ERROR_WIRE, "the other side does not speak TLS");
  else
    report(self, status, error);
  gnutls_alert_send_appropriate(self->session, status);
  tls_free(&self->channel);
  return NULL;
}

static char *name_in(const gnutls_datum_t *encoded) {
  char name[512] = "";
  gnutls_x509_crt_t certificate = NULL;
  gnutls_x509_crt_init(&certificate);
  if (gnutls_x509_crt_import(certificate, encoded, GNUTLS_X509_FMT_DER) < 0 ||
      (gnutls_x509_crt_get_dn_by_oid(certificate, GNUTLS_OID_X520_COMMON_NAME, 0, 0, name,
                                     &(size_t){sizeof name}) < 0 &&
       gnutls_x509_crt_get_dn(certificate, name, &(size_t){sizeof name}) < 0))
    g_strlcpy(name, "a certificate with no name", sizeof name);
  gnutls_x509_crt_deinit(certificate);
  return g_utf8_make_valid(name, -1);
}

char *tls_client_name(gnutls_session_t session) {
  const gnutls_datum_t *chain = gnutls_certificate_get_peers(session, &(unsigned){0});
  return chain != NULL ? name_in(chain) : NULL;
}

WireChannel *tls_accept(WireChannel *inner, TlsCredentials *credentials, gint64 deadline,
                        char **client_name, GError **error) {
  TlsChannel *self = channel_new(inner, credentials, GNUTLS_SERVER);
  tls_prepare_server(credentials, self->session);
  if (shake_hands(self, deadline, error) == NULL)
    return NULL;
  *client_name = credentials->asks_for_certificate ? tls_client_name(self->session) : NULL;
  return &self->channel;
}

WireChannel *tls_connect(WireChannel *inner, TlsCredentials *credentials, const char *host,
                         gint64 deadline, GError **error) {
  TlsChannel *self = channel_new(inner, credentials, GNUTLS_CLIENT);
  prepare(credentials, self->session);
  self->host = g_strdup(host);
  gnutls_session_set_verify_cert(self->session, self->host, 0);
  if (!g_hostname_is_ip_address(host))
    gnutls_server_name_set(self->session, GNUTLS_NAME_DNS, host, strlen(host));
  return shake_hands(self, deadline, error);
}
