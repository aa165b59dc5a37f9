VERSION = 0.3.0

PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# Not from the environment, where conda sets BUILD to the name of the build machine.
BUILD = build
# Whether libelf, PCRE2 and json-c are linked into the program: yes, no, or auto for wherever that works.
STATIC ?= auto

# dash and zsh do not expand the tilde in "make install PREFIX=~/.local".
from_home = $(if $(filter ~ ~/%,$(firstword $1)),$(subst =~,$(HOME),=$1),$1)
override PREFIX := $(call from_home,$(PREFIX))
override DESTDIR := $(call from_home,$(DESTDIR))

PACKAGES = libelf libpcre2-8 json-c
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null))
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null)
# libc stays shared, so that tools which work through LD_PRELOAD still see the compiler being run.
STATIC_LIBS = -Wl,-Bstatic $(filter-out -lc -ldl -lm -lpthread -lrt,\
	$(shell $(PKG_CONFIG) --static --libs $(PACKAGES))) $(ICONV) -Wl,-Bdynamic

# Where GNU libiconv's header takes the place of the C library's, as in conda, its library must follow.
ICONV = $(if $(shell $(CC) $(CPPFLAGS) $(CFLAGS) $(PACKAGE_CFLAGS) -E -dM -include iconv.h -xc /dev/null | \
	grep 'define _LIBICONV_VERSION'),-liconv)

LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^
LINK_no = $(LINK) $(PACKAGE_LIBS) $(ICONV) $(LDLIBS)
LINK_yes = $(LINK) $(STATIC_LIBS) $(LDLIBS)
LINK_auto = $(LINK_yes) 2>$(BUILD)/static.log || { \
	echo "note: asneeded is linked with the shared libelf, PCRE2 and json-c, because their archives do not link:"; \
	grep -m 1 -E 'cannot find|unable to find|not found|undefined' $(BUILD)/static.log; \
	echo "It works the same, but starts a little later. All the errors are in $(BUILD)/static.log."; \
	$(LINK_no); } >&2

WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wcast-qual -Wundef -Wvla \
	-Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes
OWN_FLAGS = -std=c11 -pthread -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-Iwrapper -I$(BUILD)/generated $(PACKAGE_CFLAGS) $(WARNINGS)

# What a compile runs comes first, so that it lies together and takes few page faults.
FIRST_SOURCES := $(foreach dir,base os rules cmdline shims wrap rewrite commands judge,\
	$(sort $(wildcard wrapper/$(dir)/*.c)))
SOURCES := $(FIRST_SOURCES) $(filter-out $(FIRST_SOURCES),$(sort $(wildcard wrapper/*/*.c)))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)
PRESETS := $(wildcard rules/*.rules)
CMAKE_SCRIPTS := $(wildcard scripts/cmake/*.cmake)
STAND_INS := $(wildcard rules/*/*.c)
# What `defer` compiles into other people's programs.
RUNTIME := $(sort $(wildcard wrapper/defer/runtime/*))
GENERATED = $(addprefix $(BUILD)/generated/,data_files.inc runtime_files.inc)

# CMake looks for the last four when the compiler's name starts with "asneeded-".
ALIASES = cc c++ fc ld gcc g++ clang clang++ gfortran gcc-ar gcc-ranlib llvm-ar llvm-ranlib
LINKER_SHIMS = ld ld.bfd ld.gold ld.lld ld.mold

# The build directory has the shape of an installed tree, so that the tests can use it as one.
TREE = $(BUILD)/bin/asneeded $(ALIASES:%=$(BUILD)/bin/asneeded-%) \
	$(LINKER_SHIMS:%=$(BUILD)/libexec/asneeded/%) $(CMAKE_SCRIPTS:scripts/%=$(BUILD)/share/asneeded/%)

.PHONY: all unit check lint install uninstall dist clean libraries fuzzers print-flags print-version
.DELETE_ON_ERROR:
.SECONDARY:

all: $(TREE)

# pkg-config's own message names the cause, which may be a package that one of ours requires.
libraries:
	@command -v $(firstword $(CC)) >/dev/null || { echo "asneeded needs a C compiler, and there is no $(CC)" >&2; exit 1; }
	@command -v $(firstword $(PKG_CONFIG)) >/dev/null || { echo "asneeded needs $(PKG_CONFIG), which is not installed" >&2; exit 1; }
	@$(PKG_CONFIG) --print-errors --short-errors --cflags $(PACKAGES) >/dev/null || { \
		echo "Install the development files of the package that is named above. asneeded needs these:"; \
		echo "  Debian:       libelf-dev libpcre2-dev libjson-c-dev"; \
		echo "  Fedora:       elfutils-libelf-devel pcre2-devel json-c-devel"; \
		echo "  conda-forge:  elfutils pcre2 json-c zlib"; exit 1; } >&2

$(BUILD)/bin/asneeded: $(BUILD)/wrapper/main.o $(OBJECTS)
	@mkdir -p $(@D)
	$(or $(LINK_$(STATIC)),$(error STATIC can be auto, yes or no))

COMPILE = $(CC) $(OWN_FLAGS) -DASNEEDED_VERSION='"$(VERSION)"' $(CPPFLAGS) $(CFLAGS)

$(BUILD)/%.o: %.c Makefile | libraries $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# For clangd and other tools.
json = "$(subst ",\",$(subst \,\\,$1))"
shell_word = '$(subst ','\'',$1)'
compile_commands.json: Makefile $(wildcard wrapper/*/) | $(GENERATED)
	@for file in wrapper/main.c $(SOURCES) $(wildcard tests/unit/*.c tests/fuzz/*.c); do \
		printf '{"directory": %s, "file": "%s", "command": %s%s"},\n' $(call shell_word,$(call json,$(CURDIR))) $$file \
			$(call shell_word,$(subst @FILE",,$(call json,$(COMPILE) -c @FILE))) $$file; \
	done | sed '1s/^/[/; $$s/,$$/]/' >$@

# Builds the prerequisites into the program: for each, its path without the prefix $1, a NUL, its text and
# a NUL. The result is an array, because C limits the length of a string.
embed = { echo 'static const char $(basename $(@F))[] = {'; \
	for file in $^; do [ -d $$file ] || { printf '%s\0' $${file\#$1}; cat $$file; printf '\0'; }; done | \
	od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; } >$@

# A directory is a prerequisite because its time shows that a file has come or gone.
$(BUILD)/generated/runtime_files.inc: $(RUNTIME) wrapper/defer/runtime
	@mkdir -p $(@D)
	$(call embed,wrapper/defer/runtime/)

# The rules come first, so that a link finds them without reading the rest.
$(BUILD)/generated/data_files.inc: $(sort $(PRESETS)) $(sort $(CMAKE_SCRIPTS) $(STAND_INS) rules $(dir $(STAND_INS)))
	@mkdir -p $(@D)
	$(call embed,)

$(BUILD)/bin/asneeded-%: | $(BUILD)/bin/asneeded
	ln -sf asneeded $@

$(BUILD)/libexec/asneeded/%: | $(BUILD)/bin/asneeded
	@mkdir -p $(@D)
	ln -sf ../../bin/asneeded $@

$(BUILD)/share/asneeded/cmake/%: scripts/cmake/%
	@mkdir -p $(@D)
	cp $< $@

UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))

unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || { status=1; echo "not ok - $$test failed"; }; done; exit $$status

$(BUILD)/unit/%: $(BUILD)/tests/unit/%.o $(OBJECTS)
	@mkdir -p $(@D)
	$(LINK_no)

check: all unit
	ASNEEDED_BUILD="$(abspath $(BUILD))" bats --filter-tags '!tools,!long' \
		$(wildcard $(patsubst wrapper/%/,tests/%,$(wildcard wrapper/*/)))

