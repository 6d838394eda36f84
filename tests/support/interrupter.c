/* Preloaded into a node, to kill it or hold it at one step of its work. A step is a change to a
 * local folder (a new file's has that file's name), a sync of SQLite's file, or anything sent to
 * the database or to remote storage.
 *
 * Once the file that INTERRUPTER_ORDER names exists, it says what to do: "kill N" before the Nth
 * step from then on, or "hold TEXT" before the first with that in its name or bytes. A held thread
 * makes the file INTERRUPTER_HELD with those in it, and goes on when that is removed. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_long steps;

static void hold(const void *text, size_t size) {
  const char *sign = getenv("INTERRUPTER_HELD");
  if (sign == NULL || atomic_fetch_add(&steps, 1) > 0)
    return;
  char draft[PATH_MAX];
  (void)snprintf(draft, sizeof draft, "%s.new", sign);
  const int file = open(draft, O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0600);
  if (write(file, text, size) < 0 || close(file) != 0 || rename(draft, sign) != 0)
    abort();
  while (access(sign, F_OK) == 0)
    usleep(2000);
}

static void step(const void *text, size_t size) {
  const char *path = getenv("INTERRUPTER_ORDER");
  char order[256] = "";
  const int file = path != NULL ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0)
    return;
  const ssize_t length = read(file, order, sizeof order - 1);
  const char *argument = order + strlen("kill ");
  close(file);
  if (length > 0 && *order == 'k' && atomic_fetch_add(&steps, 1) + 1 == strtol(argument, NULL, 10))
    kill(getpid(), SIGKILL);
  if (length > 0 && *order == 'h' && memmem(text, size, argument, strlen(argument)) != NULL)
    hold(text, size);
}

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))
#define STEP() step(__func__, sizeof __func__)

int renameat(int from_folder, const char *from, int to_folder, const char *to) {
  STEP();
  return REAL(renameat)(from_folder, from, to_folder, to);
}

int unlinkat(int folder, const char *name, int flags) {
  STEP();
  return REAL(unlinkat)(folder, name, flags);
}

int mkdirat(int folder, const char *name, mode_t mode) {
  STEP();
  return REAL(mkdirat)(folder, name, mode);
}

int openat(int folder, const char *name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if ((flags & O_EXCL) != 0)
    step(name, strlen(name));
  return REAL(openat)(folder, name, flags, mode);
}

int fdatasync(int file) {
  STEP();
  return REAL(fdatasync)(file);
}

ssize_t send(int socket, const void *bytes, size_t size, int flags) {
  step(bytes, size);
  return REAL(send)(socket, bytes, size, flags);
}
