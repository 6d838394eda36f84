#include "db/url_account.h"

/* Passwords are pasted unescaped, so text in which any "%" starts no escape stands as it is: "a%41"
 * is "aA", and "a%41%" is itself. */
static char *unescape(const char *start, const char *end) {
  char *text = g_uri_unescape_segment(start, end, NULL);
  return text != NULL ? text : g_strndup(start, end - start);
}

/* The account is kept from g_uri_parse, which would end it at a pasted "@", "/", "?" or "#". */
void url_account_parse(const char *start, const char *end, char **user, char **password) {
  const char *colon = memchr(start, ':', end - start);
  *user = unescape(start, colon != NULL ? colon : end);
  if (colon != NULL)
    *password = unescape(colon + 1, end);
}