lint:
	scripts/lint

print-version:
	@echo $(VERSION)

# For scripts/lint.
print-flags: $(GENERATED)
	@echo $(OWN_FLAGS)

fuzzers: $(patsubst tests/fuzz/%.c,$(BUILD)/bin/fuzz-%,$(wildcard tests/fuzz/*.c))

$(BUILD)/bin/fuzz-%: $(BUILD)/tests/fuzz/%.o $(OBJECTS)
	@mkdir -p $(@D)
	$(LINK_no) -fsanitize=fuzzer

# SOURCE:DESTINATION, for all that is installed beside the programs.
DATA = $(foreach file,$(PRESETS) $(STAND_INS),$(file):share/asneeded/$(file)) \
	docs/man/asneeded.1:share/man/man1/asneeded.1 \
	docs/man/asneeded.rules.5:share/man/man5/asneeded.rules.5 \
	$(foreach file,$(CMAKE_SCRIPTS),$(file):$(file:scripts/%=share/asneeded/%)) \
	scripts/completions/asneeded.bash:share/bash-completion/completions/asneeded \
	scripts/completions/_asneeded:share/zsh/site-functions/_asneeded
LINKS = $(ALIASES:%=asneeded:bin/asneeded-%) $(LINKER_SHIMS:%=../../bin/asneeded:libexec/asneeded/%) \
	$(foreach name,cc c++ fc ld,asneeded.1:share/man/man1/asneeded-$(name).1)
ROOT = $(DESTDIR)$(PREFIX)

install: all
	install -D -m 755 $(BUILD)/bin/asneeded "$(ROOT)/bin/asneeded"
	@for pair in $(DATA); do install -D -m 644 "$${pair%:*}" "$(ROOT)/$${pair#*:}" || exit; done
	@install -d "$(ROOT)/libexec/asneeded"
	@for pair in $(LINKS); do ln -sf "$${pair%:*}" "$(ROOT)/$${pair#*:}" || exit; done

uninstall:
	@for pair in :bin/asneeded $(DATA) $(LINKS); do rm -f "$(ROOT)/$${pair#*:}" || exit; done
	@for dir in $(addprefix share/asneeded/,$(sort $(dir $(STAND_INS))) rules) \
		share/asneeded/cmake share/asneeded libexec/asneeded; do \
		[ ! -d "$(ROOT)/$$dir" ] || rmdir --ignore-fail-on-non-empty "$(ROOT)/$$dir"; done

dist:
	@mkdir -p $(BUILD)
	tar --create --gzip --file $(BUILD)/asneeded-$(VERSION).tar.gz --sort=name --owner=0 --group=0 \
		--exclude=__pycache__ --transform 's,^,asneeded-$(VERSION)/,S' Makefile README.md CHANGELOG.md asneeded.rules \
		.clang-format .clang-tidy $(wildcard .ci .github) docs examples rules scripts tests wrapper

clean:
	rm -rf $(BUILD) compile_commands.json

-include $(wildcard $(BUILD)/wrapper/*.d $(BUILD)/wrapper/*/*.d $(BUILD)/tests/*/*.d)
