#include "base/error.h"

GQuark icelatch_error_quark(void) {
  return g_quark_from_static_string("icelatch");
}

void error_set(GError **error, ErrorCode code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(ICELATCH_ERROR, code, format, arguments));
  va_end(arguments);
}

gboolean error_is(const GError *error, ErrorCode code) {
  return g_error_matches(error, ICELATCH_ERROR, code);
}

gboolean error_recast(GError **error, ErrorCode from, ErrorCode to) {
  if (error != NULL && error_is(*error, from))
    (*error)->code = to;
  return FALSE;
}

gboolean error_forgive(GError **error, ErrorCode code) {
  gboolean forgiven = error_is(*error, code);
  if (forgiven)
    g_clear_error(error);
  return forgiven;
}
