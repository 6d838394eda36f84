AM_CPPFLAGS = -D_GNU_SOURCE -DG_DISABLE_CAST_CHECKS -I$(srcdir)/src -isystem generated \
	$(DEPENDENCIES_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS) $(HARDENING_CFLAGS)
AM_LDFLAGS = $(HARDENING_LDFLAGS)
ARFLAGS = cr
LDADD = libicelatch.a libgenerated.a libicelatch.a $(DEPENDENCIES_LIBS) -lm

bin_PROGRAMS = icelatch
noinst_LIBRARIES = libicelatch.a libgenerated.a
icelatch_SOURCES =
libicelatch_a_SOURCES =

# In their folders, so that the links between them hold.
nobase_dist_doc_DATA = README.md thrift/access.txt thrift/icelatch_admin.thrift \
	etc/alerts.yml etc/grafana.json etc/icelatch.conf \
	etc/kubernetes/icelatch.yaml etc/kubernetes/schema-init.yaml \
	docs/api.md docs/architecture.md docs/backup.md docs/commands.md docs/configuration.md \
	docs/containers.md docs/guarantees.md docs/hive.md docs/methods.md docs/migration.md \
	docs/operations.md docs/performance.md docs/postgresql.md docs/rest.md docs/security.md \
	docs/service.md docs/status-page.png docs/site-files.md docs/storage.md
dist_man1_MANS = docs/icelatch.1
EXTRA_DIST = LICENSE scripts systemd etc/icelatch.bash Containerfile .dockerignore \
	debian/changelog debian/clean debian/control debian/copyright debian/install \
	debian/lintian-overrides debian/postinst debian/postrm debian/prerm debian/rules debian/source

# These three are installed under names, or with paths, that differ from the source's.
completiondir = $(datadir)/bash-completion/completions
unitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d

install-data-local:
	$(MKDIR_P) $(DESTDIR)$(completiondir) $(DESTDIR)$(unitdir) $(DESTDIR)$(sysusersdir)
	$(INSTALL_DATA) $(srcdir)/etc/icelatch.bash $(DESTDIR)$(completiondir)/icelatch
	$(INSTALL_DATA) $(srcdir)/systemd/icelatch.sysusers $(DESTDIR)$(sysusersdir)/icelatch.conf
	sed 's|/usr/local/bin|$(bindir)|' $(srcdir)/systemd/icelatch.service \
		> $(DESTDIR)$(unitdir)/icelatch.service

uninstall-local:
	rm -f $(DESTDIR)$(completiondir)/icelatch $(DESTDIR)$(unitdir)/icelatch.service \
		$(DESTDIR)$(sysusersdir)/icelatch.conf

include build-aux/generated.am
include bench/sources.am
include src/access/sources.am
include src/auth/sources.am
include src/base/sources.am
include src/call/sources.am
include src/catalog/sources.am
include src/cli/sources.am
include src/config/sources.am
include src/db/sources.am
include src/hive/sources.am
include src/iceberg/sources.am
include src/lock/sources.am
include src/rest_api/sources.am
include src/server/sources.am
include src/store/sources.am
include src/thrift_api/sources.am
include src/txn/sources.am
include src/warehouse/sources.am
include src/wire/sources.am
include tests/fuzz/sources.am
include tests/threads/sources.am
include tests/unit/sources.am

.PHONY: print-preprocessor-flags
print-preprocessor-flags:
	@echo -I. $(AM_CPPFLAGS)
