# The man pages and completions: templates, filled with what the command table and the default INI know.

VERSION := $(shell sed -n 's/.*VERSION "\(.*\)"/\1/p' daemon/base/version.h)

$(GENERATORS): $(BUILD)/%: $(BUILD)/dbus/%.o $(filter-out %/main.o,$(CLIENT_SOURCES:%.c=$(BUILD)/%.o)) $(BUILD)/libbrowseruse.a
	$(LINK)

$(BUILD)/browserusectl.1.table: $(BUILD)/manual
	$< >$@

$(BUILD)/browseruse.conf.5.table: packaging/man/settings.awk conf/browseruse.conf
	@mkdir -p $(@D)
	awk -f $^ >$@

$(BUILD)/share/browserusectl.1 $(BUILD)/share/browseruse.conf.5: $(BUILD)/share/%: $(BUILD)/%.table

$(MAN_PAGES): $(BUILD)/share/%: packaging/man/% daemon/base/version.h
	@mkdir -p $(@D)
	sed -e 's/@VERSION@/$(VERSION)/' -e '/@TABLE@/ { r $(BUILD)/$*.table' -e 'd }' $< >$@

$(BUILD)/completion.table: $(BUILD)/completion
	$< >$@

# Makes one word of a file, in a way that bash, zsh and fish read alike.
QUOTE := sed -E -e "s/['\\\\]/'\\\\&'/g" -e "1 s/^/'/" -e "$$ s/$$/'/"

# The command that takes the place of @OFFERS@.
$(BUILD)/completion.command: $(BUILD)/completion.table packaging/completion/offers.awk
	printf '%s' "    printf '%s\n' $$($(QUOTE) $<) | awk -- $$($(QUOTE) $(word 2,$^))" >$@

$(COMPLETIONS): $(BUILD)/share/%: packaging/completion/% $(BUILD)/completion.command
	@mkdir -p $(@D)
	{ sed '/@OFFERS@/,$$ d' $<; cat $(word 2,$^); sed -n '/@OFFERS@/,$$ { s/.*@OFFERS@//; p }' $<; } >$@
