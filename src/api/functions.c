#include "api/api.h"

#include "db/function_store.h"

API(get_all_functions) {
  const Name *catalog = call_name(call, NULL, NULL, NULL);
  return reply_wrapped(call, reply_structs(call, function_store_read(call->db, catalog, error)));
}
