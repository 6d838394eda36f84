/* The members of JSON objects, checked as Iceberg's Java parsers read them. */
#pragma once

#include "base/member.h"
#include "iceberg/json_pieces.h"

typedef enum {
  A_FLAG,
  AN_INT,
  A_LONG,
  A_TEXT,
  AN_OBJECT,
  A_TEXT_MAP,
  SOME_INTS,
  SOME_LONGS,
  SOME_TEXTS,
  SOME_OBJECTS,
  A_TYPE,
} Shape;

typedef enum { NEEDED, OPTIONAL } Presence;

/* Lists of these end with a NULL name. A member that is null counts as absent. */
typedef struct {
  const char *name;
  Shape shape;
  Presence presence;
} Member;

#define MEMBERS(...) ((const Member[]){__VA_ARGS__, {NULL, A_FLAG, NEEDED}})

/* Jackson, which Java parses with, takes no longer name of a member. */
enum { LONGEST_KEY = 50000 };

/* `what` is for the message, such as "A snapshot". No value is quoted. */
gboolean members_check(const json_t *object, const Member *members, const char *what,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* The same, giving a shallow copy without those of the members that are null: Java refuses some. */
json_t *members_copy(const json_t *object, const Member *members, const char *what,
                     GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Unknown members are stored too, so all of a request must be within the readers' limits. */
gboolean members_check_limits(const json_t *request, GError **error) G_GNUC_WARN_UNUSED_RESULT;

void member_set_text(json_t *object, const char *name, const char *text);
void member_set_number(json_t *object, const char *name, gint64 number);

/* Replaces a text by the one of the words that it is in any case, and fails if it is none. */
gboolean member_choose(json_t *object, const char *name, const char *const *words,
                       GError **error) G_GNUC_WARN_UNUSED_RESULT;

/* Sets and maps are JSON objects here. Those keep their order, and unlike GLib's tables have a
 * seeded hash, so no choice of ids or names makes them slow. */
typedef struct {
  char text[24];
} IdKey;
IdKey id_key(gint64 id);
#define ID_KEY(id) (id_key(id).text)

/* Whether the key is new to the set. */
gboolean key_set_add(json_t *set, const char *key);
gboolean key_set_has(const json_t *set, const char *key);

#define FOR_EACH(element, array)                                                                   \
  for (json_t * element, **element##_once = &element; element##_once != NULL;                      \
       element##_once = NULL)                                                                      \
    for (gsize element##_index = 0; (element = json_array_get(array, element##_index)) != NULL;    \
         element##_index++)

/* Takes NULL. */
json_t *last_of(const json_t *array);
