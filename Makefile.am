AM_CPPFLAGS = -D_GNU_SOURCE -DG_DISABLE_CAST_CHECKS -I$(srcdir)/src -isystem generated \
	$(DEPENDENCIES_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
ARFLAGS = cr
LDADD = libicelatch.a libgenerated.a libicelatch.a $(DEPENDENCIES_LIBS) -lm

bin_PROGRAMS = icelatch
noinst_LIBRARIES = libicelatch.a libgenerated.a
icelatch_SOURCES =
libicelatch_a_SOURCES =

dist_doc_DATA = README.md etc/icelatch.conf
EXTRA_DIST = LICENSE docs scripts

include build-aux/generated.am
include src/api/sources.am
include src/base/sources.am
include src/catalog/sources.am
include src/cli/sources.am
include src/db/sources.am
include src/iceberg/sources.am
include src/lock/sources.am
include src/server/sources.am
include src/warehouse/sources.am
include src/wire/sources.am
include tests/unit/sources.am

.PHONY: print-preprocessor-flags
print-preprocessor-flags:
	@echo -I. $(AM_CPPFLAGS)
