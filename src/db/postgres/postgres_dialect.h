#pragma once

#include "db/dialect.h"

extern const DbDialect db_postgres_dialect;
