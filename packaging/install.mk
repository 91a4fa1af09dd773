.PHONY: install install-files install-user install-user-files uninstall uninstall-user deb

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

CONFIG_FILE = $(DESTDIR)$(CONFIG_DIR)/browseruse/browseruse.conf
ACTIVATION_FILE := org.browseruse.Port10049.service

# $(call put,FILES,DIRECTORY) and $(call put-as,FILE,PATH)
put = install -D -m 644 -t "$(DESTDIR)$2" $1
put-as = install -D -m 644 $1 "$(DESTDIR)$2"

# The same for a file that runs one of the programs.
define put-launcher
$(put-as)
sed -i -E 's|=/usr/bin/(browseruse[a-z]+)|="$(BIN_DIR)/\1"|' "$(DESTDIR)$2"
endef

define put-man-page
$(call put,$(BUILD)/share/$1.$2,$(DATA_DIR)/man/man$2)
sed -i 's|@DOCS@|"$(DATA_DIR)/doc/browseruse/docs/"|' "$(DESTDIR)$(DATA_DIR)/man/man$2/$1.$2"
endef

define put-session-files
install -D -t "$(DESTDIR)$(BIN_DIR)" $(PROGRAMS)
$(call put-launcher,units/user/browseruse@.service,$(USER_UNIT_DIR)/browseruse@.service)
$(call put,units/browseruse@.socket,$(USER_UNIT_DIR))
$(call put-launcher,dbus/session.service,$(DATA_DIR)/dbus-1/services/$(ACTIVATION_FILE))
$(call put,dbus/org.browseruse.Instance1.xml,$(DATA_DIR)/dbus-1/interfaces)
$(call put-launcher,packaging/browseruse.desktop,$(DATA_DIR)/applications/browseruse.desktop)
$(call put-as,daemon/frontend/viewer/icon.svg,$(DATA_DIR)/icons/hicolor/scalable/apps/browseruse.svg)
$(call put-man-page,browserusectl,1)
$(call put-man-page,browseruse.conf,5)
$(call put-man-page,browserused,8)
$(call put-as,$(BUILD)/share/browserusectl.bash,$(DATA_DIR)/bash-completion/completions/browserusectl)
$(call put-as,$(BUILD)/share/browserusectl.zsh,$(ZSH_DIR)/_browserusectl)
$(call put,$(BUILD)/share/browserusectl.fish,$(DATA_DIR)/fish/vendor_completions.d)
$(call put,README.md,$(DATA_DIR)/doc/browseruse)
$(call put,conf/browseruse.conf,$(DATA_DIR)/doc/browseruse/conf)
$(call put,docs/*.md docs/*.png,$(DATA_DIR)/doc/browseruse/docs)
$(call put,docs/skills/browseruse/SKILL.md,$(DATA_DIR)/browseruse/skills/browseruse)
endef

install-files: all
	$(put-session-files)
	$(call put-launcher,units/system/browseruse@.service,$(SYSTEM_UNIT_DIR)/browseruse@.service)
	$(call put,units/browseruse@.socket units/system/system-browseruse.slice,$(SYSTEM_UNIT_DIR))
	$(call put-as,units/browseruse.sysusers,$(PREFIX)/lib/sysusers.d/browseruse.conf)
	$(call put-as,dbus/system.service,$(DATA_DIR)/dbus-1/system-services/$(ACTIVATION_FILE))
	$(call put,dbus/org.browseruse.conf,$(POLICY_DIR))

install-user-files: all
	$(put-session-files)

install-user-files: PREFIX = $(HOME)/.local
install-user-files: DATA_DIR = $(or $(XDG_DATA_HOME),$(PREFIX)/share)
install-user-files: USER_UNIT_DIR = $(DATA_DIR)/systemd/user

# $(call reload,--user|--system) tells systemd and the bus of new files, where they run.
reload = systemctl $1 daemon-reload && \
	busctl $1 call org.freedesktop.DBus /org/freedesktop/DBus org.freedesktop.DBus ReloadConfig

IS_LIVE = $(if $(DESTDIR),,$(and $(IS_SYSTEM_PREFIX),$(wildcard /run/systemd/system)))

install: install-files
	test -e "$(CONFIG_FILE)" || install -D -m 644 conf/browseruse.conf "$(CONFIG_FILE)"
	$(if $(IS_LIVE),systemd-sysusers browseruse.conf && $(call reload,--system))

install-user: install-user-files
	@$(call reload,--user) || echo 'No user manager runs, so `browserusectl open` will start the daemon itself.'

# $(call remove-files-of,TARGET) installs into a scratch directory to learn their names.
remove-files-of = stage=$$(mktemp -d) && trap 'rm -r "$$stage"' EXIT && $(MAKE) --silent $1 DESTDIR="$$stage" && \
	find "$$stage" -type f -printf '$(DESTDIR)/%P\0' | xargs -0 rm -f

uninstall:
	$(if $(IS_LIVE),systemctl stop 'browseruse@*.socket' 'browseruse@*.service')
	$(call remove-files-of,install-files)
	$(if $(IS_LIVE),$(call reload,--system))

uninstall-user:
	-systemctl --user stop 'browseruse@*.socket' 'browseruse@*.service'
	$(call remove-files-of,install-user-files)
	-$(call reload,--user)

# debhelper wants debian/ at the top of a tree, so it gets a copy. The flags are Debian's, not those of this make.
DEB_TREE := $(BUILD)/deb/source

deb:
	@packaging/install-packages build deb
	$(RM) -r $(BUILD)/deb
	mkdir -p $(DEB_TREE)
	cp -R Makefile README.md CHANGELOG.md conf daemon dbus docs packaging units packaging/debian $(DEB_TREE)
	cd $(DEB_TREE) && env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u CFLAGS dpkg-buildpackage --build=binary --no-sign
	mv $(BUILD)/deb/browseruse_*.deb $(BUILD)
