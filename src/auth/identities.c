#include "auth/identities.h"

#include "base/text.h"
#include "config/settings.h"
#include "wire/sasl/kerberos.h"

#include <gio/gio.h>

gboolean authentication_is_on(void) {
  return settings()->kerberos_principal != NULL || settings()->tls_client_ca != NULL;
}

gboolean identity_is_listed(const Identity *self, const char *list) {
  if (list == NULL || self->proof == NOT_PROVED || self->proof == PROVED_BY_TOKEN)
    return FALSE;
  g_autofree char *short_name =
      self->proof == PROVED_BY_KERBEROS ? kerberos_short_name(self->name) : NULL;
  g_auto(GStrv) entries = g_strsplit(list, ",", -1);
  for (char **entry = entries; *entry != NULL; entry++) {
    const char *listed = text_strip(*entry);
    if (*listed != '\0' && (text_equal(listed, self->name) || text_equal(listed, short_name)))
      return TRUE;
  }
  return FALSE;
}

gboolean address_is_loopback(const char *address) {
  return g_str_has_prefix(address, "127.") || g_str_has_prefix(address, "[::1]") ||
         g_str_has_prefix(address, "[::ffff:127.");
}

gboolean host_is_loopback(const char *host) {
  g_autoptr(GInetAddress) address = g_inet_address_new_from_string(host);
  return address != NULL ? g_inet_address_get_is_loopback(address)
                         : text_equal_caseless(host, "localhost");
}
