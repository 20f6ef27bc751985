# make            builds build/milc
# make demo       compiles an example model to C, builds it and runs it
# make test       TESTS=tests/cli builds only those folders or files; ONLY=word runs only matches
# make bench      times kernels and examples; MODELS=folder ranks the steps of those models instead
# make install    under $(DESTDIR)$(PREFIX); uninstall undoes it
# make dist       writes build/milc-VERSION.tar.gz
#
# This needs GNU make 3.81 and POSIX tools. Paths stay relative, so the checkout may be anywhere.

BUILD = build
PREFIX ?= /usr/local
CFLAGS ?= -O2
# Builds the one tool that runs during the build, even where CC is a cross compiler.
HOST_CC ?= cc
TESTS = tests

VERSION := $(shell sed -n 's/.*MILC_VERSION "\(.*\)".*/\1/p' compiler/base/version.h)

# macOS hides part of POSIX 2008 unless asked for its own extensions too.
# Without contraction, folded constants have the same bits whichever compiler built milc.
LANGUAGE = -std=c11 -D_XOPEN_SOURCE=700 -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64 -ffp-contract=off
COMPILE = $(CC) $(LANGUAGE) -Wall -Wextra -Wconversion $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) -lm -lpthread $(LDLIBS)
ARCHIVE = rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

MAIN = compiler/cli/main.c
EMBED = compiler/toolchain/embed/embed.c
COMPILER_SOURCES := $(filter-out $(MAIN) $(EMBED),$(sort $(shell find compiler -name '*.c')))
RUNTIME_FILES := $(sort $(shell find runtime -name '*.[ch]' -o -name '*.ld' -o -name '*.sh'))
RUNTIME_SOURCES := $(filter %.c,$(RUNTIME_FILES))
# Folders named fuzz, bench, golden or data hold C that is not part of the test program.
TEST_SOURCES := $(sort $(shell find tests/support $(TESTS) \
	\( -name fuzz -o -name bench -o -name golden -o -name data \) -prune -o -name '*.c' -print))

COMPILER_OBJECTS = $(COMPILER_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/runtime_files.o
RUNTIME_OBJECTS = $(RUNTIME_SOURCES:%.c=$(BUILD)/%.o)
TEST_OBJECTS = $(TEST_SOURCES:%.c=$(BUILD)/%.o)
# milc folds constants with the runtime's scalar kernels, and reads .npy files with its hosted part.
SCALAR_OBJECTS = $(patsubst %.c,$(BUILD)/scalar/%.o,\
	$(filter runtime/core/%.c runtime/host/%.c runtime/isa/scalar.c,$(RUNTIME_SOURCES)))

.PHONY: all demo test bench install uninstall dist clean always
.DELETE_ON_ERROR:
.SUFFIXES:

all: $(BUILD)/milc

$(BUILD)/milc: $(BUILD)/$(MAIN:.c=.o) $(BUILD)/libmilc.a $(SCALAR_OBJECTS)
	$(LINK)

$(BUILD)/libmilc.a: $(COMPILER_OBJECTS) $(BUILD)/files.stamp
	@$(ARCHIVE)

$(BUILD)/libmilrt.a: $(RUNTIME_OBJECTS) $(BUILD)/files.stamp
	@$(ARCHIVE)

$(BUILD)/compiler/%.o: compiler/%.c $(BUILD)/flags.stamp
	@mkdir -p $(@D)
	$(COMPILE) -Icompiler -Iruntime

$(BUILD)/runtime/%.o: runtime/%.c $(BUILD)/flags.stamp
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -ffunction-sections -fdata-sections

$(BUILD)/scalar/%.o: %.c $(BUILD)/flags.stamp
	@mkdir -p $(@D)
	$(COMPILE) -DMILRT_ONLY_SCALAR

$(BUILD)/embed: $(EMBED)
	@mkdir -p $(@D)
	$(HOST_CC) -o $@ $<

$(BUILD)/runtime_files.c: $(BUILD)/embed $(RUNTIME_FILES) $(BUILD)/files.stamp
	@$(BUILD)/embed $(RUNTIME_FILES) > $@

$(BUILD)/runtime_files.o: $(BUILD)/runtime_files.c $(BUILD)/flags.stamp
	$(COMPILE) -Icompiler

# A stamp changes only when its words do, so that new flags or a deleted file cause a rebuild.
STAMP = mkdir -p $(@D) && echo $(1) > $@.new && { cmp -s $@.new $@ || cp $@.new $@; } && rm $@.new

$(BUILD)/flags.stamp: always
	@$(call STAMP,"$$PWD" $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS))

