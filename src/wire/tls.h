/* TLS, with GnuTLS, which the HTTP library uses too. */
#pragma once

#include "wire/channel.h"

#include <gnutls/gnutls.h>

/* Certificates, read from PEM files once and shared by connections. It is reference counted. */
typedef struct TlsCredentials TlsCredentials;

typedef struct {
  const char *certificate;
  const char *key;
  /* Who signs the peer's certificate. For a server, NULL asks for none; for a client, it means the
   * system's authorities. */
  const char *authority;
  gboolean is_server;
} TlsFiles;

TlsCredentials *tls_credentials_new(const TlsFiles *files,
                                    GError **error) G_GNUC_WARN_UNUSED_RESULT;
TlsCredentials *tls_credentials_ref(TlsCredentials *self);
void tls_credentials_unref(TlsCredentials *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlsCredentials, tls_credentials_unref)

/* Sets up a server's session, which must not outlive the credentials. */
void tls_prepare_server(TlsCredentials *credentials, gnutls_session_t session);

/* The common name in the certificate that its handshake verified, or NULL. */
char *tls_client_name(gnutls_session_t session);

/* These shake hands, and return a layer over `inner`, which must outlive it. `client_name` gets the
 * common name in the client's certificate, or NULL if none is asked for. */
WireChannel *tls_accept(WireChannel *inner, TlsCredentials *credentials, gint64 deadline,
                        char **client_name, GError **error) G_GNUC_WARN_UNUSED_RESULT;
WireChannel *tls_connect(WireChannel *inner, TlsCredentials *credentials, const char *host,
                         gint64 deadline, GError **error) G_GNUC_WARN_UNUSED_RESULT;
