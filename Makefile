BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS = -Wall -Wextra -Wconversion
COMPILE = $(CC) -std=c11 -D_XOPEN_SOURCE=700 -ffp-contract=off $(WARNINGS) $(CFLAGS) -MMD -MP

COMPILER_SOURCES = $(wildcard compiler/*.c compiler/*/*.c)
RUNTIME_SOURCES = $(wildcard runtime/*/*.c)
OBJECTS = $(COMPILER_SOURCES:%.c=$(BUILD)/%.o) $(RUNTIME_SOURCES:%.c=$(BUILD)/%.o)

all: $(BUILD)/milc

$(BUILD)/milc: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) -lm -lpthread

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -Icompiler -Iruntime -c -o $@ $<

-include $(OBJECTS:.o=.d)
