#include "base/log.h"

#include "base/settings.h"
#include "base/text.h"

#include <stdio.h>
#include <time.h>

enum { LONGEST_MESSAGE = 8192 };

static const char *const level_names[] = {"debug", "info", "warning", "error", "info"};

static char *timestamp(void) {
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_autofree char *seconds = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
  return g_strdup_printf("%s.%03dZ", seconds, g_date_time_get_microsecond(now) / 1000);
}

void log_write(LogLevel level, const char *format, ...) {
  if ((gint64)level < settings()->log_level)
    return;
  char message[LONGEST_MESSAGE];
  va_list arguments;
  va_start(arguments, format);
  g_vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);

  g_autofree char *time = timestamp();
  g_autofree char *printable = text_printable(message);
  g_autofree char *line = g_strdup_printf("%s %-7s %s\n", time, level_names[level], printable);
  (void)fputs(line, stderr);
}