$(BUILD)/files.stamp: always
	@$(call STAMP,$(COMPILER_SOURCES) $(RUNTIME_FILES))

$(BUILD)/tests.stamp: always
	@$(call STAMP,$(TEST_SOURCES))

$(BUILD)/tests/%.o: tests/%.c $(BUILD)/flags.stamp
	@mkdir -p $(@D)
	$(COMPILE) -Icompiler -Iruntime -Itests \
		-DSOURCE_FOLDER="\"$$PWD\"" -DBUILD_FOLDER="\"$$(cd $(BUILD) && pwd)\""

$(BUILD)/milc-tests: $(TEST_OBJECTS) $(BUILD)/libmilc.a $(BUILD)/libmilrt.a $(BUILD)/tests.stamp
	@$(LINK) -ldl

test: $(BUILD)/milc $(BUILD)/milc-tests
	@$(BUILD)/milc-tests $(ONLY)

demo: $(BUILD)/milc
	$(BUILD)/milc compile examples/digits/digits.mlmodelc -o $(BUILD)/demo --with-runtime
	$(CC) $(CFLAGS) $(LDFLAGS) -I$(BUILD)/demo -o $(BUILD)/demo/digits \
		$(BUILD)/demo/*.c examples/digits/main.c -lm
	$(BUILD)/demo/digits

$(BUILD)/limits: tests/bench/limits.c runtime/host/pool.c
	$(CC) -O2 -march=native -ffp-contract=fast -Iruntime -o $@ $^ -lpthread

bench: $(BUILD)/milc $(BUILD)/limits
	@tests/bench/bench.sh $(BUILD)/milc $(BUILD)/limits $(if $(MODELS),"$(MODELS)")

ROOT = $(DESTDIR)$(PREFIX)

install: $(BUILD)/milc $(BUILD)/libmilrt.a
	mkdir -p "$(ROOT)/bin" "$(ROOT)/include/milc" "$(ROOT)/lib/pkgconfig" \
		"$(ROOT)/lib/cmake/milc" "$(ROOT)/share/man/man1"
	install -m 755 $(BUILD)/milc "$(ROOT)/bin"
	install -m 644 $(BUILD)/libmilrt.a "$(ROOT)/lib"
	install -m 644 compiler/packaging/milc.1 "$(ROOT)/share/man/man1"
	install -m 644 compiler/packaging/milc-config.cmake "$(ROOT)/lib/cmake/milc"
	sed 's/@VERSION@/$(VERSION)/' compiler/packaging/milc.pc.in > "$(ROOT)/lib/pkgconfig/milc.pc"
	@for header in $(patsubst runtime/%,%,$(filter %.h,$(RUNTIME_FILES))); do \
		mkdir -p "$(ROOT)/include/milc/$$(dirname $$header)" && \
		install -m 644 runtime/$$header "$(ROOT)/include/milc/$$header" || exit 1; \
	done

uninstall:
	rm -f "$(ROOT)/bin/milc" "$(ROOT)/lib/libmilrt.a" "$(ROOT)/lib/pkgconfig/milc.pc" \
		"$(ROOT)/share/man/man1/milc.1"
	rm -rf "$(ROOT)/include/milc" "$(ROOT)/lib/cmake/milc"

dist:
	rm -rf $(BUILD)/milc-$(VERSION)
	mkdir -p $(BUILD)/milc-$(VERSION)
	cp -R Makefile README.md compiler runtime examples tests $(BUILD)/milc-$(VERSION)
	cd $(BUILD) && tar -czf milc-$(VERSION).tar.gz milc-$(VERSION) && rm -rf milc-$(VERSION)

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(BUILD)/$(MAIN:.c=.o) $(COMPILER_OBJECTS) $(RUNTIME_OBJECTS) \
	$(SCALAR_OBJECTS) $(TEST_OBJECTS))
