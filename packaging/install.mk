.PHONY: install install-user uninstall uninstall-user deb

# systemd, the buses and the daemon look below these two prefixes and in /etc. Any other prefix gets all the files
# and is the only place that changes.
IS_SYSTEM_PREFIX = $(filter /usr /usr/ /usr/local /usr/local/,$(PREFIX))

BIN_DIR = $(PREFIX)/bin
DATA_DIR = $(PREFIX)/share
CONFIG_DIR = $(if $(IS_SYSTEM_PREFIX),,$(PREFIX))/etc
USER_UNIT_DIR = $(PREFIX)/lib/systemd/user
SYSTEM_UNIT_DIR = $(PREFIX)/lib/systemd/system
ZSH_DIR = $(DATA_DIR)/zsh/site-functions
# The system bus reads no policy from /usr/local.
POLICY_DIR = $(if $(filter /usr/local%,$(IS_SYSTEM_PREFIX)),$(CONFIG_DIR),$(DATA_DIR))/dbus-1/system.d

CONFIG_FILE = $(CONFIG_DIR)/browseruse/browseruse.conf
ACTIVATION_FILE := org.browseruse.Port10049.service

# $(call put-as,FILE,PATH[,MODE]) and $(call edit,PATH,SCRIPT). Uninstalling goes through the same lists of files.
put-as = install -D -m $(or $3,644) $1 "$(DESTDIR)$2"
edit = sed -i -E '$2' "$(DESTDIR)$1"
uninstall uninstall-user: put-as = rm -f "$(DESTDIR)$2"
uninstall uninstall-user: edit =

# $(call put,FILES,DIRECTORY[,MODE])
put = $(foreach file,$1,$(call put-as,$(file),$2/$(notdir $(file)),$3)$(newline))
define newline


endef

# Like put-as, for a unit or an activation file that runs one of the programs.
define put-launcher
$(call put-as,$1,$2)
$(call edit,$2,s|=/usr/bin/(browseruse[a-z]+)|="$(BIN_DIR)/\1"|)
endef

define put-man-page
$(call put,$(BUILD)/share/$1.$2,$(DATA_DIR)/man/man$2)
$(call edit,$(DATA_DIR)/man/man$2/$1.$2,s|@DOCS@|"$(DATA_DIR)/doc/browseruse/docs/"|)
endef

define session-files
$(call put,$(PROGRAMS),$(BIN_DIR),755)
$(call put-launcher,units/user/browseruse@.service,$(USER_UNIT_DIR)/browseruse@.service)
$(call put,units/browseruse@.socket,$(USER_UNIT_DIR))
$(call put-launcher,dbus/session.service,$(DATA_DIR)/dbus-1/services/$(ACTIVATION_FILE))
$(call put,dbus/org.browseruse.Instance1.xml,$(DATA_DIR)/dbus-1/interfaces)
$(call put,packaging/browseruse.desktop,$(DATA_DIR)/applications)
$(call edit,$(DATA_DIR)/applications/browseruse.desktop,s|/usr/bin|$(BIN_DIR)|)
$(call put-as,daemon/frontend/viewer/icon.svg,$(DATA_DIR)/icons/hicolor/scalable/apps/browseruse.svg)
$(call put-man-page,browserusectl,1)
$(call put-man-page,browseruse.conf,5)
$(call put-man-page,browserused,8)
$(call put-as,$(BUILD)/share/browserusectl.bash,$(DATA_DIR)/bash-completion/completions/browserusectl)
$(call put-as,$(BUILD)/share/browserusectl.zsh,$(ZSH_DIR)/_browserusectl)
$(call put,$(BUILD)/share/browserusectl.fish,$(DATA_DIR)/fish/vendor_completions.d)
$(call put,README.md,$(DATA_DIR)/doc/browseruse)
$(call put,conf/browseruse.conf,$(DATA_DIR)/doc/browseruse/conf)
$(call put,$(wildcard docs/*.md docs/*.png),$(DATA_DIR)/doc/browseruse/docs)
$(call put,docs/skills/browseruse/SKILL.md,$(DATA_DIR)/browseruse/skills/browseruse)
endef

define system-files
$(call put-launcher,units/system/browseruse@.service,$(SYSTEM_UNIT_DIR)/browseruse@.service)
$(call put,units/browseruse@.socket units/system/system-browseruse.slice,$(SYSTEM_UNIT_DIR))
$(call put-as,units/browseruse.sysusers,$(PREFIX)/lib/sysusers.d/browseruse.conf)
$(call put-as,dbus/system.service,$(DATA_DIR)/dbus-1/system-services/$(ACTIVATION_FILE))
$(call put,dbus/org.browseruse.conf,$(POLICY_DIR))
endef

# Both take --user or --system.
stop = systemctl $1 stop 'browseruse@*.socket' 'browseruse@*.service'
reload = systemctl $1 daemon-reload && \
	busctl $1 call org.freedesktop.DBus /org/freedesktop/DBus org.freedesktop.DBus ReloadConfig

IS_LIVE = $(if $(DESTDIR),,$(and $(IS_SYSTEM_PREFIX),$(wildcard /run/systemd/system)))

install: all
	$(session-files)
	$(system-files)
	test -e "$(DESTDIR)$(CONFIG_FILE)" || $(call put-as,conf/browseruse.conf,$(CONFIG_FILE))
	$(if $(IS_LIVE),systemd-sysusers browseruse.conf && $(call reload,--system))

uninstall:
	$(if $(IS_LIVE),$(call stop,--system))
	$(session-files)
	$(system-files)
	$(if $(IS_LIVE),$(call reload,--system))

install-user uninstall-user: PREFIX = $(HOME)/.local
install-user uninstall-user: DATA_DIR = $(or $(XDG_DATA_HOME),$(PREFIX)/share)
install-user uninstall-user: USER_UNIT_DIR = $(DATA_DIR)/systemd/user

install-user: all
	$(session-files)
	@$(call reload,--user) || echo 'No user manager runs, so `browserusectl open` will start the daemon itself.'

uninstall-user:
	-$(call stop,--user)
	$(session-files)
	-$(call reload,--user)

# debhelper wants debian/ at the top of a tree, so it gets a copy. The flags are Debian's, not those of this make.
# The compiler need not come from a package, so what the build depends on is left to install-packages and the source.
DEB_TREE := $(BUILD)/deb/source

deb:
	@packaging/install-packages build deb
	$(RM) -r $(BUILD)/deb
	mkdir -p $(DEB_TREE)
	cp -R Makefile README.md CHANGELOG.md conf daemon dbus docs packaging units packaging/debian $(DEB_TREE)
	cd $(DEB_TREE) && env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u CFLAGS \
		dpkg-buildpackage --build=binary --no-sign --no-check-builddeps
	mv $(BUILD)/deb/browseruse_*.deb $(BUILD)
